package wire

import (
	"encoding/base64"
	"fmt"
	"io"
	"strings"

	"github.com/cespare/xxhash/v2"

	"cce/engine/textfile"
)

// Image returns an id that comes from the bytes of an image in Base64 or a data URL, or "" for any other text.
func (o Options) Image(encoded string) string {
	// A data URL has the bytes after its comma.
	encoded = encoded[strings.IndexByte(encoded, ',')+1:]
	encoded = strings.TrimRight(encoded, "=\r\n")
	if o.OnImage == nil && len(encoded) >= textfile.Huge {
		hash := xxhash.New()
		if _, err := io.Copy(hash, base64.NewDecoder(base64.RawStdEncoding, strings.NewReader(encoded))); err != nil {
			return ""
		}
		return fmt.Sprintf("%016x", hash.Sum64())
	}
	data, err := base64.RawStdEncoding.DecodeString(encoded)
	if err != nil || len(data) == 0 {
		return ""
	}
	id := fmt.Sprintf("%016x", xxhash.Sum64(data))
	if o.OnImage != nil {
		o.OnImage(id, data)
	}
	return id
}
