package ingest

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"regexp"
	"sync"

	"cce/engine/capture"
	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/discover"
	"cce/engine/home"
	"cce/engine/journal"
	"cce/engine/result"
	"cce/engine/source"
	"cce/engine/source/agent"
	"cce/engine/store"
	"cce/engine/textfile"
)

// Reader copies and parses one source file at a time. It holds none of the journal's locks.
type Reader struct {
	Home     *home.Home
	Journal  *journal.Journal
	Catalog  *catalog.Catalog
	Scanner  *discover.Scanner
	Archives *store.Archives
	OwnChats *OwnChats

	readers readers
}

// jobFor returns the job of reading one file.
func (r *Reader) jobFor(src sourceFile) Job {
	return func(ctx context.Context) (ReadResult, error) { return r.read(ctx, src) }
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
	// agent and role are known once it has been parsed.
	agent, role string
}

func (src sourceFile) origin() journal.Origin {
	return journal.Origin{Path: src.Path, Workspace: src.Workspace, Agent: src.agent, Role: src.role, Imported: src.imported}
}

func (src sourceFile) newResult() ReadResult {
	return ReadResult{
		file: catalog.File{Path: src.Path, Size: src.Size, ModTime: src.ModTime, Workspace: src.Workspace.Key},
		size: src.Size, parsed: map[*journal.Entry]chat.Reading{},
	}
}

// failed records that the content cannot be read, which holds until the file changes.
func (res *ReadResult) failed(err error) {
	res.problem = result.ProblemOf(res.file.Path, err)
	res.file.Problem = res.problem.Message
}

// read reads one file. One that cannot be opened is tried again at the next sync.
func (r *Reader) read(ctx context.Context, src sourceFile) (res ReadResult, err error) {
	res = src.newResult()
	res.waitForRoom()
	if src.before.Archive != "" {
		res.freeFile = r.readers.wait(src.Path)
	}
	if r.OwnChats.Owns(src.Path) {
		src.policy = Policy{}
	}
	switch {
	case src.Workspace.Key != "" && src.excluded("", chat.Reading{}, &res):
	case !src.policy.admits(src.File, src.before, nil):
		res.file.Status, res.file.Archive = catalog.Passed, src.before.Archive
	case source.IsBundle(src.Path):
		err = r.readBundle(ctx, src, &res)
	default:
		err = r.readFile(src, &res)
	}
	if failure, ok := errors.AsType[*capture.SourceError](err); ok {
		res.failed(failure.Err)
		if _, transient := errors.AsType[*fs.PathError](err); transient || errors.Is(err, agent.ErrBusy) {
			res.file = catalog.File{}
		}
		if errors.Is(err, fs.ErrNotExist) && !src.imported {
			res.problem = result.Problem{}
		}
		err = nil
	}
	return res, err
}

func (r *Reader) readFile(src sourceFile, res *ReadResult) (err error) {
	file, err := textfile.Open(src.Path)
	if err != nil {
		return &capture.SourceError{Err: err}
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	archive, err := r.Journal.Archives.Get(cmp.Or(src.before.Archive, chat.FileName(source.SessionIDOf(src.Path))))
	if err != nil {
		return err
	}
	// The size is read after the archive's head, so it is never from before it.
	info, err := file.Stat()
	if err != nil {
		return &capture.SourceError{Err: err}
	}
	src.Stamp = discover.StampIn(info)
	res.file.Size, res.file.ModTime = src.Size, src.ModTime
	from := capture.Source{ReaderAt: file, Path: src.Path, Folder: src.Workspace.Folder(), Size: src.Size}

	head, known := archive.Head(src.Path)
	if known && !src.imported && src.before.Status != catalog.Broken && r.Journal.Frames.Continuable(archive, head) {
		// The source and its archived copy are hashed side by side.
		var expecting sync.WaitGroup
		if from.Size > head.Last().To {
			expecting.Go(func() { r.Archives.Recent.Expect(archive.Folder, head) })
		}
		copied, continues, err := capture.Rest(r.Journal, from, head.Last().Frame, r.Archives.Redactors)
		expecting.Wait()
		if err != nil {
			return err
		}
		if continues {
			return r.readRest(src, from, archive, copied, res)
		}
	}
	if r.staysOutOfWindows(src, from, head, res) {
		return nil
	}
	return r.readWhole(src, from, archive, res)
}

// readRest adds what a log has gained to the archive's head of it.
func (r *Reader) readRest(src sourceFile, from capture.Source, archive journal.Archive, copied capture.Copy, res *ReadResult) error {
	head, _ := archive.Head(src.Path)
	src.agent, src.role = head.Agent, head.Role
	placed := r.place(&src, r.readToPlace(src, from, archive.Folder, head, copied.Staged), head)
	if src.excluded(archive.Session, placed, res) {
		return copied.Staged.Discard()
	}
	if !src.policy.admits(src.File, src.before, nil) {
		res.file.Status, res.file.Archive = catalog.Passed, archive.Folder
		return copied.Staged.Discard()
	}
	res.file.Unfinished = copied.Unfinished
	r.addCopy(src, archive, head.File, copied, res)
	return nil
}

// readWhole reads a source from its start. Guess is the archive that it was
// expected to belong to.
func (r *Reader) readWhole(src sourceFile, from capture.Source, guess journal.Archive, res *ReadResult) (err error) {
	copied, err := capture.Whole(r.Journal, from)
	defer func() {
		if len(res.entries) == 0 {
			err = errors.Join(err, copied.Staged.Discard())
		}
	}()
	if err != nil {
		return err
	}
	if several, ok := errors.AsType[*source.SeveralError](copied.Unreadable); ok && src.imported {
		list := copied.Staged
		copied.Staged = nil
		return errors.Join(list.Discard(), readDocuments(r, src, several.Sessions, res))
	}
	res.file.Unfinished = copied.Unfinished
	if copied.Unreadable != nil {
		// A watched file is kept all the same: a later release may read it.
		res.failed(copied.Unreadable)
		if src.imported || src.fromHook {
			return nil
		}
	}
	reading := copied.Reading
	src.agent, src.role = source.AgentAndRole(reading)
	id, archive := sessionIDOf(src, reading, guess), guess
	if reading.SessionID == "" && guess.Session == "" {
		known, err := r.sessionStarting(source.Identify(src.Path).IDStart, src.policy)
		if err != nil {
			return err
		}
		id = cmp.Or(known, id)
	}
	if source.Describe(reading.Format).CopiesDiverge && source.Identify(src.Path).HasSibling != nil {
		if id, err = r.ownID(src, id, guess); err != nil {
			return err
		}
	}
	parent, early := r.parentOf(src, reading)
	if early {
		res.file = catalog.File{}
		return nil
	}
	if parent != "" {
		id, src.role = parent, chat.RoleChild
	}
	if chat.FileName(id) != guess.Folder {
		if archive, err = r.Journal.Archives.Get(chat.FileName(id)); err != nil {
			return err
		}
	}
	archive.Session = id
	head, known := archive.Head(src.Path)
	if len(reading.Turns) == 0 && copied.Unreadable == nil && len(reading.Warnings) == 0 && (!known || src.imported) {
		return nil
	}
	placed := r.place(&src, reading, head)
	if src.excluded(id, placed, res) {
		return nil
	}
	// Where a chat's content decides whether it is excluded, a part of it has to wait for the whole to get in.
	waits := source.Describe(reading.Format).Partial && src.policy.NeedsContent(src.Workspace) && len(archive.Generations) == 0
	if waits || !src.policy.admits(src.File, src.before, reading.Turns) {
		res.file.Status = catalog.Passed
		return nil
	}
	unchanged := known && head.Last().Hash == copied.Frame.Hash && src.before.Status != catalog.Broken
	if unchanged && (!src.imported || r.Journal.Archives.Holds(archive, copied.Frame.Hash)) {
		if err := copied.Staged.Discard(); err != nil {
			return err
		}
		copied.Staged = nil
	}
	if entry := r.addCopy(src, archive, "", copied, res); entry != nil && copied.Unreadable == nil {
		res.parsed[entry] = reading
		if !copied.Frame.Recoded && !src.imported {
			res.replay = copied.Replay
		}
	}
	return nil
}

// addCopy adds a frame to the result, to continue a generation if one is named.
// With no new bytes it adds at most a note that the file's workspace has changed.
func (r *Reader) addCopy(src sourceFile, archive journal.Archive, generation string, copied capture.Copy, res *ReadResult) *journal.Entry {
	res.file.Archive, res.folders = archive.Folder, []string{archive.Folder}
	head, known := archive.Head(src.Path)
	entry := &journal.Entry{Record: journal.Record{At: r.Home.Now(), Session: archive.Session, Origin: src.origin()}}
	if copied.Staged == nil {
		if head.Workspace != src.Workspace && !src.imported {
			entry.Event, entry.File = journal.MovedEvent, head.File
			res.entries = append(res.entries, entry)
		}
		return nil
	}
	entry.Event, entry.File, entry.Frame, entry.Staged = journal.FrameEvent, generation, copied.Frame, copied.Staged
	entry.Size, entry.ModTime = src.Size, src.ModTime
	if known {
		entry.After = head.Last().Hash
	}
	res.entries = append(res.entries, entry)
	return entry
}

var uuidPattern = regexp.MustCompile(`^(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

// sessionIDOf prefers the id in the file. A watched file's name is its id; an
// imported one's can be anything, such as chat.json.
func sessionIDOf(src sourceFile, reading chat.Reading, guess journal.Archive) string {
	named := source.SessionIDOf(src.Path)
	switch {
	case reading.SessionID != "":
		return reading.SessionID
	case !src.imported && guess.Session != "":
		return guess.Session
	case !src.imported || uuidPattern.MatchString(named) || len(reading.Turns) == 0:
		return named
	}
	return chat.DerivedID(reading.Turns[0])
}
