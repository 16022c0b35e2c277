package private

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"strings"
	"sync"
	"unicode/utf8"
)

// Wherever an opening tag starts, Base64 has 11 characters in a row that depend on
// it alone. So one in 8 groups of four characters is enough to look at.
const (
	groupSize = 4
	groupStep = 8
	// minRun is the length of an encoded tag.
	minRun = 12
)

// tagGroups holds the groups of four characters that an encoded opening tag can have.
type tagGroups struct {
	exact map[uint32]bool
	// likely is a filter in front of exact, small enough for the processor's nearest cache.
	likely [1 << 11]uint64
}

// placeOf returns the word of the filter that a group falls in, and its two bits there.
func placeOf(group uint32) (word uint32, bits uint64) {
	hash := group * 2654435761
	return hash >> 21, 1<<(hash>>15&63) | 1<<(hash>>9&63)
}

var encodedTags = sync.OnceValue(func() *tagGroups {
	groups := &tagGroups{exact: map[uint32]bool{}}
	for capitals := range 1 << len("private") {
		name := []byte("private")
		for i := range name {
			if capitals>>i&1 == 1 {
				name[i] -= 'a' - 'A'
			}
		}
		groups.add("<" + string(name) + ">")
		groups.add("u003c" + string(name))
		groups.add("u003C" + string(name))
	}
	return groups
})

func (g *tagGroups) add(tag string) {
	for _, encoding := range []*base64.Encoding{base64.RawStdEncoding, base64.RawURLEncoding} {
		for shift := range 3 {
			encoded := encoding.AppendEncode(nil, append(make([]byte, shift), tag...))
			own := encoded[(shift*8+5)/6 : (shift+len(tag))*8/6]
			for at := 0; at+groupSize <= len(own); at++ {
				group := binary.LittleEndian.Uint32(own[at:])
				word, bits := placeOf(group)
				g.exact[group], g.likely[word] = true, g.likely[word]|bits
			}
		}
	}
}

// mayHoldEncodedTag reports whether text has an opening tag in Base64.
func mayHoldEncodedTag(text []byte) bool {
	if len(text) < minRun {
		return false
	}
	groups := encodedTags()
	for at := 0; at+groupSize <= len(text); at += groupStep {
		group := binary.LittleEndian.Uint32(text[at:])
		if word, bits := placeOf(group); groups.likely[word]&bits == bits && groups.exact[group] && tagAround(text, at) {
			return true
		}
	}
	return false
}

func tagAround(text []byte, at int) bool {
	const reach = 24
	start, end := at, at
	for start > max(0, at-reach) && isEncoded(text[start-1]) {
		start--
	}
	for end < min(len(text), at+reach) && isEncoded(text[end]) {
		end++
	}
	for skip := range min(groupSize, end-start) {
		if mayHoldTag(decode(text[start+skip : end])) {
			return true
		}
	}
	return false
}

func isEncoded(c byte) bool { return isAlphanumeric(c) || c == '+' || c == '/' || c == '-' || c == '_' }

var toStandard = strings.NewReplacer("-", "+", "_", "/")

// decode reads either alphabet. A last character that makes no byte is left out.
func decode(run []byte) []byte {
	if bytes.IndexByte(run, '-') >= 0 || bytes.IndexByte(run, '_') >= 0 {
		run = []byte(toStandard.Replace(string(run)))
	}
	decoded, _ := base64.RawStdEncoding.AppendDecode(nil, run) // it returns what came before an error
	return decoded
}

// redactEncoded redacts the runs of Base64 in a string's content.
func (r *Redactor) redactEncoded(content []byte, where place) []byte {
	tagged := mayHoldEncodedTag(content)
	if !tagged && len(r.secrets) == 0 {
		return content
	}
	var out []byte
	copied := 0
	for start := 0; start < len(content); start++ {
		if content[start] == '\\' {
			start++
			continue
		}
		end := start + runSize(content[start:])
		padded := len(content) - len(bytes.TrimLeft(content[end:], "="))
		if end-start >= minRun {
			if clean, changed := r.redactRun(content[start:end], padded > end, where, tagged); changed {
				out, copied = append(append(out, content[copied:start]...), clean...), padded
			}
		}
		start = max(start, end-1)
	}
	if copied == 0 {
		return content
	}
	return append(out, content[copied:]...)
}

func runSize(text []byte) (size int) {
	for size < len(text) && (isEncoded(text[size]) || bytes.HasPrefix(text[size:], []byte(`\/`))) {
		size++
	}
	return size
}

// redactRun tries each place at which the encoding may start, as a path or a word can run into it.
func (r *Redactor) redactRun(run []byte, padded bool, where place, tagged bool) ([]byte, bool) {
	if bytes.IndexByte(run, '\\') >= 0 {
		run = bytes.ReplaceAll(run, []byte(`\/`), []byte("/"))
	}
	for skip := range groupSize {
		decoded := decode(run[skip:])
		if !mayHoldTag(decoded) && (skip > 0 || !utf8.Valid(decoded)) {
			if !tagged {
				break
			}
			continue
		}
		clean := r.redactDecoded(decoded, where)
		if bytes.Equal(clean, decoded) {
			continue
		}
		encoding := base64.StdEncoding
		if bytes.ContainsAny(run, "-_") && !bytes.Contains(run, []byte("+")) {
			encoding = base64.URLEncoding
		}
		if !padded && (len(run)-skip)%groupSize != 0 {
			encoding = encoding.WithPadding(base64.NoPadding)
		}
		same := 0
		for same+3 <= min(len(clean), len(decoded)) && bytes.Equal(clean[same:same+3], decoded[same:same+3]) {
			same += 3
		}
		return encoding.AppendEncode(bytes.Clone(run[:skip+same/3*groupSize]), clean[same:]), true
	}
	return run, false
}

// redactDecoded cannot tell what is a prompt, so an unclosed tag hides the rest of anything but a tool's output.
func (r *Redactor) redactDecoded(decoded []byte, where place) []byte {
	clean, _ := r.spellingAt(where).remove(decoded, !r.ClosedOnly && where != output)
	return []byte(r.secrets.remove(string(clean), false))
}
