package events

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"cce/engine/chat"
	"cce/engine/source/internal/wire"
	"cce/engine/textfile"
)

// withheldEvent stands in an archived transcript where a forgotten session's turn began.
// What follows it, up to the next turn, belongs to no chat.
const withheldEvent = "cce.forgotten"

// Withholder takes turns out of an event log. It empties their lines, so that the others keep their numbers.
type Withholder struct {
	// starts holds the lines on which a turn begins, and whether it is to go.
	starts map[int]bool
	order  []int
	line   int
}

// Withhold returns the withholder for some turns of a log, and for what was added to those taken out before.
func Withhold(reading chat.Reading, turnIDs []string) *Withholder {
	w := &Withholder{starts: map[int]bool{}}
	for _, turn := range reading.Turns {
		w.starts[turn.Trace.Line] = slices.Contains(turnIDs, turn.ID)
	}
	for _, line := range reading.Withheld {
		w.starts[line] = true
	}
	w.order = slices.Sorted(maps.Keys(w.starts))
	return w
}

// Copy copies the next part of the log, and reports whether it left anything out.
func (w *Withholder) Copy(to io.Writer, from io.Reader) (changed bool, err error) {
	for lines := textfile.NewLines(textfile.Decode(from)); ; {
		line, err := lines.Next()
		if errors.Is(err, io.EOF) {
			return changed, nil
		} else if err != nil {
			return changed, err
		}
		kept := w.keep(w.line+1, line)
		if bytes.HasSuffix(line, []byte("\n")) {
			w.line++
		}
		changed = changed || !bytes.Equal(kept, line)
		if _, err := to.Write(kept); err != nil {
			return changed, err
		}
	}
}

func (w *Withholder) keep(number int, line []byte) []byte {
	at, begins := slices.BinarySearch(w.order, number)
	if !begins {
		at--
	}
	if at < 0 || !w.starts[w.order[at]] || len(bytes.TrimSpace(line)) == 0 {
		return line
	}
	end := line[len(bytes.TrimRight(line, "\r\n")):]
	if begins {
		return fmt.Appendf(nil, `{"type":%q}%s`, withheldEvent, end)
	}
	// This one is about the log, and holds nothing that was said.
	if wire.Loose[event](line).Type == "session.start" {
		return line
	}
	return end
}
