package matrix

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func random(source *rand.Rand, rows, stride int) View {
	view := View{make([]float32, rows*stride), stride}
	for i := range view.Values {
		view.Values[i] = source.Float32() - 0.5
	}
	return view
}

func checkProducts(t *testing.T, kernel tileKernel) {
	t.Helper()
	source := rand.New(rand.NewPCG(1, 2))
	var packed Packed
	for i, size := range [][3]int{{1, 1, 1}, {6, 32, 32}, {7, 5, 33}, {blockRows + 1, 9, 3}, {5, blockDepth + 7, 70}, {13, 40, 64}} {
		rows, depth, columns := size[0], size[1], size[2]
		left := random(source, RoundUp(rows, TileRows), depth+3)
		sum := random(source, RoundUp(rows, TileRows), RoundUp(columns, TileColumns)+1)
		before, right := View{slices.Clone(sum.Values), sum.Stride}, random(source, max(depth, columns), max(depth, columns))
		at := func(k, column int) float32 { return right.Row(k)[column] }
		if packed.Set(right, depth, columns); i%2 == 0 {
			packed.SetTransposed(right, columns, depth)
			at = func(k, column int) float32 { return right.Row(column)[k] }
		}
		addProduct(kernel, sum, left, rows, &packed)
		for row := range rows {
			for column, want := range before.Row(row) {
				for k := 0; k < depth && column < columns; k++ {
					want += left.Row(row)[k] * at(k, column)
				}
				if got := sum.Row(row)[column]; math.Abs(float64(got-want)) > 1e-4 {
					t.Fatalf("%v: row %d, column %d is %v, want %v", size, row, column, got, want)
				}
			}
		}
	}
}

func TestThisProcessorsKernelMultiplies(t *testing.T) { checkProducts(t, addTile) }

func TestTheKernelInGoMultiplies(t *testing.T) { checkProducts(t, addTileInGo) }

func TestDotTakesBytesAsSigned(t *testing.T) {
	a, b := make([]byte, 3*TileColumns), make([]byte, 3*TileColumns)
	var want int32
	for i := range a {
		x, y := int8(i*37), int8(-128+i)
		a[i], b[i], want = byte(x), byte(y), want+int32(x)*int32(y)
	}
	if got, inGo := Dot(a, b), dotInGo(a, b); got != want || inGo != want {
		t.Errorf("got %d, and %d in Go; want %d", got, inGo, want)
	}
}
