package journal

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"cce/engine/journal/internal/checksums"
	"cce/engine/result"
	"cce/engine/textfile"
)

// fileReader reads the small files, and compares them with their checksums.
type fileReader struct {
	journal *Journal
	root    textfile.Root
	sums    *checksums.List
	disk    *folder
	windows *Windows
}

// A covered file is one of the small files that CCE alone writes. It has its checksum in
// checksums.txt, and a spare copy in the cache that is read in its place while it is damaged.
// Generations and a window's exports have their checksums in covered files.
type fileKind struct {
	pattern string
	// lines means that the file is JSON lines, and is appended to.
	lines bool
	// shared means that ck3raven writes such files too.
	shared bool
}

var coveredKinds = []fileKind{
	{pattern: archiveDir + "/*/" + seenFile, lines: true},
	{pattern: archiveDir + "/*/rescued*.json"},
	{pattern: marksDir + "/*.jsonl", lines: true},
	{pattern: chatsDir + "/*/session_*.jsonl", lines: true, shared: true},
	{pattern: knowledgeDir + "/*.json"},
	{pattern: "*/windows/*/" + manifestFile},
	{pattern: "*/windows/*/" + openFile},
	{pattern: "*/windows/*/" + baselineFile},
	{pattern: tagsPattern, lines: true, shared: true},
	{pattern: headerFile},
	{pattern: excludedFile},
	{pattern: acceptedFile},
}

const (
	tagsPattern = "*/index/tags.jsonl"
	// briefingsFile is made anew at each sync, and a hook reads it with no time to spare.
	briefingsFile = knowledgeDir + "/briefings.json"
	sparesDir     = cacheDir + "/spares"
)

func matches(pattern, name string) bool {
	matched, _ := path.Match(pattern, name) // the patterns are constant and valid
	return matched
}

func kindOf(name string) (kind fileKind, covered bool) {
	at := slices.IndexFunc(coveredKinds, func(kind fileKind) bool { return matches(kind.pattern, name) })
	if at < 0 || name == briefingsFile {
		return fileKind{lines: name == queueFile}, false
	}
	return coveredKinds[at], true
}

func spareOf(name string) string { return fmt.Sprintf("%s/%016x", sparesDir, xxhash.Sum64String(name)) }

// condition is how a file stands to its checksum.
type condition int

const (
	sound condition = iota
	// unlisted means that the file seems whole, and newer than the list.
	unlisted
	// spared means that it is damaged, and its spare copy is sound.
	spared
	damaged
)

// storedFile is a file as it was found.
type storedFile struct {
	name      string
	entry     checksums.Entry
	condition condition
	exists    bool
	// raw is what is on disk. Content is what to go by: raw, but for a spare copy, an editor's changes of form or a torn last line.
	raw, content []byte
}

// intact reports whether the content is all that was ever written.
func (f storedFile) intact() bool { return f.condition != damaged && len(f.entry.Lost) == 0 }

// text returns the content as UTF-8.
func (f storedFile) text() ([]byte, error) { return decode(f.content) }

func decode(raw []byte) ([]byte, error) {
	if len(raw) == 0 || raw[0] < 0x80 {
		return raw, nil
	}
	return io.ReadAll(textfile.Decode(bytes.NewReader(raw)))
}

// load reads a file and compares it with its checksum. It needs no lock.
func (s *fileReader) load(name string) (file storedFile, err error) {
	kind, covered := kindOf(name)
	// A writer may come between the reading of the list and that of the file.
	for last, tries := -1, 0; tries < 10; tries++ {
		var entry checksums.Entry
		var version int
		if covered {
			if entry, version, err = s.sums.Entry(name); err != nil || version == last {
				return file, err
			}
		}
		raw, err := s.readFile(name)
		file, last = storedFile{name: name, entry: entry, exists: err == nil, raw: raw, content: raw}, version
		if kind.lines {
			file.content = withoutTornLine(raw)
		}
		if covered {
			file.condition, file.content = s.judge(file, kind)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) && file.condition != spared {
			return file, err
		}
		if file.condition == sound {
			break
		}
	}
	return file, nil
}

func (s *fileReader) readFile(name string) ([]byte, error) { return s.root.ReadFile(name) }

func (s *fileReader) judge(file storedFile, kind fileKind) (condition, []byte) {
	entry := file.entry
	expected := func(content []byte) bool {
		return entry.Is.Matches(content) || (entry.Pending && entry.Next.Matches(content))
	}
	if expected(file.content) {
		return sound, file.content
	}
	if kind.lines && entry.Is.Starts(file.content) {
		if entry.Pending || kind.shared {
			return sound, file.content
		}
		if entry.Is.Size == 0 || len(bytes.TrimSpace(file.content[entry.Is.Size:])) > 0 {
			return unlisted, file.content
		}
	}
	if plain := withoutEditorsChanges(file.raw); expected(plain) {
		return sound, plain
	} else if plain = bytes.TrimSuffix(plain, []byte("\n")); expected(plain) {
		return sound, plain
	}
	if entry.Is.Size == 0 {
		return unlisted, file.content
	}
	// A spare copy that cannot be read is as good as none.
	spare, _ := s.readFile(spareOf(file.name))
	switch {
	case len(spare) > 0 && expected(spare):
		return spared, spare
	case bytes.HasPrefix(spare, []byte("{")) && bytes.Equal(spare, file.content) && (!kind.lines || len(spare) > entry.Is.Size):
		return unlisted, file.content
	}
	return damaged, file.content
}

// withoutTornLine leaves out a last line that was never committed. One that only lacks its line feed stays.
func withoutTornLine(raw []byte) []byte {
	start := bytes.LastIndexByte(raw, '\n') + 1
	last, err := decode(raw[start:])
	if len(last) == 0 || (len(raw) > 1 && raw[0] >= 0xfe) || (err == nil && isJSON(last)) {
		return raw
	}
	return raw[:start]
}

// withoutEditorsChanges undoes a byte order mark, other line ends and blank lines.
func withoutEditorsChanges(raw []byte) (plain []byte) {
	text, _ := decode(raw) // what cannot be decoded matches no checksum
	for line := range bytes.Lines(text) {
		if line = bytes.TrimRight(line, " \t\r\n"); len(line) > 0 {
			plain = append(append(plain, line...), '\n')
		}
	}
	return plain
}

// readText returns what a file should hold, as far as that is known.
func (s *fileReader) readText(name string) ([]byte, error) {
	file, err := s.load(name)
	if err == nil && !file.exists && file.condition != spared {
		err = &fs.PathError{Op: "open", Path: s.journal.Path(name), Err: fs.ErrNotExist}
	}
	if err != nil {
		return nil, err
	}
	return file.text()
}

// names lists a folder in order, with what the checksums say that it should hold.
func (s *fileReader) names(dir string) ([]string, error) {
	prefix := strings.TrimPrefix(dir+"/", "./")
	entries, listErr := s.disk.list(dir)
	names, err := s.sums.Children(prefix)
	for _, entry := range entries {
		names[entry.Name()] = true
	}
	return slices.Sorted(maps.Keys(names)), errors.Join(listErr, err)
}

// expects reports whether the checksums say that a file should be there.
func (s *fileReader) expects(name string) bool {
	entry, _, err := s.sums.Entry(name)
	return err == nil && entry.Expected()
}

// coveredFiles lists the covered files that are there or should be, in order.
func (s *fileReader) coveredFiles() ([]string, error) {
	listed, err := s.sums.Below("")
	names := slices.Collect(maps.Keys(listed))
	for _, kind := range coveredKinds {
		found, globErr := fs.Glob(s.root.FS(), kind.pattern)
		err = errors.Join(err, globErr)
		for _, name := range found {
			if _, covered := kindOf(name); covered && !s.windows.inForeignWindow(name) {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == checksums.File }), err
}

func (s *fileReader) readJSON(name string, into any) error {
	text, err := s.readText(name)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, into, encoding); err != nil {
		return fmt.Errorf("%s: %w", s.journal.Path(name), err)
	}
	return nil
}

func (s *fileReader) damageOf(name string, err error) []result.Problem {
	if errors.Is(err, fs.ErrNotExist) {
		err = errors.New("the file is missing")
	}
	if err == nil {
		return nil
	}
	return []result.Problem{{Path: s.journal.Path(name), Message: strings.TrimPrefix(err.Error(), s.journal.Path(name)+": ")}}
}

// lossOf says what a file lacks that no spare copy makes up for.
func (s *fileReader) lossOf(file storedFile) []result.Problem {
	switch {
	case file.condition == damaged:
		return s.damageOf(file.name, file.fault())
	case len(file.entry.Lost) > 0:
		return s.damageOf(file.name, errors.New("it has been damaged, and may lack some of what it held"))
	}
	return nil
}

// badLines decodes a covered file, as one of format 1 may have been damaged before it had a checksum.
func (s *fileReader) badLines(file storedFile) (lines int, damage []result.Problem) {
	var err error
	if kind, _ := kindOf(file.name); kind.lines {
		err = scanLines(s.journal, file, func(map[string]jsontext.Value) { lines++ },
			func(found result.Problem) { damage = append(damage, found) })
	} else if text, _ := file.text(); len(file.content) > 0 && !isJSON(text) {
		err = errors.New("it is not valid JSON")
	}
	return lines, append(damage, s.damageOf(file.name, err)...)
}
