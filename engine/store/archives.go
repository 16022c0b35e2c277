package store

import (
	"cmp"
	"errors"
	"io"
	"slices"

	"cce/engine/capture"
	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/discover"
	"cce/engine/home"
	"cce/engine/journal"
	"cce/engine/merge"
	"cce/engine/source"
	"cce/engine/textfile"
)

// Archives reads sessions back from the archive, and keeps their folders in order.
type Archives struct {
	Home    *home.Home
	Journal *journal.Journal
	Catalog *catalog.Catalog
	Store   *Store
	// Recent holds the readings of the sessions that are being worked in.
	Recent *RecentReadings
	// Redactors holds what those of them with private text have hidden.
	Redactors *capture.Redactors
}

// InputOf makes a merge's input of the reading of an archive's generation.
func InputOf(archive journal.Archive, place int, read Parsed) merge.Input {
	generation := archive.Generations[place]
	in := merge.Input{
		Reading: read.Reading, Session: archive.Session, Archive: archive.Folder, Generation: place + 1,
		Path: generation.Path, Machine: archive.OtherMachine(generation.Origin), Workspace: generation.Workspace,
		Modified: discover.Stamp{ModTime: generation.Last().ModTime}.Modified(),
		Torn:     generation.Last().Size > generation.Last().To, FirstLines: generation.Frames[0].Lines,
	}
	if read.Err != nil {
		in.Unreadable, in.Warnings = true, []string{read.Err.Error()}
	}
	// Only the files beside it may have told that a chat is a subagent's.
	if generation.Role == chat.RoleChild && !in.IsChild() {
		in.Child.ID = cmp.Or(in.SessionID, source.SessionIDOf(generation.Path))
	}
	if generation.Embedded {
		in.Format = source.FormatInBundle(in.Reading)
	}
	format := source.Describe(in.Format)
	in.Traits, in.Agent = format.Traits, cmp.Or(in.Agent, format.Agent)
	noteSeen(generation, in.Reading)
	return in
}

// noteSeen tells the turns of a generation's reading when they were seen. It writes to none that knows, as others may be reading it.
func noteSeen(generation journal.Generation, reading chat.Reading) {
	if generation.Imported {
		return
	}
	for _, turns := range [][]chat.Turn{reading.Turns, reading.Dropped} {
		for i := range turns {
			if seen := generation.SeenAt(turns[i].Trace.Line); turns[i].Trace.Seen != seen {
				turns[i].Trace.Seen = seen
			}
		}
	}
}

// InputsOfSessions reads what is archived under some ids.
func (a *Archives) InputsOfSessions(ids []string) (inputs []merge.Input, err error) {
	for _, id := range slices.Compact(slices.Sorted(slices.Values(ids))) {
		archive, readErr := a.Journal.Archives.Get(chat.FileName(id))
		err = errors.Join(err, readErr)
		read := Readings{}
		for i, generation := range archive.Generations {
			inputs = append(inputs, InputOf(archive, i, read.Of(a, archive.Folder, generation)))
		}
	}
	return inputs, err
}

// ReadingKey identifies a generation at one length.
type ReadingKey struct {
	Folder, File string
	End          int64
}

// KeyOf returns the key of a generation as it now is.
func KeyOf(folder string, generation journal.Generation) ReadingKey {
	return ReadingKey{folder, generation.File, generation.Last().End}
}

// Parsed is a generation's reading, or why it has none.
type Parsed struct {
	Reading chat.Reading
	Err     error
}

// Readings spares parsing a generation twice on its way to the catalog.
type Readings map[ReadingKey]Parsed

// Of returns a generation's reading, and parses it only the first time.
func (r Readings) Of(archives *Archives, folder string, generation journal.Generation) Parsed {
	key := KeyOf(folder, generation)
	if _, ok := r[key]; !ok {
		parsed, kept := r.recall(archives, folder, generation)
		if !kept {
			parsed.Reading, parsed.Err = archives.Parse(folder, generation, source.Options{})
		}
		r[key] = parsed
	}
	return r[key]
}

// Parse reads a generation from the archive.
func (a *Archives) Parse(folder string, generation journal.Generation, options source.Options) (reading chat.Reading, err error) {
	options.Path, options.Folder = generation.Path, generation.Workspace.Folder()
	err = a.Journal.Frames.Read(folder, generation, func(stored io.Reader) (err error) {
		reading, err = source.Read(textfile.Decode(stored), options)
		return err
	})
	return reading, BrokenFirst(err)
}

// Salvage returns an input for each run of sound frames of a broken generation, or one that is empty, and one for its rescue.
func (a *Archives) Salvage(archive journal.Archive, place int, fault error) (inputs []merge.Input) {
	for i, run := range a.Journal.Frames.Inspect(archive.Folder, archive.Generations[place]).Runs {
		if reading, err := a.Parse(archive.Folder, run, source.Options{}); err == nil {
			part := archive
			part.Generations = slices.Clone(archive.Generations)
			part.Generations[place] = run
			in := InputOf(part, place, Parsed{reading, fault})
			in.Part = i
			inputs = append(inputs, in)
		}
	}
	if inputs == nil {
		inputs = append(inputs, InputOf(archive, place, Parsed{Err: fault}))
	}
	for i := range inputs {
		inputs[i].Damaged = !a.RescueCovers(archive.Folder, archive.Generations[place])
	}
	if reading, found := a.readRescue(archive.Folder); found {
		// It is what the file held before the damage, so it comes before what is left of that.
		in := InputOf(archive, place, Parsed{Reading: reading})
		in.Part = -1
		inputs = slices.Insert(inputs, 0, in)
	}
	return inputs
}

// BrokenFirst blames damage to the archive, not what a parser made of it.
func BrokenFirst(err error) error {
	if broken, ok := errors.AsType[*journal.BrokenError](err); ok {
		return broken
	}
	if errors.Is(err, journal.ErrOversize) {
		return journal.ErrOversize
	}
	return err
}

// ArchivesOf returns the folders that a session was merged from.
func ArchivesOf(session chat.Session) (folders []string) {
	for _, from := range session.Sources {
		if !slices.Contains(folders, from.Archive) {
			folders = append(folders, from.Archive)
		}
	}
	return folders
}
