package store

import (
	"slices"

	"cce/engine/chat"
	"cce/engine/journal"
	"cce/engine/source"
)

// FindImages moves each image that it finds from wanted to found. One in a
// generation that cannot be read stays in wanted.
func (a *Archives) FindImages(sources []chat.Source, wanted map[string]bool, found map[string][]byte) error {
	options := source.Options{OnImage: func(id string, data []byte) {
		if wanted[id] {
			found[id] = slices.Clone(data)
			delete(wanted, id)
		}
	}}
	return a.eachGeneration(sources, func(folder string, generation journal.Generation) (more bool, err error) {
		if len(wanted) == 0 {
			return false, nil
		}
		if _, err := a.Parse(folder, generation, options); err != nil {
			// The session's warnings already tell of a generation that is damaged.
			for _, run := range a.Journal.Frames.Inspect(folder, generation).Runs {
				_, _ = a.Parse(folder, run, options)
			}
		}
		return true, nil
	})
}

// eachGeneration visits the generations of each source, the newest first.
func (a *Archives) eachGeneration(sources []chat.Source, visit func(string, journal.Generation) (more bool, err error)) error {
	for _, from := range sources {
		archive, err := a.Journal.Archives.Get(from.Archive)
		if err != nil {
			return err
		}
		for _, generation := range slices.Backward(archive.Generations) {
			if generation.Path != from.Path {
				continue
			}
			if more, err := visit(archive.Folder, generation); !more || err != nil {
				return err
			}
		}
	}
	return nil
}
