package ingest

import (
	"cce/engine/source"
)

// readSeveral stores each session of an imported export of a window or a search.
func (r *Reader) readSeveral(o sourceFile, several *source.SeveralError, in *ReadResult) error {
	for _, document := range several.Sessions {
		if err := r.readEmbedded(o, document, in); err != nil {
			return err
		}
	}
	return nil
}
