package ingest

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"regexp"

	"cce/engine/capture"
	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/discover"
	"cce/engine/home"
	"cce/engine/journal"
	"cce/engine/result"
	"cce/engine/source"
	"cce/engine/store"
	"cce/engine/textfile"
)

// Reader copies and parses one source file at a time. It takes no lock.
type Reader struct {
	Home     *home.Home
	Journal  *journal.Journal
	Catalog  *catalog.Catalog
	Scanner  *discover.Scanner
	Archives *store.Archives
	OwnChats *OwnChats
}

// jobFor returns the job of reading one file.
func (r *Reader) jobFor(o sourceFile) Job {
	return func(ctx context.Context) (ReadResult, error) { return r.read(ctx, o) }
}

// sourceFile is a file to read, with what is known of it.
type sourceFile struct {
	discover.File
	before catalog.File
	policy Policy
	// imported means that the user brought the file; it is not being watched.
	imported bool
	// fromHook means that only a hook named the file, so it may be anything.
	fromHook bool
}

func (o sourceFile) origin() journal.Origin {
	return journal.Origin{Path: o.Path, Workspace: o.Workspace, Imported: o.imported}
}

func (o sourceFile) newResult() ReadResult {
	return ReadResult{
		file: catalog.File{Path: o.Path, Size: o.Size, ModTime: o.ModTime, Workspace: o.Workspace.Key},
		size: o.Size, parsed: map[*journal.Entry]chat.Reading{},
	}
}

// failed records that the content cannot be read, which holds until the file changes.
func (in *ReadResult) failed(err error) {
	in.problem = result.Problem(discover.ProblemOf(in.file.Path, err))
	in.file.Problem = in.problem.Message
}

// read reads one file. One that cannot be opened is tried again at the next sync.
func (r *Reader) read(ctx context.Context, o sourceFile) (in ReadResult, err error) {
	in = o.newResult()
	in.waitForRoom()
	if r.OwnChats.Owns(o.Path) {
		o.policy = Policy{}
	}
	switch {
	case o.Workspace.Key != "" && !r.place(&o, "", chat.Reading{}, journal.Generation{}, &in):
	case !o.policy.admits(o.File, o.before, nil):
		in.file.Status, in.file.Archive = catalog.Passed, o.before.Archive
	case source.IsBundle(o.Path):
		err = r.readBundle(ctx, o, &in)
	default:
		err = r.readFile(o, &in)
	}
	if failure, ok := errors.AsType[*capture.SourceError](err); ok {
		in.failed(failure.Err)
		if _, transient := errors.AsType[*fs.PathError](err); transient || errors.Is(err, source.ErrBusy) {
			in.file = catalog.File{}
		}
		if errors.Is(err, fs.ErrNotExist) && !o.imported {
			in.problem = result.Problem{}
		}
		err = nil
	}
	return in, err
}

func (r *Reader) readFile(o sourceFile, in *ReadResult) (err error) {
	file, err := textfile.Open(o.Path)
	if err != nil {
		return &capture.SourceError{Err: err}
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	archive, err := r.Journal.Archives.Get(cmp.Or(o.before.Archive, chat.FileName(discover.SessionIDOf(o.Path))))
	if err != nil {
		return err
	}
	// The size is taken after the archive's head, so it is never from before it.
	info, err := file.Stat()
	if err != nil {
		return &capture.SourceError{Err: err}
	}
	o.Stamp = discover.StampIn(info)
	in.file.Size, in.file.ModTime = o.Size, o.ModTime
	from := capture.Source{ReaderAt: file, Path: o.Path, Size: o.Size}

	if head, ok := archive.Head(o.Path); ok && !o.imported && o.before.Status != catalog.Broken && r.Journal.Frames.Continuable(archive, head) {
		copied, continues, err := capture.Rest(r.Journal, from, head.Last().Frame)
		if err != nil {
			return err
		}
		if continues {
			return r.readRest(o, from, archive, copied, in)
		}
	}
	return r.readWhole(o, from, archive, in)
}

// readRest adds what a log has gained to the archive's head of it.
func (r *Reader) readRest(o sourceFile, from capture.Source, archive journal.Archive, copied capture.Copy, in *ReadResult) error {
	head, _ := archive.Head(o.Path)
	if !r.place(&o, archive.Session, readToPlace(o, from, head), head, in) {
		return copied.Staged.Discard()
	}
	if !o.policy.admits(o.File, o.before, nil) {
		in.file.Status, in.file.Archive = catalog.Passed, archive.Folder
		return copied.Staged.Discard()
	}
	in.file.Unfinished = copied.Unfinished
	r.addCopy(o, archive, head.File, copied, in)
	return nil
}

// readWhole reads a source from its start. Guess is the archive that it was
// expected to belong to.
func (r *Reader) readWhole(o sourceFile, from capture.Source, guess journal.Archive, in *ReadResult) (err error) {
	copied, err := capture.Whole(r.Journal, from)
	defer func() {
		if len(in.entries) == 0 {
			err = errors.Join(err, copied.Staged.Discard())
		}
	}()
	if err != nil {
		return err
	}
	if several, ok := errors.AsType[*source.SeveralError](copied.Unreadable); ok && o.imported {
		list := copied.Staged
		copied.Staged = nil
		return errors.Join(list.Discard(), r.readSeveral(o, several, in))
	}
	in.file.Unfinished = copied.Unfinished
	if copied.Unreadable != nil {
		// A watched file is kept all the same: a later release may read it.
		if in.failed(copied.Unreadable); o.imported || o.fromHook {
			return nil
		}
	}
	reading := copied.Reading
	id, archive := sessionIDOf(o, reading, guess), guess
	if reading.Format == chat.FormatCLI && discover.IsCLILog(o.Path) {
		if id, err = r.ownID(o, id, guess); err != nil {
			return err
		}
	}
	if chat.FileName(id) != guess.Folder {
		if archive, err = r.Journal.Archives.Get(chat.FileName(id)); err != nil {
			return err
		}
	}
	archive.Session = id
	head, known := archive.Head(o.Path)
	if len(reading.Turns) == 0 && copied.Unreadable == nil && len(reading.Warnings) == 0 && (!known || o.imported) {
		return nil
	}
	if !r.place(&o, id, reading, head, in) {
		return nil
	}
	if !o.policy.admits(o.File, o.before, reading.Turns) {
		in.file.Status = catalog.Passed
		return nil
	}
	if known && head.Last().Hash == copied.Frame.Hash && o.before.Status != catalog.Broken && (!o.imported || r.Journal.Archives.Holds(archive, copied.Frame.Hash)) {
		if err := copied.Staged.Discard(); err != nil {
			return err
		}
		copied.Staged = nil
	}
	if entry := r.addCopy(o, archive, "", copied, in); entry != nil && copied.Unreadable == nil {
		in.parsed[entry] = reading
	}
	return nil
}

// addCopy adds a frame to the intake, to continue a generation if one is named.
// With no new bytes it adds at most a note that the file's workspace has changed.
func (r *Reader) addCopy(o sourceFile, archive journal.Archive, generation string, copied capture.Copy, in *ReadResult) *journal.Entry {
	in.file.Archive, in.folders = archive.Folder, []string{archive.Folder}
	head, known := archive.Head(o.Path)
	entry := &journal.Entry{Record: journal.Record{At: r.Home.Now(), Session: archive.Session, Origin: o.origin()}}
	if copied.Staged == nil {
		if head.Workspace != o.Workspace && !o.imported {
			entry.Event, entry.File = journal.MovedEvent, head.File
			in.entries = append(in.entries, entry)
		}
		return nil
	}
	entry.Event, entry.File, entry.Frame, entry.Staged = journal.FrameEvent, generation, copied.Frame, copied.Staged
	if entry.Size, entry.ModTime = o.Size, o.ModTime; known {
		entry.After = head.Last().Hash
	}
	in.entries = append(in.entries, entry)
	return entry
}

var uuidPattern = regexp.MustCompile(`^(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

// sessionIDOf prefers the id in the file. A watched file's name is its id; an
// imported one's can be anything, such as chat.json.
func sessionIDOf(o sourceFile, reading chat.Reading, guess journal.Archive) string {
	named := discover.SessionIDOf(o.Path)
	switch {
	case reading.SessionID != "":
		return reading.SessionID
	case !o.imported && guess.Session != "":
		return guess.Session
	case !o.imported || uuidPattern.MatchString(named) || len(reading.Turns) == 0:
		return named
	}
	return chat.DerivedID(reading.Turns[0])
}
