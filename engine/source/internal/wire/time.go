package wire

import (
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"cce/engine/chat"
)

// Time is an instant written as epoch milliseconds or in ISO 8601. Anything
// else is unknown.
type Time chat.Time

var isoLayouts = []string{time.RFC3339Nano, "2006-01-02T15:04:05.999999999Z0700", "2006-01-02T15:04:05.999999999"}

// UnmarshalJSONFrom implements json.UnmarshalerFrom.
func (t *Time) UnmarshalJSONFrom(dec *jsontext.Decoder) error {
	var text Text
	if err := text.UnmarshalJSONFrom(dec); err != nil {
		return err
	}
	if ms, err := strconv.ParseFloat(string(text), 64); err == nil {
		*t = Time(chat.TimeOfMillis(ms))
		return nil
	}
	iso := strings.ToUpper(strings.Replace(strings.TrimSpace(string(text)), " ", "T", 1))
	for _, layout := range isoLayouts {
		if parsed, err := time.Parse(layout, iso); err == nil {
			*t = Time(chat.TimeOf(parsed))
			break
		}
	}
	return nil
}
