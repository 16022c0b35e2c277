package sqlite

import (
	"database/sql"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"

	_ "modernc.org/sqlite" // the driver
	"modernc.org/sqlite/vfs"

	"cce/engine/textfile"
)

// errOvertaken means that the writer has replaced a page that a snapshot needs.
var errOvertaken = errors.New("the database changed")

// snapshot is a connection to a database as it was at one commit.
type snapshot struct {
	db *sql.DB
	// file is nil for a database that is in memory, which nothing changes.
	file *os.File
	// opened is the state of the main file when the snapshot was taken.
	opened fileState
	// log is nil unless the database has a write-ahead log.
	log     *logView
	closers []io.Closer
}

// fileState tells whether a database's main file has been written.
type fileState struct {
	size, modTime int64
	// header counts the commits, which a coarse clock may not.
	header [100]byte
}

func stateOf(file *os.File) (state fileState, err error) {
	info, err := file.Stat()
	if err != nil {
		return state, err
	}
	state.size, state.modTime = info.Size(), info.ModTime().UnixNano()
	if _, err := file.ReadAt(state.header[:], 0); !errors.Is(err, io.EOF) {
		return state, err
	}
	return state, nil
}

// openSnapshot opens content or, if that is nil, the database at path.
func openSnapshot(path string, content *io.SectionReader) (_ *snapshot, err error) {
	s, files := &snapshot{}, &overlay{files: map[string]*overlayFile{}}
	if content != nil {
		files.add("", content, content.Size())
	} else {
		err = s.addFiles(files, path)
	}
	if err == nil {
		err = s.connect(files)
	}
	if err != nil {
		return nil, errors.Join(err, s.close())
	}
	return s, nil
}

// addFiles looks at the main file before its journals, so that no commit can fall between them unnoticed.
func (s *snapshot) addFiles(files *overlay, path string) (err error) {
	if s.file, err = textfile.Open(path); err != nil {
		return err
	}
	s.closers = append(s.closers, s.file)
	if s.opened, err = stateOf(s.file); err != nil {
		return err
	}
	files.add("", s.file, s.opened.size)
	return errors.Join(s.addLog(files, path), s.addJournal(files, path))
}

func (s *snapshot) connect(files *overlay) error {
	name, registered, err := vfs.Register(files)
	if err != nil {
		return err
	}
	s.closers = append(s.closers, registered)
	// Only an exclusive connection can open a database in WAL mode without shared memory.
	s.db, err = sql.Open("sqlite", "file:"+databaseName+"?vfs="+name+"&_pragma=locking_mode(EXCLUSIVE)&_pragma=temp_store(MEMORY)")
	if err == nil {
		s.db.SetMaxOpenConns(1)
		s.closers = append(s.closers, s.db)
	}
	return err
}

// openBeside returns nil for a journal that is not there.
func (s *snapshot) openBeside(path string) (*os.File, error) {
	file, err := textfile.Open(path)
	if err == nil {
		s.closers = append(s.closers, file)
	} else if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return file, err
}

func (s *snapshot) addLog(files *overlay, path string) error {
	file, err := s.openBeside(path + "-wal")
	if file == nil || s.opened.size == 0 {
		return err
	}
	if s.log, err = newLogView(s.file, file); s.log != nil {
		files.add("", s.log, s.log.size)
	}
	return err
}

func (s *snapshot) addJournal(files *overlay, path string) error {
	file, err := s.openBeside(path + "-journal")
	if file == nil {
		return err
	}
	info, err := file.Stat()
	if err == nil {
		files.add("-journal", file, info.Size())
	}
	return err
}

// intact reports whether all that has been read is of the snapshot's commit.
func (s *snapshot) intact() bool {
	if s.file == nil {
		return true
	}
	if s.log != nil {
		if s.log.follow(); s.log.overtaken || !s.log.lost {
			return !s.log.overtaken
		}
	}
	now, err := stateOf(s.file)
	return err == nil && now == s.opened
}

func (s *snapshot) close() (err error) {
	for _, closer := range slices.Backward(s.closers) {
		err = errors.Join(err, closer.Close())
	}
	return err
}
