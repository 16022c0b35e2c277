// Package config reads and writes the user's settings, config.json in the home.
package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"cce/engine/reply"
	"cce/engine/textfile"
)

// Settings is the content of config.json.
type Settings struct {
	// Roots are more folders to look for chats in.
	Roots []string `json:"roots"`
	// Exclude lists workspaces never to read, by folder, name or key.
	Exclude []string `json:"exclude"`
	// Capture is CaptureAll or CaptureWindows.
	Capture string `json:"capture"`
	// Agents turns agents off, or on again, by id. One that is not named is on.
	Agents map[string]bool `json:"agents"`
	// Recorders are the ids of editor extensions that the doctor warns of.
	Recorders []string `json:"knownChatRecorderExtensions"`

	Model     Model     `json:"model"`
	Ask       Ask       `json:"ask"`
	Knowledge Knowledge `json:"knowledge"`
	Meaning   Meaning   `json:"meaning"`
}

// Reads reports whether the agent with an id is on.
func (s Settings) Reads(agent string) bool { return !slices.Contains(s.AgentsOff(), agent) }

// AgentsOff returns the ids of the agents that are turned off.
func (s Settings) AgentsOff() (ids []string) {
	for id, on := range s.Agents {
		if !on {
			ids = append(ids, strings.ToLower(id))
		}
	}
	return ids
}

// Model is an OpenAI-compatible endpoint. With no URL there is none.
type Model struct {
	URL  string `json:"url"`
	Name string `json:"name"`
	Key  string `json:"key"`
	// TimeoutSeconds bounds one request of a background task.
	TimeoutSeconds int `json:"timeoutSeconds"`
	// ContextTokens bounds a request and its answer together. Zero leaves it to Context.
	ContextTokens int `json:"contextTokens"`
}

// The contexts that are taken for granted. A server of one's own may drop what does not fit, where a service refuses it.
const (
	localContext  = 16_384
	hostedContext = 128_000
)

// Context returns the tokens that a request and its answer may have together.
func (m Model) Context() int {
	if strings.HasPrefix(strings.ToLower(m.URL), "https:") {
		return cmp.Or(m.ContextTokens, hostedContext)
	}
	return cmp.Or(m.ContextTokens, localContext)
}

// Ask holds the limits on answering one question.
type Ask struct {
	MaxRounds       int `json:"maxRounds"`
	MaxSeconds      int `json:"maxSeconds"`
	MaxResultBytes  int `json:"maxResultBytes"`
	MaxOutputTokens int `json:"maxOutputTokens"`
}

// Knowledge says what is proposed, and how much is handed to a new chat.
type Knowledge struct {
	ContextBytes     int  `json:"contextBytes"`
	AutoLearn        bool `json:"autoLearn"`
	ProposeCards     bool `json:"proposeCards"`
	ExtractOnCompact bool `json:"extractOnCompact"`
}

// Meaning says whether turns are also found by what they are about.
type Meaning struct {
	On bool `json:"on"`
	// Folder holds a model of the user's. If it is empty, the one that CCE fetches is used.
	Folder string `json:"folder"`
}

// What CCE stores.
const (
	CaptureAll     = "all"
	CaptureWindows = "windows"
)

// Defaults returns the settings of a home with no file.
func Defaults() Settings {
	return Settings{
		Capture:   CaptureAll,
		Model:     Model{TimeoutSeconds: 180},
		Ask:       Ask{MaxRounds: 10, MaxSeconds: 300, MaxResultBytes: 24_000, MaxOutputTokens: 16_384},
		Knowledge: Knowledge{ContextBytes: 8000, AutoLearn: true, ProposeCards: true, ExtractOnCompact: true},
	}
}

// Path returns where the settings of home are kept.
func Path(home string) string { return filepath.Join(home, "config.json") }

// Load reads the settings of home. A missing or blank file gives the defaults.
func Load(home string) (Settings, error) {
	settings := Defaults()
	text, err := Text(home)
	if err != nil || len(bytes.TrimSpace(text)) == 0 {
		return settings, err
	}
	if err = textfile.UnmarshalTyped(text, &settings); err == nil {
		err = cmp.Or(checkPrivacyKeys(text), settings.tidy())
	}
	if err != nil {
		return settings, reply.Errorf(reply.BadSettings, "%s: %w", Path(home), err)
	}
	return settings, nil
}

// Text returns the text of the settings file, which is empty if there is none.
func Text(home string) ([]byte, error) {
	text, err := textfile.Read(Path(home))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("read settings: %w", err)
	}
	return text, nil
}

func (s *Settings) tidy() error {
	s.Roots, s.Exclude, s.Recorders = splitLines(s.Roots), splitLines(s.Exclude), splitLines(s.Recorders)
	for _, root := range s.Roots {
		if !filepath.IsAbs(root) && !strings.HasPrefix(root, "~") {
			return fmt.Errorf("roots: %q is not a full path", root)
		}
	}
	s.Capture = cmp.Or(strings.ToLower(strings.TrimSpace(s.Capture)), CaptureAll)
	if s.Capture != CaptureAll && s.Capture != CaptureWindows {
		return fmt.Errorf("capture is %q: use %q or %q", s.Capture, CaptureAll, CaptureWindows)
	}
	return cmp.Or(
		s.Model.tidy(),
		within("model.timeoutSeconds", s.Model.TimeoutSeconds, 1, 86_400),
		within("ask.maxRounds", s.Ask.MaxRounds, 1, 1000),
		within("ask.maxSeconds", s.Ask.MaxSeconds, 1, 86_400),
		within("ask.maxResultBytes", s.Ask.MaxResultBytes, 100, 10_000_000),
		within("ask.maxOutputTokens", s.Ask.MaxOutputTokens, 1, 10_000_000),
		within("knowledge.contextBytes", s.Knowledge.ContextBytes, 0, 1_000_000))
}

func within(key string, value, least, most int) error {
	if value < least || value > most {
		return fmt.Errorf("%s is %d: use a number from %d to %d", key, value, least, most)
	}
	return nil
}

// tidy quotes no URL in its error, since one can hold a key.
func (m *Model) tidy() error {
	m.URL, m.Name, m.Key = strings.TrimSpace(m.URL), strings.TrimSpace(m.Name), strings.TrimSpace(m.Key)
	address, err := url.Parse(m.URL)
	if m.URL != "" && (err != nil || address.Host == "" || !slices.Contains([]string{"http", "https"}, address.Scheme) ||
		address.User != nil || address.RawQuery != "") {
		return errors.New("the model's URL must be like http://127.0.0.1:11434/v1, with no user, password or query")
	}
	if m.ContextTokens != 0 {
		return within("model.contextTokens", m.ContextTokens, 1024, 100_000_000)
	}
	return nil
}

// Over returns the model with CCE_MODEL_URL, CCE_MODEL and CCE_MODEL_KEY in place
// of its own values. A stored key is not sent to a URL other than its own.
func (m Model) Over(getenv func(string) string) (Model, error) {
	if address := strings.TrimSpace(getenv("CCE_MODEL_URL")); address != "" && address != m.URL {
		if m.URL != "" {
			m.Key = ""
		}
		m.URL = address
	}
	m.Name, m.Key = cmp.Or(getenv("CCE_MODEL"), m.Name), cmp.Or(getenv("CCE_MODEL_KEY"), m.Key)
	if err := m.tidy(); err != nil {
		return m, reply.Errorf(reply.BadSettings, "CCE_MODEL_URL: %w", err)
	}
	return m, nil
}

// splitLines also takes a list as a text area gives it. Nil stays nil.
func splitLines(list []string) []string {
	kept := list[:0:0]
	for item := range strings.SplitSeq(strings.Join(list, "\n"), "\n") {
		if item = strings.TrimSpace(item); item != "" {
			kept = append(kept, item)
		}
	}
	return kept
}
