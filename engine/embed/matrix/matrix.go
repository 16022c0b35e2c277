// Package matrix has the two products that embedding and comparing texts spend their time in. Each has a
// kernel in assembly for the usual processors, and a twin in Go for the rest.
package matrix

// A kernel works out one tile of a product at a time.
const (
	TileRows    = 6
	TileColumns = 32
)

// A product goes block by block, so that the part of its left side that is in use stays in the processor's cache.
const (
	blockRows  = 32 * TileRows
	blockDepth = 384
)

// RoundUp returns the least multiple of step that is at least n.
func RoundUp(n, step int) int { return (n + step - 1) / step * step }

// View is a matrix that lies in a slice row by row, each Stride after the last.
type View struct {
	Values []float32
	Stride int
}

// From returns the part of the matrix that starts at a row and a column.
func (v View) From(row, column int) View { return View{v.Values[row*v.Stride+column:], v.Stride} }

// Row returns a whole row.
func (v View) Row(row int) []float32 { return v.Values[row*v.Stride:][:v.Stride] }

// Packed is the right side of a product, in strips of TileColumns columns. Zeros fill the last strip.
type Packed struct {
	depth, columns int
	values         []float32
}

func (p *Packed) resize(depth, columns int) {
	p.depth, p.columns = depth, RoundUp(columns, TileColumns)
	p.values = append(p.values[:0], make([]float32, p.depth*p.columns)...)
}

// Set makes p a copy of a matrix.
func (p *Packed) Set(from View, rows, columns int) {
	p.resize(rows, columns)
	for column := 0; column < columns; column += TileColumns {
		for row := range rows {
			copy(p.values[column*rows+row*TileColumns:], from.From(row, column).Values[:min(TileColumns, columns-column)])
		}
	}
}

// SetTransposed makes p a matrix's transpose.
func (p *Packed) SetTransposed(from View, rows, columns int) {
	p.resize(columns, rows)
	for row := range rows {
		strip := p.values[row/TileColumns*TileColumns*columns+row%TileColumns:]
		for column, value := range from.From(row, 0).Values[:columns] {
			strip[column*TileColumns] = value
		}
	}
}

// AddProduct adds left × right to sum. It works on whole tiles, so both views need room for rows
// rounded up to TileRows, and sum for the columns of right rounded up to TileColumns.
func AddProduct(sum, left View, rows int, right *Packed) { addProduct(addTile, sum, left, rows, right) }

// tileKernel adds to a tile of sum the product of TileRows rows of left and depth rows of a strip.
type tileKernel func(sum []float32, sumStride int, left []float32, leftStride int, strip []float32, depth int)

func addProduct(kernel tileKernel, sum, left View, rows int, right *Packed) {
	for first := 0; first < rows; first += blockRows {
		for at := 0; at < right.depth; at += blockDepth {
			depth := min(blockDepth, right.depth-at)
			for column := 0; column < right.columns; column += TileColumns {
				strip := right.values[column*right.depth+at*TileColumns:][:depth*TileColumns]
				for row := first; row < min(rows, first+blockRows); row += TileRows {
					// Cutting the slices to length checks the bounds, which a kernel does not.
					kernel(sum.From(row, column).Values[:(TileRows-1)*sum.Stride+TileColumns], sum.Stride,
						left.From(row, at).Values[:(TileRows-1)*left.Stride+depth], left.Stride, strip, depth)
				}
			}
		}
	}
}

func addTileInGo(sum []float32, sumStride int, left []float32, leftStride int, strip []float32, depth int) {
	for row := range TileRows {
		for column := 0; column < TileColumns; column += 8 {
			s := (*[8]float32)(sum[row*sumStride+column:])
			s0, s1, s2, s3, s4, s5, s6, s7 := s[0], s[1], s[2], s[3], s[4], s[5], s[6], s[7]
			for i, a := range left[row*leftStride:][:depth] {
				b := (*[8]float32)(strip[i*TileColumns+column:])
				s0, s1, s2, s3 = s0+a*b[0], s1+a*b[1], s2+a*b[2], s3+a*b[3]
				s4, s5, s6, s7 = s4+a*b[4], s5+a*b[5], s6+a*b[6], s7+a*b[7]
			}
			*s = [8]float32{s0, s1, s2, s3, s4, s5, s6, s7}
		}
	}
}

// Dot returns the dot product of two vectors of signed bytes. Their length is a multiple of TileColumns.
func Dot(a, b []byte) int32 { return dot(a, b[:len(a)]) }

func dotInGo(a, b []byte) (sum int32) {
	for i := range a {
		sum += int32(int8(a[i])) * int32(int8(b[i])) //nolint:gosec // the bytes are signed
	}
	return sum
}
