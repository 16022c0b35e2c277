package config

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"

	"cce/engine/jsonc"
	"cce/engine/reply"
	"cce/engine/textfile"
)

// Change holds the settings to set, as JSON or a form gives them. A zero field stays as it is.
type Change struct {
	Roots     []string        `json:"roots,omitzero" form:"roots"`
	Exclude   []string        `json:"exclude,omitzero" form:"exclude"`
	Capture   string          `json:"capture,omitzero" form:"capture"`
	Recorders []string        `json:"knownChatRecorderExtensions,omitzero" form:"knownChatRecorderExtensions"`
	Agents    map[string]bool `json:"agents,omitempty"`
	Model     struct {
		URL            *string `json:"url,omitzero" form:"model.url"`
		Name           *string `json:"name,omitzero" form:"model.name"`
		Key            *string `json:"key,omitzero" form:"model.key"`
		TimeoutSeconds *int    `json:"timeoutSeconds,omitzero" form:"model.timeoutSeconds"`
		ContextTokens  *int    `json:"contextTokens,omitzero" form:"model.contextTokens"`
	} `json:"model,omitzero"`
	Ask struct {
		MaxRounds       *int `json:"maxRounds,omitzero" form:"ask.maxRounds"`
		MaxSeconds      *int `json:"maxSeconds,omitzero" form:"ask.maxSeconds"`
		MaxResultBytes  *int `json:"maxResultBytes,omitzero" form:"ask.maxResultBytes"`
		MaxOutputTokens *int `json:"maxOutputTokens,omitzero" form:"ask.maxOutputTokens"`
	} `json:"ask,omitzero"`
	Knowledge struct {
		ContextBytes     *int  `json:"contextBytes,omitzero" form:"knowledge.contextBytes"`
		AutoLearn        *bool `json:"autoLearn,omitzero" form:"knowledge.autoLearn"`
		ProposeCards     *bool `json:"proposeCards,omitzero" form:"knowledge.proposeCards"`
		ExtractOnCompact *bool `json:"extractOnCompact,omitzero" form:"knowledge.extractOnCompact"`
	} `json:"knowledge,omitzero"`
	Meaning struct {
		On     *bool   `json:"on,omitzero"`
		Folder *string `json:"folder,omitzero"`
	} `json:"meaning,omitzero"`
}

// With returns the model with a change made. A stored key is not sent to a host other than its own.
func (m Model) With(change Change) (Model, error) {
	to := change.Model
	changed := Model{
		URL: *cmp.Or(to.URL, &m.URL), Name: *cmp.Or(to.Name, &m.Name), Key: *cmp.Or(to.Key, &m.Key),
		TimeoutSeconds: *cmp.Or(to.TimeoutSeconds, &m.TimeoutSeconds), ContextTokens: *cmp.Or(to.ContextTokens, &m.ContextTokens),
	}
	if err := cmp.Or(changed.tidy(), within("model.timeoutSeconds", changed.TimeoutSeconds, 1, 86_400)); err != nil {
		return m, reply.Errorf(reply.BadSettings, "%w", err)
	}
	if to.Key == nil && m.URL != "" && hostOf(changed.URL) != hostOf(m.URL) {
		changed.Key = ""
	}
	return changed, nil
}

// hostOf returns a URL up to its path.
func hostOf(address string) string {
	scheme, rest, _ := strings.Cut(address, "://")
	host, _, _ := strings.Cut(rest, "/")
	return scheme + "://" + host
}

// Save checks a change and writes it into the file, whose comments and other keys
// stay. Only the change is checked, so that a save can mend a wrong value.
func Save(home string, change Change) error {
	changed := Defaults()
	encoded, err := json.Marshal(change)
	if err == nil {
		err = json.Unmarshal(encoded, &changed)
	}
	if err == nil {
		err = changed.tidy()
	}
	if err != nil {
		return reply.Errorf(reply.BadSettings, "%w", err)
	}
	change.Roots, change.Exclude, change.Recorders = splitLines(change.Roots), splitLines(change.Exclude), splitLines(change.Recorders)
	if change.Capture != "" {
		change.Capture = changed.Capture
	}
	text, err := Text(home)
	if err != nil {
		return err
	}
	if text, err = jsonc.Merge(text, change); err != nil {
		return reply.Errorf(reply.BadSettings, "%s: %w", Path(home), err)
	}
	if err := textfile.Replace(Path(home), text, 0o600); err != nil {
		return fmt.Errorf("save settings: %w", err)
	}
	return nil
}
