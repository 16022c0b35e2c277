package checksums

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash/crc32"
	"strconv"
	"strings"
)

// Sum identifies a file's content. The zero Sum stands for no file, or an empty one.
type Sum struct {
	Size   int
	SHA256 string
}

// Unknown stands for the content of a file that was damaged before it had a checksum. Nothing matches it.
var Unknown = Sum{1, "unknown"}

// Of returns the sum of content.
func Of(content []byte) Sum {
	if len(content) == 0 {
		return Sum{}
	}
	digest := sha256.Sum256(content)
	return Sum{len(content), hex.EncodeToString(digest[:])}
}

// Matches reports whether content has this sum.
func (s Sum) Matches(content []byte) bool { return len(content) == s.Size && s.Starts(content) }

// Starts reports whether content begins with what has this sum.
func (s Sum) Starts(content []byte) bool { return len(content) >= s.Size && Of(content[:s.Size]) == s }

// Verb is what a line says of a file.
type Verb string

// The verbs of the list.
const (
	// Next goes before a write: until the Is that follows it, the file may hold the old or the new.
	Next Verb = "next"
	Is   Verb = "is"
	// Lost says that CCE had to write on top of damage, and what the file should have held. Found takes that back.
	Lost  Verb = "lost"
	Found Verb = "found"

	// begins is the verb of the first line, whose fields are the format, the epoch and the journal's id.
	begins Verb = "journal"
)

// Line is one statement about a file.
type Line struct {
	Verb Verb
	Name string
	Sum  Sum
}

// appendTo ends the line with its own CRC-32.
func (l Line) appendTo(text []byte) []byte {
	digest := l.Sum.SHA256
	if digest == "" {
		digest = "-"
	}
	line := fmt.Appendf(nil, "%s %d %s %q", l.Verb, l.Sum.Size, digest, l.Name)
	return fmt.Appendf(text, "%s %08x\n", line, crc32.ChecksumIEEE(line))
}

func parseLine(text string) (line Line, valid bool) {
	end := strings.LastIndexByte(text, ' ')
	crc, err := strconv.ParseUint(text[end+1:], 16, 32)
	if end < 0 || err != nil || uint32(crc) != crc32.ChecksumIEEE([]byte(text[:end])) {
		return line, false
	}
	fields := strings.SplitN(text[:end], " ", 4)
	if len(fields) < 4 {
		return line, false
	}
	size, sizeErr := strconv.Atoi(fields[1])
	name, nameErr := strconv.Unquote(fields[3])
	return Line{Verb(fields[0]), name, Sum{size, strings.TrimPrefix(fields[2], "-")}}, sizeErr == nil && nameErr == nil && size >= 0
}
