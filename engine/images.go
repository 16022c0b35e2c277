package engine

import (
	"context"
	"slices"

	"cce/engine/chat"
	"cce/engine/source"
)

// Image returns the bytes of an image that was pasted into a session. Images are
// kept only in the archive, so this reads it.
func (e *Engine) Image(ctx context.Context, sessionID, imageID string) ([]byte, error) {
	session, err := e.session(ctx, sessionID)
	if err != nil {
		return nil, err
	}
	images := map[string][]byte{}
	if err := e.findImages(session.Stored.Sources, map[string]bool{imageID: true}, images); err != nil || images[imageID] != nil {
		return images[imageID], err
	}
	return nil, Unknown("Image", imageID)
}

// findImages moves each image that it finds from wanted to found. One in a
// generation that cannot be read stays in wanted.
func (e *Engine) findImages(sources []chat.Source, wanted map[string]bool, found map[string][]byte) error {
	for _, from := range sources {
		archive, err := e.journal.Archive(from.Archive)
		if err != nil {
			return err
		}
		for _, generation := range slices.Backward(archive.Generations) {
			if generation.Path != from.Path || len(wanted) == 0 {
				continue
			}
			options := source.Options{OnImage: func(id string, data []byte) {
				if wanted[id] {
					found[id] = slices.Clone(data)
					delete(wanted, id)
				}
			}}
			if _, err := e.parse(archive.Folder, generation, options); err != nil {
				// The session's warnings already tell of a generation that is damaged.
				for _, run := range e.journal.Inspect(archive.Folder, generation).Runs {
					_, _ = e.parse(archive.Folder, run, options)
				}
			}
		}
	}
	return nil
}
