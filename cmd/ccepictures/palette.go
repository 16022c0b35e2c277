package main

import (
	"bytes"
	"cmp"
	"image"
	"image/color"
	"image/png"
	"maps"
	"slices"
)

// withPalette encodes a PNG anew in 256 colours, which is plenty for text on flat ground and takes a third of the bytes.
func withPalette(encoded []byte) ([]byte, error) {
	full, err := png.Decode(bytes.NewReader(encoded))
	if err != nil {
		return nil, err
	}
	bounds := full.Bounds()
	places := map[color.Color][]image.Point{}
	for y := range bounds.Dy() {
		for x := range bounds.Dx() {
			shade := full.At(x, y)
			places[shade] = append(places[shade], image.Pt(x, y))
		}
	}
	shades := slices.SortedFunc(maps.Keys(places), func(a, b color.Color) int {
		first, second := places[a][0], places[b][0]
		return cmp.Or(len(places[b])-len(places[a]), first.Y-second.Y, first.X-second.X)
	})
	small := image.NewPaletted(bounds, paletteOf(shades))
	for shade, points := range places {
		nearest := small.Palette.Convert(shade)
		index := slices.Index(small.Palette, nearest)
		for _, point := range points {
			small.SetColorIndex(point.X, point.Y, uint8(index)) //nolint:gosec // a palette has at most 256 colours
		}
	}
	var out bytes.Buffer
	err = (&png.Encoder{CompressionLevel: png.BestCompression}).Encode(&out, small)
	return out.Bytes(), err
}

// paletteOf takes the commonest shades as they are, since those are the grounds, and then each that is unlike all so far.
func paletteOf(commonestFirst []color.Color) (palette color.Palette) {
	const grounds, size, unlike = 32, 256, 14 << 8
	for _, shade := range commonestFirst {
		if len(palette) < grounds || (len(palette) < size && distance(shade, palette.Convert(shade)) > unlike) {
			palette = append(palette, shade)
		}
	}
	return palette
}

// distance is the largest difference in one channel.
func distance(a, b color.Color) uint32 {
	apart := func(x, y uint32) uint32 { return max(x, y) - min(x, y) }
	ar, ag, ab, _ := a.RGBA()
	br, bg, bb, _ := b.RGBA()
	return max(apart(ar, br), apart(ag, bg), apart(ab, bb))
}
