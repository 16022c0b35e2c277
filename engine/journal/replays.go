package journal

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
)

// replaysDir holds how far large logs have been replayed, so that another process can go on from there.
const replaysDir = cacheDir + "/replays"

// maxReplays is how many are kept: those of the logs that changed last.
const maxReplays = 32

func replayOf(folder, file string) string {
	return path.Join(replaysDir, Sum([]byte(path.Join(folder, file)))[:32]+".zst")
}

// SaveReplay replaces the replay of a generation with what write gives. It is not durable, but a damaged one fails to be read.
func (s *Cache) SaveReplay(folder, generation string, write func(io.Writer) error) error {
	temp, file, err := s.disk.createScratch()
	if err != nil {
		return err
	}
	encoder := takeEncoder()
	encoder.Reset(file)
	err = errors.Join(write(encoder), encoder.Close(), file.Close(), s.root.MkdirAll(replaysDir, folderMode))
	releaseEncoder(encoder)
	if err == nil {
		err = s.disk.rename(temp, replayOf(folder, generation))
	}
	if err != nil {
		return errors.Join(err, s.disk.remove(temp))
	}
	return s.trimReplays()
}

func (s *Cache) trimReplays() error {
	entries, err := s.disk.list(replaysDir)
	if len(entries) <= maxReplays {
		return err
	}
	written := map[string]int64{}
	for _, entry := range entries {
		if info, statErr := entry.Info(); statErr == nil {
			written[entry.Name()] = info.ModTime().UnixNano()
		}
	}
	slices.SortFunc(entries, func(a, b fs.DirEntry) int { return cmp.Compare(written[b.Name()], written[a.Name()]) })
	for _, entry := range entries[maxReplays:] {
		err = errors.Join(err, s.disk.remove(path.Join(replaysDir, entry.Name())))
	}
	return err
}

// HasReplay reports whether a generation has one.
func (s *Cache) HasReplay(folder, generation string) bool {
	return s.disk.stamp(replayOf(folder, generation)) != ""
}

// ReadReplay passes the replay of a generation to use. What use made of it counts only if there is no error.
func (s *Cache) ReadReplay(folder, generation string, use func(io.Reader) error) error {
	file, err := s.root.Open(replayOf(folder, generation))
	if err != nil {
		return err
	}
	return errors.Join(decompress(file, func(text io.Reader) error {
		if err := use(text); err != nil {
			return err
		}
		// The checksum is at the end.
		_, err := io.Copy(io.Discard, text)
		return err
	}), file.Close())
}

// ClearReplays removes every replay.
func (s *Cache) ClearReplays() error { return s.root.RemoveAll(replaysDir) }
