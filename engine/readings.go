package engine

import (
	"errors"
	"io"
	"slices"

	"cce/engine/chat"
	"cce/engine/journal"
	"cce/engine/merge"
	"cce/engine/source"
	"cce/engine/textfile"
)

// readingKey identifies a generation at one length.
type readingKey struct {
	folder, file string
	end          int64
}

func keyOf(folder string, generation journal.Generation) readingKey {
	return readingKey{folder, generation.File, generation.Last().End}
}

// parsed is a generation's reading, or why it has none.
type parsed struct {
	reading chat.Reading
	err     error
}

// readings spares parsing a generation twice on its way to the catalog.
type readings map[readingKey]parsed

func (r readings) of(e *Engine, folder string, generation journal.Generation) parsed {
	key := keyOf(folder, generation)
	if _, ok := r[key]; !ok {
		reading, err := e.parse(folder, generation, source.Options{})
		r[key] = parsed{reading, err}
	}
	return r[key]
}

// parse reads a generation from the archive.
func (e *Engine) parse(folder string, generation journal.Generation, options source.Options) (reading chat.Reading, err error) {
	options.Path = generation.Path
	err = e.journal.Read(folder, generation, func(stored io.Reader) (err error) {
		reading, err = source.Read(textfile.Decode(stored), options)
		return err
	})
	return reading, brokenFirst(err)
}

// salvage returns an input for each run of sound frames of a broken generation, or one that is empty, and one for its rescue.
func (e *Engine) salvage(archive journal.Archive, place int, fault error) (inputs []merge.Input) {
	for i, run := range e.journal.Inspect(archive.Folder, archive.Generations[place]).Runs {
		if reading, err := e.parse(archive.Folder, run, source.Options{}); err == nil {
			part := archive
			part.Generations = slices.Clone(archive.Generations)
			part.Generations[place] = run
			in := inputOf(part, place, parsed{reading, fault})
			in.Part = i
			inputs = append(inputs, in)
		}
	}
	if inputs == nil {
		inputs = append(inputs, inputOf(archive, place, parsed{err: fault}))
	}
	for i := range inputs {
		inputs[i].Damaged = !e.rescueCovers(archive.Folder, archive.Generations[place])
	}
	if reading, found := e.readRescue(archive.Folder); found {
		// It is what the file held before the damage, so it comes before what is left of that.
		in := inputOf(archive, place, parsed{reading: reading})
		in.Part = -1
		inputs = slices.Insert(inputs, 0, in)
	}
	return inputs
}

// brokenFirst blames damage to the archive, not what a parser made of it.
func brokenFirst(err error) error {
	if broken, ok := errors.AsType[*journal.BrokenError](err); ok {
		return broken
	}
	if errors.Is(err, journal.ErrOversize) {
		return journal.ErrOversize
	}
	return err
}

// reread is the job of reading an archive that the catalog lacks.
func (e *Engine) reread(folder string) (intake, error) {
	archive, err := e.journal.Archive(folder)
	in := intake{folders: []string{folder}, reread: readings{}}
	for _, generation := range archive.Generations {
		in.size += generation.Last().To
	}
	in.waitForRoom()
	for _, generation := range archive.Generations {
		in.reread.of(e, folder, generation)
	}
	return in, err
}
