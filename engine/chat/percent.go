package chat

import (
	"encoding/hex"
	"fmt"
	"strings"
)

// These two do without net/url, whose import would hold a hook up until all libraries are initialised.

// unescape is url.PathUnescape, but takes a text with a stray percent sign literally, as VS Code does.
func unescape(text string) string {
	before, rest, found := strings.Cut(text, "%")
	if !found {
		return text
	}
	decoded := append(make([]byte, 0, len(text)), before...)
	for piece := range strings.SplitSeq(rest, "%") {
		var err error
		if decoded, err = hex.AppendDecode(decoded, []byte(piece[:min(2, len(piece))])); err != nil || len(piece) < 2 {
			return text
		}
		decoded = append(decoded, piece[2:]...)
	}
	return string(decoded)
}

// escapePath is a url.URL's EscapedPath.
func escapePath(path string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.~$&+,/:;=@"
	if path == "*" {
		return path
	}
	var escaped strings.Builder
	for _, b := range []byte(path) {
		if strings.IndexByte(plain, b) >= 0 {
			escaped.WriteByte(b)
		} else {
			fmt.Fprintf(&escaped, "%%%02X", b)
		}
	}
	return escaped.String()
}
