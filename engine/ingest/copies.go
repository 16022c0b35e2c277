package ingest

import (
	"io"

	"cce/engine/chat"
	"cce/engine/journal"
	"cce/engine/source"
	"cce/engine/textfile"
)

// Copied is the result of a job that has staged records of another journal, with about size bytes of source.
func Copied(entries []*journal.Entry, size int64) ReadResult {
	return ReadResult{entries: entries, size: size, titlesMayWait: true}
}

// KeepsOutStored reports whether a session is excluded for a file that some journal has stored. Read passes on the file's text.
func (p Policy) KeepsOutStored(session string, origin journal.Origin, read func(use func(io.Reader) error) error) bool {
	excluded, doubt := p.ExcludesStored(session, origin, read)
	return excluded || doubt != nil
}

// ExcludesStored is KeepsOutStored that tells a doubt apart. With no session it goes by the file alone.
func (p Policy) ExcludesStored(session string, origin journal.Origin, read func(use func(io.Reader) error) error) (bool, error) {
	var reading chat.Reading
	// Only an editor's workspace says all about where a chat was.
	if origin.Workspace.Editor == "" || p.NeedsContent(origin.Workspace) {
		_ = read(func(stored io.Reader) (err error) { // what cannot be read goes by its workspace
			reading, err = source.Read(textfile.Decode(stored), source.Options{Path: origin.Path})
			return err
		})
	}
	return p.Exclusion.decide(session, origin.Workspace, reading)
}
