package matrix

import "golang.org/x/sys/cpu"

func addTile(sum []float32, sumStride int, left []float32, leftStride int, strip []float32, depth int) {
	switch {
	case cpu.X86.HasAVX512F:
		addTileAVX512(sum, sumStride, left, leftStride, strip, depth)
	case cpu.X86.HasAVX2 && cpu.X86.HasFMA:
		addTileAVX2(sum, sumStride, left, leftStride, strip, depth)
	default:
		addTileInGo(sum, sumStride, left, leftStride, strip, depth)
	}
}

func addTileAVX2(sum []float32, sumStride int, left []float32, leftStride int, strip []float32, depth int) {
	addHalfTileAVX2(sum, sumStride, left, leftStride, strip, depth)
	addHalfTileAVX2(sum[TileColumns/2:], sumStride, left, leftStride, strip[TileColumns/2:], depth)
}

func dot(a, b []byte) int32 {
	if cpu.X86.HasAVX2 {
		return dotAVX2(a, b)
	}
	return dotInGo(a, b)
}

//go:noescape
func addTileAVX512(sum []float32, sumStride int, left []float32, leftStride int, strip []float32, depth int)

//go:noescape
func addHalfTileAVX2(sum []float32, sumStride int, left []float32, leftStride int, strip []float32, depth int)

//go:noescape
func dotAVX2(a, b []byte) int32
