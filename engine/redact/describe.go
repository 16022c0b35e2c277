package redact

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"cce/engine/chat"
)

// Sizes of values, in bytes.
const (
	// MinSize is that of the shortest value that can be redacted, and of what a probe looks at.
	MinSize = 4
	// minUnique is the size from which a value is not likely to be a part of some other word.
	minUnique = 12
	// minLong is the size from which a value can spare a longer probe, and minCut a hash of its start.
	minLong = 20
	minCut  = 28
)

// Plain returns a value with its escapes undone, which is the same for all its spellings.
func Plain(value string) string {
	text := []byte(value)
	for range maxLayers {
		text, _ = unescape(nil, text, anyEscape)
	}
	return string(text)
}

// Describe returns what recognises a value, under a new salt. The value is Plain, and has at least MinSize bytes.
func Describe(value string) chat.Redaction {
	d := chat.Redaction{Salt: strings.ToLower(rand.Text()), Labelled: IsOrdinary(value)}
	d.Pieces = append(d.Pieces, pieceOf(d.Salt, value))
	switch {
	case d.Labelled:
	case strings.Contains(value, "\n"):
		// A tool shows a key with the numbers of its lines, and an edit writes it a line at a time.
		for line := range strings.Lines(value) {
			if line = strings.TrimSpace(line); len(line) >= minUnique && !strings.Contains(line, " ") && !IsOrdinary(line) {
				d.Pieces = append(d.Pieces, pieceOf(d.Salt, line))
			}
		}
	case strings.Contains(value, " "):
		d.Pieces = append(d.Pieces, pieceOf(d.Salt, strings.ReplaceAll(value, " ", "+")))
	case len(value) >= minCut:
		// A shorter start could be guessed, or be that of another token from the same vendor.
		start := pieceOf(d.Salt, value[:len(value)*3/4])
		start.Start = true
		d.Pieces = append(d.Pieces, start)
	}
	return d
}

var ordinary = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:.{0,5}|[A-Za-z]{0,7}|[\d.:-]{0,15}|[A-Z]{0,14}|[A-Za-z][a-z]{0,13}|` +
		`[a-z]{1,12}(?:[A-Z]|[ _.-][a-z])[a-z]{1,12})$`)
})

// IsOrdinary reports whether a value is a word, two words or a number that texts may have for other reasons.
func IsOrdinary(value string) bool { return ordinary().MatchString(value) }

// Is reports whether a redaction is that of a value, which is Plain.
func Is(d chat.Redaction, value string) bool {
	return len(d.Pieces) > 0 && d.Pieces[0].Size == len(value) && d.Pieces[0].Hash == hashOf(d.Salt, []byte(value))
}

func pieceOf(salt, text string) chat.Piece {
	// Four different bytes from the middle are rare elsewhere, unlike a vendor's prefix or a key's dashes.
	at := (len(text) - MinSize) / 2
	for at > 0 && hasRepeat(text[at:at+MinSize]) {
		at--
	}
	// Each bit of a probe halves the work of guessing the value, so a short one gives fewer.
	probe := fmt.Sprintf("%04x", probeAt([]byte(text), at))
	if len(text) < minLong {
		probe = probe[:3]
	}
	return chat.Piece{Size: len(text), Hash: hashOf(salt, []byte(text)), Probe: probe, At: at}
}

func hasRepeat(text string) bool {
	for i := range len(text) {
		if strings.IndexByte(text[:i], text[i]) >= 0 {
			return true
		}
	}
	return false
}

func probeAt(text []byte, at int) uint16 {
	return uint16(binary.LittleEndian.Uint32(text[at:]) * 2654435761 >> 16)
}

func hashOf(salt string, text []byte) string {
	var room [256]byte
	sum := sha256.Sum256(append(append(room[:0], salt...), text...))
	return hex.EncodeToString(sum[:16])
}
