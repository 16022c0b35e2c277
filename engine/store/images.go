package store

import (
	"slices"

	"cce/engine/chat"
	"cce/engine/source"
)

// FindImages moves each image that it finds from wanted to found. One in a
// generation that cannot be read stays in wanted.
func (a *Archives) FindImages(sources []chat.Source, wanted map[string]bool, found map[string][]byte) error {
	for _, from := range sources {
		archive, err := a.Journal.Archives.Get(from.Archive)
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
			if _, err := a.Parse(archive.Folder, generation, options); err != nil {
				// The session's warnings already tell of a generation that is damaged.
				for _, run := range a.Journal.Frames.Inspect(archive.Folder, generation).Runs {
					_, _ = a.Parse(archive.Folder, run, options)
				}
			}
		}
	}
	return nil
}
