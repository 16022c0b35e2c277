package redact

import (
	"bytes"
	"encoding/base64"
	"sync"
	"unicode/utf8"
)

// Base64 spells each three bytes as a group of four characters.
const (
	groupBytes = 3
	groupSize  = 4
	// minWrapped is the length of the shortest line of Base64 that goes on in the next.
	minWrapped = 60
	// sampleSize is how many characters tell encoded text from an image or a word.
	sampleSize = 32
)

// toStandard gives each character of either alphabet as the standard one has it, and any other as 0.
var toStandard = sync.OnceValue(func() *[256]byte {
	table := &[256]byte{'+': '+', '-': '+', '/': '/', '_': '/'}
	for c := range byte(utf8.RuneSelf) {
		if isAlphanumeric(c) {
			table[c] = c
		}
	}
	return table
})

// findEncoded returns the edits that write anew each run of Base64 that has a value.
func (f *finder) findEncoded(text []byte, depth int) (edits []edit) {
	standard := toStandard()
	for start := 0; start < len(text); start++ {
		end := runEnd(text, start, standard)
		// A path or a word can run into the encoding, so it may start at any place in a group.
		for skip := 0; skip < groupSize && (end-start-skip)*groupBytes/groupSize >= f.shortest; skip++ {
			if changed, found := f.redactRun(text, start+skip, end, depth); found {
				edits = append(edits, changed)
				break
			}
		}
		start = end
	}
	return edits
}

// runEnd returns where the Base64 ends that starts at an offset, over as many lines as it fills.
func runEnd(text []byte, start int, standard *[256]byte) (end int) {
	for line := start; ; line = end + 1 {
		end = line
		for end < len(text) && standard[text[end]] != 0 {
			end++
		}
		if end-line < minWrapped || (end-line)%groupSize != 0 || end+1 >= len(text) || text[end] != '\n' || standard[text[end+1]] == 0 {
			return end
		}
	}
}

func (f *finder) redactRun(text []byte, start, end, depth int) (changed edit, found bool) {
	run := text[start:end]
	if len(run) > minWrapped && bytes.IndexByte(run, '\n') >= 0 {
		run = bytes.ReplaceAll(run, []byte("\n"), nil)
	}
	middle := len(run) / 2 / groupSize * groupSize
	var room [sampleSize]byte
	if !isText(decode(room[:0], run[middle:min(len(run), middle+sampleSize)])) {
		return edit{}, false
	}
	decoded := decode(f.rooms[depth][:0], run)
	f.rooms[depth] = decoded
	edits := f.find(decoded, depth+1)
	if len(edits) == 0 {
		return edit{}, false
	}
	encoding := base64.StdEncoding
	if bytes.ContainsAny(run, "-_") && !bytes.Contains(run, []byte("+")) {
		encoding = base64.URLEncoding
	}
	padded := len(text) - len(bytes.TrimLeft(text[end:], "="))
	if padded == end && len(run)%groupSize != 0 {
		encoding = encoding.WithPadding(base64.NoPadding)
	}
	// What comes before the value keeps its spelling, as it may be no Base64 at all.
	same := edits[0].start / groupBytes
	rest := encoding.EncodeToString(apply(decoded, edits)[same*groupBytes:])
	return edit{start, padded, string(run[:same*groupSize]) + rest}, true
}

// decode appends what a run in either alphabet stands for. A last character that makes no byte is left out.
func decode(to, run []byte) []byte {
	var piece [2 * sampleSize]byte
	for standard := toStandard(); len(run) > 0; {
		size := min(len(run), len(piece))
		for i, c := range run[:size] {
			piece[i] = standard[c]
		}
		to, _ = base64.RawStdEncoding.AppendDecode(to, piece[:size]) // it returns what came before an error
		run = run[size:]
	}
	return to
}

// isText reports whether bytes could be a part of some UTF-8 text, cut anywhere.
func isText(sample []byte) bool {
	for skipped := 1; skipped < utf8.UTFMax && len(sample) > 0 && !utf8.RuneStart(sample[0]); skipped++ {
		sample = sample[1:]
	}
	for utf8.FullRune(sample) {
		r, size := utf8.DecodeRune(sample)
		if r == utf8.RuneError && size == 1 {
			return false
		}
		sample = sample[size:]
	}
	return true
}
