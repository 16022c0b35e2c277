package remote

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"

	"cce/engine/chat"
	"cce/engine/remote/pack"
	"cce/engine/textfile"
)

// knownPack is what this machine knows of one pack.
type knownPack struct {
	Name string `json:"name"`
	Size int64  `json:"size"`
	// Stamp is the store's. It is empty until a listing has shown a pack that this machine sent.
	Stamp string `json:"stamp,omitempty"`
	// Contents is the pack's outline. It is zero if the pack has never been read.
	Contents pack.Contents `json:"contents,omitzero"`
	// Read is when this machine first read it.
	Read chat.Time `json:"read,omitzero"`
	// Fault says why it cannot be read, and Gone that it is no longer listed.
	Fault string `json:"fault,omitempty"`
	Gone  bool   `json:"gone,omitzero"`
	// Copy names the pack into which this machine has copied the rest of it, so that a store which refuses to delete does not fill up.
	Copy string `json:"copy,omitempty"`
	// Checked is the version of the redactions that its items' bodies are known to be free of.
	Checked string `json:"checked,omitempty"`
	// Swept is its sweep.state when its frames were last searched for what was redacted.
	Swept string `json:"swept,omitempty"`
}

func (p *knownPack) sound() bool { return !p.Gone && p.Fault == "" }

// ledger is what is known of the remote's packs, so that each is read once. It is cache: without it they are read again.
// Its file is a log, in which the last line about a pack counts.
type ledger struct {
	path  string
	packs map[string]*knownPack
	// unsaved holds the names of the packs that have changed, and lines counts those of the file.
	unsaved map[string]bool
	lines   int
	// stamp is that of the file as this process last read or wrote it.
	stamp string
}

func (s *Service) cachePath(name string) string {
	return filepath.Join(s.Journal.Cache.Path(), "remote", name)
}

// loadLedger returns known if the file is as that left it.
func loadLedger(path string, known *ledger) (*ledger, error) {
	l := &ledger{path: path, packs: map[string]*knownPack{}, unsaved: map[string]bool{}, stamp: textfile.Stamp(path)}
	if known != nil && known.path == path && known.stamp == l.stamp && len(known.unsaved) == 0 {
		return known, nil
	}
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for line := range bytes.Lines(text) {
		var p knownPack
		l.lines++
		if json.Unmarshal(line, &p, pack.Encoding) == nil && pack.IsName(p.Name) {
			l.packs[p.Name] = &p
		}
	}
	return l, nil
}

func (l *ledger) put(p *knownPack) { l.packs[p.Name], l.unsaved[p.Name] = p, true }

func (l *ledger) sorted() []*knownPack {
	packs := make([]*knownPack, 0, len(l.packs))
	for _, name := range slices.Sorted(maps.Keys(l.packs)) {
		packs = append(packs, l.packs[name])
	}
	return packs
}

// top returns the highest number of a pack that has been read.
func (l *ledger) top() (number int) {
	for name, p := range l.packs {
		if p.Contents.Format > 0 {
			number = max(number, pack.NumberOf(name))
		}
	}
	return number
}

// replaced returns the names of the packs that a sound one has made needless.
func (l *ledger) replaced() map[string]bool {
	names := map[string]bool{}
	for _, p := range l.packs {
		for _, name := range p.Contents.Replaces {
			names[name] = names[name] || p.sound()
		}
	}
	return names
}

// missingFault is that of a pack which should be there.
const missingFault = "it is missing, or has not arrived yet"

// lacking says what is wrong with each pack that is needed and cannot be read.
func (l *ledger) lacking() map[string]string {
	faults, replaced := map[string]string{}, l.replaced()
	for name, p := range l.packs {
		switch {
		case p.Gone && p.Contents.Format > 0:
			faults[name] = missingFault
		case p.Gone:
		case p.Fault != "":
			faults[name] = p.Fault
		default:
			for earlier := range p.Contents.After {
				if known := l.packs[earlier]; known == nil || known.Gone {
					faults[earlier] = missingFault
				}
			}
		}
	}
	maps.DeleteFunc(faults, func(name, _ string) bool { return replaced[name] })
	return faults
}

// save appends the changes. It writes the file anew, without the packs that are of no more concern, once one has gone or it has doubled.
func (l *ledger) save() error {
	if len(l.unsaved) == 0 {
		return nil
	}
	count, replaced := len(l.packs), l.replaced()
	maps.DeleteFunc(l.packs, func(name string, p *knownPack) bool { return p.Gone && (replaced[name] || p.Contents.Format == 0) })
	anew := len(l.packs) < count || l.lines > 2*count+100 || textfile.Stamp(l.path) == ""
	if anew {
		l.lines = 0
	}
	// A line that a kill tore must not take the next with it.
	lines := bytes.NewBufferString("\n")
	for _, p := range l.sorted() {
		if anew || l.unsaved[p.Name] {
			if err := json.MarshalWrite(lines, p, pack.Encoding); err != nil {
				return err
			}
			lines.WriteByte('\n')
			l.lines++
		}
	}
	err := l.write(lines.Bytes(), anew)
	if err == nil {
		l.unsaved, l.stamp = map[string]bool{}, textfile.Stamp(l.path)
	}
	return err
}

func (l *ledger) write(lines []byte, anew bool) error {
	if anew {
		return textfile.Replace(l.path, lines, 0o600)
	}
	file, err := os.OpenFile(l.path, os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	_, err = file.Write(lines)
	return errors.Join(err, file.Close())
}
