package opencode

import (
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"cce/engine/chat"
	"cce/engine/source/internal/wire"
	"cce/engine/source/rows"
)

// message is one of release 1, or an entry of release 2, which holds its parts itself.
type message struct {
	Role    string `json:"role"`
	Parent  string `json:"parentID"`
	Time    times  `json:"time"`
	Agent   string `json:"agent"`
	Mode    string `json:"mode"`
	ModelID string `json:"modelID"`
	Model   struct {
		ID      string `json:"id"`
		ModelID string `json:"modelID"`
	} `json:"model"`
	Path struct {
		Folder string `json:"cwd"`
	} `json:"path"`
	cost
	Finish string   `json:"finish"`
	Error  *failure `json:"error"`
	// Summary is true of the answer to a compaction, and in release 2 is its text.
	Summary jsontext.Value `json:"summary"`

	Text     string    `json:"text"`
	Files    []part    `json:"files"`
	Content  []part    `json:"content"`
	Command  string    `json:"command"`
	Output   shellText `json:"output"`
	Location struct {
		Directory string `json:"directory"`
	} `json:"location"`

	row   rows.Row
	parts []part
}

type times struct {
	Created   wire.Time `json:"created"`
	Completed wire.Time `json:"completed"`
	Start     wire.Time `json:"start"`
	End       wire.Time `json:"end"`
}

// part is a piece of a message.
type part struct {
	Type      string `json:"type"`
	Text      string `json:"text"`
	Synthetic bool   `json:"synthetic"`
	Ignored   bool   `json:"ignored"`
	Time      times  `json:"time"`
	cost

	// A file has a URL, or in release 2 a URI or its data.
	MIME     string `json:"mime"`
	Filename string `json:"filename"`
	URL      string `json:"url"`
	URI      string `json:"uri"`
	Data     string `json:"data"`

	// A call has a tool and a call id, or in release 2 a name and an id.
	Tool   string `json:"tool"`
	Name   string `json:"name"`
	CallID string `json:"callID"`
	ID     string `json:"id"`
	State  state  `json:"state"`

	// A command can give its prompt to a subagent.
	Command string `json:"command"`
	Prompt  string `json:"prompt"`
	// Overflow means that the prompt is sent again after this compaction.
	Overflow bool `json:"overflow"`

	row rows.Row
}

// failure is an error as an object of either release, or as a string.
type failure struct{ kind, text string }

// UnmarshalJSON reads any of them.
func (f *failure) UnmarshalJSON(data []byte) error {
	object := wire.Loose[struct {
		Name    string `json:"name"`
		Type    string `json:"type"`
		Message string `json:"message"`
		Data    struct {
			Message string `json:"message"`
		} `json:"data"`
	}](data)
	f.kind = cmp.Or(object.Name, object.Type)
	f.text = cmp.Or(object.Message, object.Data.Message, f.kind, wire.Loose[string](data))
	return nil
}

func (f *failure) aborted() bool {
	return f != nil && strings.Contains(strings.ToLower(f.kind), "abort")
}

// shellText is a command's output, as a string or in an object.
type shellText string

// UnmarshalJSON reads either.
func (t *shellText) UnmarshalJSON(data []byte) error {
	*t = shellText(cmp.Or(wire.Loose[string](data), wire.Loose[struct {
		Output string `json:"output"`
	}](data).Output))
	return nil
}

// cost is that of one call of the model.
type cost struct {
	Dollars float64 `json:"cost"`
	Tokens  struct {
		Total     int64 `json:"total"`
		Input     int64 `json:"input"`
		Output    int64 `json:"output"`
		Reasoning int64 `json:"reasoning"`
		Cache     struct {
			Read  int64 `json:"read"`
			Write int64 `json:"write"`
		} `json:"cache"`
	} `json:"tokens"`
}

// usage takes all zeros for unknown: OpenCode writes them before a call ends, and for a model with no price.
func (c cost) usage() (usage chat.Usage) {
	if c.Dollars > 0 {
		usage.Dollars = &c.Dollars
	}
	t := c.Tokens
	apart := t.Input + t.Output + t.Cache.Read + t.Cache.Write
	if apart+t.Reasoning <= 0 {
		return usage
	}
	// Some releases count reasoning in the output too, which their total shows.
	if t.Total != apart {
		t.Output += t.Reasoning
	}
	usage.InputTokens, usage.OutputTokens, usage.CachedTokens, usage.CacheWriteTokens = &t.Input, &t.Output, &t.Cache.Read, &t.Cache.Write
	return usage
}

// shares counts each call once. An old message holds several, and states the tokens of only the last.
func (m *message) shares() (shares []chat.Share) {
	model := cmp.Or(m.ModelID, m.Model.ID)
	for _, p := range m.parts {
		if p.Type != "step-finish" {
			continue
		}
		if used := p.usage(); used != (chat.Usage{}) {
			shares = append(shares, chat.RequestShare(model, used))
		}
	}
	if shares == nil {
		return []chat.Share{chat.RequestShare(model, m.usage())}
	}
	return shares
}

// standingParts returns the parts in order, without those that were taken out of a message that kept others.
func standingParts(parts []part) []part {
	slices.SortStableFunc(parts, func(a, b part) int { return strings.Compare(a.row.ID, b.row.ID) })
	if slices.ContainsFunc(parts, func(p part) bool { return !p.row.Deleted }) {
		return slices.DeleteFunc(parts, func(p part) bool { return p.row.Deleted })
	}
	return parts
}
