// Package checksums keeps the list of what a journal's small files should hold. It is a
// log of text lines, each with a checksum of its own, in which the last word on a file counts.
package checksums

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"

	"cce/engine/textfile"
)

// File is the list's name in the journal.
const File = "checksums.txt"

// Entry is what the list says of one file.
type Entry struct {
	Is Sum
	// Pending means that a write of Next began and is not known to have ended.
	Pending bool
	Next    Sum
	// Lost lists the versions that were damaged when CCE wrote on top of them.
	Lost []Sum
}

// Expected reports whether the file has to be there.
func (e Entry) Expected() bool { return e.Is != Sum{} && (!e.Pending || e.Next != Sum{}) }

// Header repeats what journal.json says.
type Header struct {
	Format int
	ID     string
	// Epoch rises each time that the file is written anew.
	Epoch string
}

// List is a view of the file that follows it as other processes add to it.
type List struct {
	root textfile.Root

	mu      sync.Mutex
	header  Header
	entries map[string]Entry
	// first is the first line, which differs each time that the file is written anew.
	first []byte
	// end is the offset past the last whole line, and read the file as it was then.
	end   int64
	read  fs.FileInfo
	lines int
	// bad holds the numbers of the lines that are damaged.
	bad []int
	// version counts the changes seen.
	version int
}

// New returns the list of the journal in root. It is read when it is first needed.
func New(root textfile.Root) *List { return &List{root: root, entries: map[string]Entry{}} }

// view calls use with the list up to date.
func (l *List) view(use func()) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.refresh(); err != nil {
		return err
	}
	use()
	return nil
}

func (l *List) refresh() (err error) {
	info, err := l.root.Stat(File)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if l.read != nil {
			l.reset()
		}
		return nil
	case err != nil:
		return err
	case l.read != nil && os.SameFile(info, l.read) && info.Size() == l.read.Size() && info.ModTime().Equal(l.read.ModTime()):
		return nil
	}
	file, err := l.root.Open(File)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	first := make([]byte, len(l.first))
	if _, err := file.ReadAt(first, 0); err != nil || l.read == nil || info.Size() <= l.read.Size() || !bytes.Equal(first, l.first) {
		l.reset()
	}
	var added bytes.Buffer
	added.Grow(int(info.Size()-l.end) + bytes.MinRead)
	if _, err := added.ReadFrom(io.NewSectionReader(file, l.end, info.Size()-l.end)); err != nil {
		return err
	}
	l.take(added.Bytes())
	l.read = info
	return nil
}

func (l *List) reset() {
	l.header, l.entries, l.first, l.end, l.read, l.lines, l.bad = Header{}, map[string]Entry{}, nil, 0, nil, 0, nil
	l.version++
}

// take applies the whole lines of text. A torn last line was never committed.
func (l *List) take(text []byte) {
	whole := string(text[:bytes.LastIndexByte(text, '\n')+1])
	for text := range strings.Lines(whole) {
		if l.lines++; l.lines == 1 {
			l.first = []byte(text)
		}
		text = strings.TrimSpace(strings.TrimPrefix(text, "\ufeff"))
		if line, valid := parseLine(text); valid {
			l.apply(line)
		} else if text != "" {
			l.bad = append(l.bad, l.lines)
		}
	}
	l.end, l.version = l.end+int64(len(whole)), l.version+1
}

func (l *List) apply(line Line) {
	entry := l.entries[line.Name]
	switch line.Verb {
	case begins:
		l.header = Header{line.Sum.Size, line.Name, line.Sum.SHA256}
		return
	case Next:
		entry.Pending, entry.Next = true, line.Sum
	case Is:
		entry.Is, entry.Pending, entry.Next = line.Sum, false, Sum{}
	case Lost, Found:
		entry.Lost = slices.DeleteFunc(slices.Clone(entry.Lost), func(lost Sum) bool { return lost == line.Sum })
		if line.Verb == Lost {
			entry.Lost = append(entry.Lost, line.Sum)
		}
	}
	l.entries[line.Name] = entry
	if entry.Is == (Sum{}) && !entry.Pending && len(entry.Lost) == 0 {
		delete(l.entries, line.Name)
	}
}

// Entry returns what the list says of a file, and a number that changes when the list does.
func (l *List) Entry(name string) (entry Entry, version int, err error) {
	err = l.view(func() { entry, version = l.entries[name], l.version })
	return entry, version, err
}

// Below returns the entries whose names start with prefix.
func (l *List) Below(prefix string) (map[string]Entry, error) {
	return l.where(func(name string, _ Entry) bool { return strings.HasPrefix(name, prefix) })
}

// Children returns what follows a prefix in the names of the expected files, up to the next slash.
func (l *List) Children(prefix string) (map[string]bool, error) {
	found := map[string]bool{}
	return found, l.view(func() {
		for name, entry := range l.entries {
			if below, ok := strings.CutPrefix(name, prefix); ok && entry.Expected() {
				child, _, _ := strings.Cut(below, "/")
				found[child] = true
			}
		}
	})
}

// Pending returns the entries of the writes that have not ended.
func (l *List) Pending() (map[string]Entry, error) {
	return l.where(func(_ string, entry Entry) bool { return entry.Pending })
}

func (l *List) where(match func(string, Entry) bool) (map[string]Entry, error) {
	found := map[string]Entry{}
	return found, l.view(func() {
		for name, entry := range l.entries {
			if match(name, entry) {
				found[name] = entry
			}
		}
	})
}

// Reread reads the whole file again, and returns its header and the numbers of its damaged lines.
func (l *List) Reread() (header Header, bad []int, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.reset()
	err = l.refresh()
	return l.header, slices.Clone(l.bad), err
}

// spareLines is how many lines the file may have beyond twice those that count.
const spareLines = 1000

// WantsRewrite reports whether the file has no header, or is mostly lines that no longer count.
// Damaged lines are evidence, and stay until a repair.
func (l *List) WantsRewrite() (wanted bool, err error) {
	err = l.view(func() { wanted = len(l.bad) == 0 && (l.header == Header{} || l.lines > 2*len(l.entries)+spareLines) })
	return wanted, err
}

// Text returns a new file that says the same in the fewest lines, and then more.
func (l *List) Text(header Header, more ...Line) (text []byte, err error) {
	err = l.view(func() {
		count, _ := strconv.Atoi(l.header.Epoch[:min(len(l.header.Epoch), 8)]) // a list with no header counts from 0
		epoch := fmt.Sprintf("%08d-%s", count+1, strings.ToLower(rand.Text()[:8]))
		text = Line{begins, header.ID, Sum{header.Format, epoch}}.appendTo(nil)
		for _, name := range slices.Sorted(maps.Keys(l.entries)) {
			entry := l.entries[name]
			text = Line{Is, name, entry.Is}.appendTo(text)
			if entry.Pending {
				text = Line{Next, name, entry.Next}.appendTo(text)
			}
			for _, lost := range entry.Lost {
				text = Line{Lost, name, lost}.appendTo(text)
			}
		}
	})
	for _, line := range more {
		text = line.appendTo(text)
	}
	return text, err
}

// Add appends lines to the file, in place of a torn last one. The caller keeps other writers out.
func (l *List) Add(lines []Line, durably bool) (err error) {
	var text []byte
	for _, line := range lines {
		text = line.appendTo(text)
	}
	var end int64
	if err := l.view(func() { end = l.end }); err != nil || len(lines) == 0 {
		return err
	}
	file, err := l.root.OpenFile(File, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	if err = file.Truncate(end); err == nil {
		_, err = file.WriteAt(text, end)
	}
	if err == nil && durably {
		err = file.Sync()
	}
	return err
}
