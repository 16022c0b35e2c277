package vscode

import "cce/engine/source/internal/wire"

// withSlim calls use with JSON text whose bulk, its images and prompt trees, has been cut down. That is valid only during the call.
func withSlim(text []byte, options wire.Options, use func([]byte) error) error {
	// A digest has to cover all of a request.
	if !options.Digests {
		scratch := wire.Scratch()
		defer wire.Release(scratch)
		text = flattenTrees(text, scratch)
	}
	return use(stripImages(text, options.OnImage))
}
