//go:build !amd64 && !arm64

package matrix

func addTile(sum []float32, sumStride int, left []float32, leftStride int, strip []float32, depth int) {
	addTileInGo(sum, sumStride, left, leftStride, strip, depth)
}

func dot(a, b []byte) int32 { return dotInGo(a, b) }
