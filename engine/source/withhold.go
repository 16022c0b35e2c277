package source

import (
	"io"

	"cce/engine/chat"
	"cce/engine/source/events"
)

// Withhold returns a function that copies a transcript, part by part, without some turns of its reading. It changes no other file.
func Withhold(reading chat.Reading, turnIDs []string) func(to io.Writer, from io.Reader) (changed bool, err error) {
	if reading.Format != chat.FormatTranscript {
		return func(io.Writer, io.Reader) (bool, error) { return false, nil }
	}
	return events.Withhold(reading, turnIDs).Copy
}
