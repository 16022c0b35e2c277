package vscode

import (
	"bytes"

	"cce/engine/source/internal/wire"
	"cce/engine/textfile"
)

// withSlim calls use with JSON text whose bulk, its images and prompt trees, has been cut down. That is valid only during the call, unless it is huge.
func withSlim(text []byte, options wire.Options, use func([]byte) error) error {
	// A digest has to cover all of a request.
	if !options.Digests {
		scratch := wire.Scratch()
		defer wire.Release(scratch)
		if len(text) >= textfile.Huge && bytes.Contains(text, []byte(`$mid"`)) {
			*scratch = make([]byte, 0, len(text)) // growing would leave several times as much behind
		}
		text = flattenTrees(text, scratch)
	}
	return use(stripImages(text, options.OnImage))
}
