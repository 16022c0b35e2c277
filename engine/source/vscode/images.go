package vscode

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"regexp"
	"strconv"

	"github.com/cespare/xxhash/v2"

	"cce/engine/textfile"
)

// imageSpelling is one way that VS Code has written a byte array as JSON.
type imageSpelling struct {
	// key is the first member's name; a quote inside a string would be escaped.
	key []byte
	// start matches what follows the key, up to the bytes.
	start  *regexp.Regexp
	decode func(body []byte) ([]byte, bool)
	// rarer, if set, is looked for first, as the key is a common one.
	rarer []byte
}

var imageSpellings = []imageSpelling{
	{[]byte(`"$base64"`), regexp.MustCompile(`^\s*:\s*"`), decodeBase64, nil},
	{[]byte(`"0"`), regexp.MustCompile(`^\s*:\s*\d+\s*,\s*"1"\s*:`), decodeByteObject, nil},
	{[]byte(`"type"`), regexp.MustCompile(`^\s*:\s*"Buffer"\s*,\s*"data"\s*:\s*\[`), decodeBuffer, []byte(`"Buffer"`)},
}

// startBytes is more than any spelling's start takes, however it is indented.
const startBytes = 200

// stripImages replaces each byte array in JSON text by {"$image": id}, so that
// screenshots cost no memory and no parsing. The id comes from the bytes.
func stripImages(text []byte, onImage func(id string, data []byte)) []byte {
	for _, spelling := range imageSpellings {
		if bytes.Contains(text, spelling.rarer) {
			text = spelling.strip(text, onImage)
		}
	}
	return text
}

func (s imageSpelling) strip(text []byte, onImage func(id string, data []byte)) []byte {
	var out [][]byte
	copied := 0
	for at := 0; ; {
		// Quotes are too frequent in JSON to search for quickly.
		found := bytes.Index(text[at:], s.key[1:])
		if found < 0 {
			break
		}
		key := at + found - 1
		at += found + len(s.key) - 1
		if key < 0 || text[key] != '"' || !bytes.HasSuffix(bytes.TrimRight(text[:key], " \t\r\n"), []byte("{")) ||
			!s.start.Match(text[at:min(len(text), at+startBytes)]) {
			continue
		}
		size := bytes.IndexByte(text[at:], '}')
		if size < 0 {
			break
		}
		textfile.Reclaim(size)
		data, ok := s.decode(text[key : at+size])
		at += size
		if !ok {
			continue
		}
		id := fmt.Sprintf("%016x", xxhash.Sum64(data))
		if onImage != nil {
			onImage(id, data)
		}
		out = append(out, text[copied:key], fmt.Appendf(nil, `"$image":"%s"`, id))
		copied = at
	}
	if out == nil {
		return text
	}
	textfile.Reclaim(len(text))
	return bytes.Join(append(out, text[copied:]), nil)
}

// decodeBase64 reads `"$base64":"…"`.
func decodeBase64(body []byte) ([]byte, bool) {
	pieces := bytes.Split(body, []byte(`"`))
	if len(pieces) != 5 {
		return nil, false
	}
	encoded := bytes.TrimRight(pieces[3], "=")
	if bytes.IndexByte(encoded, '\\') >= 0 {
		encoded = bytes.ReplaceAll(encoded, []byte(`\/`), []byte("/"))
	}
	data, err := base64.RawStdEncoding.AppendDecode(nil, encoded)
	return data, err == nil
}

// decodeByteObject reads `"0":137,"1":80`, with the keys in any order.
func decodeByteObject(body []byte) ([]byte, bool) {
	data := make([]byte, bytes.Count(body, []byte(","))+1)
	for member := range bytes.SplitSeq(body, []byte(",")) {
		key, value, _ := bytes.Cut(member, []byte(":"))
		index, err := strconv.Atoi(string(bytes.Trim(bytes.TrimSpace(key), `"`)))
		number, ok := parseByte(value)
		if err != nil || !ok || index < 0 || index >= len(data) {
			return nil, false
		}
		data[index] = number
	}
	return data, true
}

// decodeBuffer reads `"type":"Buffer","data":[137,80]`.
func decodeBuffer(body []byte) ([]byte, bool) {
	_, list, _ := bytes.Cut(body, []byte("["))
	var data []byte
	for item := range bytes.SplitSeq(bytes.TrimSuffix(bytes.TrimSpace(list), []byte("]")), []byte(",")) {
		number, ok := parseByte(item)
		if !ok {
			return nil, false
		}
		data = append(data, number)
	}
	return data, true
}

func parseByte(text []byte) (byte, bool) {
	number, err := strconv.ParseUint(string(bytes.TrimSpace(text)), 10, 8)
	return byte(number), err == nil
}
