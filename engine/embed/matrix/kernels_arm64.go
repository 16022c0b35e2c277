package matrix

func addTile(sum []float32, sumStride int, left []float32, leftStride int, strip []float32, depth int) {
	addHalfTileNEON(sum, sumStride, left, leftStride, strip, depth)
	addHalfTileNEON(sum[TileColumns/2:], sumStride, left, leftStride, strip[TileColumns/2:], depth)
}

func dot(a, b []byte) int32 { return dotInGo(a, b) }

//go:noescape
func addHalfTileNEON(sum []float32, sumStride int, left []float32, leftStride int, strip []float32, depth int)
