package journal

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"

	"github.com/cespare/xxhash/v2"

	"cce/engine/chat"
)

// Broken returns the generations of a folder that have damaged frames, or that leave out what those have. They
// come newest first, as mending one may mend those before it. It needs no lock.
func (s *Frames) Broken(folder string) ([]Generation, error) {
	archive, err := s.archives.Get(folder)
	slices.Reverse(archive.Generations)
	return slices.DeleteFunc(archive.Generations, func(g Generation) bool { return s.Inspect(folder, g).Fault == nil }), err
}

// Restore mends a broken generation from the other journal, if that has its frames or the same text.
func (r *Repair) Restore(folder string, generation Generation, now chat.Time) error {
	if r.Other == nil {
		return nil
	}
	j, name := r.Journal, path.Join(ArchivePath(folder), generation.File)
	ours, err := j.Archives.Get(folder)
	found := j.Frames.Inspect(folder, generation)
	if err != nil || found.Fault == nil || !ours.stillHas(generation) {
		return err
	}
	theirs, _ := r.Other.Archives.Get(folder) // the import of it reports what cannot be read
	data, err := j.reader.readFile(name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	mended := append(slices.Clone(data), make([]byte, max(0, int(generation.Last().End)-len(data)))...)
	bad := found.bad
	left := slices.DeleteFunc(slices.Clone(bad), func(at int) bool {
		frame := r.Other.Frames.storedFrame(theirs, generation.Frames[at].SHA256)
		return copy(mended[generation.startOf(at):], frame) > 0
	})
	if len(left) > 0 || (generation.IsThin() && j.Frames.checkHolders(folder, generation) != nil) {
		if same, found := r.Other.Frames.sameText(theirs, generation); found {
			r.note(name, "stored anew from "+r.Other.Path())
			if err := j.Frames.keepGeneration(folder, generation); err != nil {
				return err
			}
			return j.Frames.replaceGeneration(folder, generation, same, now)
		}
	}
	if len(left) == len(bad) {
		return nil
	}
	// A file that was cut stays so, as the start of its last frame can still be read.
	for _, at := range slices.Backward(left) {
		if generation.Frames[at].End == int64(len(mended)) {
			mended = mended[:max(generation.startOf(at), min(int64(len(data)), generation.Frames[at].End))]
		}
	}
	r.note(name, fmt.Sprintf("%d of its %d damaged frames restored from %s", len(bad)-len(left), len(bad), r.Other.Path()))
	if err = j.Checksums.keep(name, data); err == nil {
		err = j.disk.replace(name, mended)
	}
	return errors.Join(err, j.disk.syncFoldersOf([]string{name}))
}

// storedFrame returns the bytes of the sound frame that has a hash, or nil.
func (s *Frames) storedFrame(archive Archive, sum string) (stored []byte) {
	for _, generation := range archive.Generations {
		if at := slices.IndexFunc(generation.Frames, func(frame Record) bool { return frame.SHA256 == sum }); at >= 0 {
			err := s.readFile(archive.Folder, generation.slice(at, at+1), func(frame io.Reader) (err error) {
				stored, err = io.ReadAll(frame)
				return err
			})
			if err == nil && Sum(stored) == sum {
				return stored
			}
		}
	}
	return nil
}

// sameText looks in an archive for a generation that starts with all that wanted had, and packs that much.
func (s *Frames) sameText(archive Archive, wanted Generation) (same packed, found bool) {
	last := wanted.Last()
	last.Thin = nil
	for _, generation := range archive.Generations {
		// Hashes are from before anything private was removed, so then only the records can be compared.
		at := slices.IndexFunc(generation.Frames, func(frame Record) bool { return frame.Hash == last.Hash && last.Hash != "" })
		hash := xxhash.New()
		same = packed{}
		err := same.add(last, func(to io.Writer) error {
			if at >= 0 {
				return s.Read(archive.Folder, generation.slice(0, at+1), func(text io.Reader) error {
					_, err := io.Copy(to, text)
					return err
				})
			}
			return s.Read(archive.Folder, generation, func(text io.Reader) error {
				_, err := io.CopyN(io.MultiWriter(to, hash), text, last.To)
				return err
			})
		})
		if err == nil && (at >= 0 || fmt.Sprintf("%016x", hash.Sum64()) == last.Hash) {
			return same, true
		}
	}
	return packed{}, false
}

func (s *Frames) keepGeneration(folder string, generation Generation) error {
	name := path.Join(ArchivePath(folder), generation.File)
	data, err := s.reader.readFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return s.writer.keep(name, data)
}
