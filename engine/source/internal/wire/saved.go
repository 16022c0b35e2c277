package wire

import "github.com/go-json-experiment/json"

type savedPlace struct {
	Lines, Records int
	InRecord       bool
}

// Lines returns how many lines have been read.
func (p Place) Lines() int { return p.lines }

// MarshalJSON is for a checkpoint.
func (p Place) MarshalJSON() ([]byte, error) {
	return json.Marshal(savedPlace{p.lines, p.records, p.InRecord})
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (p *Place) UnmarshalJSON(text []byte) error {
	var saved savedPlace
	err := json.Unmarshal(text, &saved)
	*p = Place{lines: saved.Lines, records: saved.Records, InRecord: saved.InRecord}
	return err
}

type savedWarnings struct {
	List  []string
	Extra int
}

// MarshalJSON is for a checkpoint.
func (w Warnings) MarshalJSON() ([]byte, error) {
	return json.Marshal(savedWarnings{w.list, w.extra}, Tolerant)
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (w *Warnings) UnmarshalJSON(text []byte) error {
	var saved savedWarnings
	err := json.Unmarshal(text, &saved, Tolerant)
	*w = Warnings{list: append([]string(nil), saved.List...), extra: saved.Extra}
	return err
}
