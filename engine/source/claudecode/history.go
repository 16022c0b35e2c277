package claudecode

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"cce/engine/chat"
	"cce/engine/discover"
	"cce/engine/lazyregexp"
	"cce/engine/source/agent"
	"cce/engine/source/internal/wire"
	"cce/engine/source/rows"
	"cce/engine/textfile"
)

// FormatHistory is that of one session's rows in the list of all prompts, which outlasts the clean-up.
const FormatHistory chat.Format = "claude-code-history"

const (
	historyName = "history.jsonl"
	promptRow   = "claude-code.prompt"
	// logDelay is how long after a prompt its log is surely there, if it ever will be.
	logDelay = time.Hour
)

// historyLine is one prompt as the list has it.
type historyLine struct {
	Text      string    `json:"display"`
	Time      wire.Time `json:"timestamp"`
	Folder    string    `json:"project"`
	SessionID string    `json:"sessionId"`
	Pastes    map[string]struct {
		Text string `json:"content"`
	} `json:"pastedContents"`
}

// pastPrompt is one as it is archived.
type pastPrompt struct {
	Text      string    `json:"text"`
	Time      chat.Time `json:"timestamp"`
	Folder    string    `json:"project"`
	SessionID string    `json:"sessionId"`
}

// history is the list of prompts, as a store of the sessions whose logs are gone.
type history struct {
	sessions map[string][]pastPrompt
	warnings wire.Warnings
}

var (
	historyStart = lazyregexp.New(`^\s*\{\s*"display"\s*:`)
	// isCommand matches what is for the program or the shell. Nothing shows whether the model replied.
	isCommand = lazyregexp.New(`^(!|/[\w:.-]+(\s|$))`).MatchString
	pasteMark = lazyregexp.New(`\[Pasted text #(\d+)[^\]]*\]`)
)

// OpenStore implements agent.StoreReader.
func (Agent) OpenStore(_ context.Context, path string) (store agent.Store, err error) {
	if !isLog(filepath.Base(path)) {
		return nil, nil
	}
	file, err := textfile.Open(path)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	start, err := io.ReadAll(io.LimitReader(textfile.Decode(io.NewSectionReader(file, 0, 1<<10)), 64))
	if err != nil || (!historyStart.Match(start) && !inHome(path)) {
		return nil, err
	}
	return readHistory(textfile.Decode(file), path)
}

// inHome reports whether path is that of the list in a home of the program's, however it starts.
func inHome(path string) bool {
	return filepath.Base(path) == historyName && isHome(filepath.Dir(path))
}

func readHistory(r io.Reader, path string) (*history, error) {
	stamp, err := discover.StampOf(path)
	if err != nil {
		return nil, err
	}
	h, logged := &history{sessions: map[string][]pastPrompt{}}, sessionsWithLogs(filepath.Dir(path))
	err = wire.Records(r, &h.warnings, func(_ int, record []byte) error {
		var l historyLine
		if err := wire.Decode(record, &l); err != nil {
			return err
		}
		// A prompt that names no session may be one of a chat that is stored, excluded or forgotten.
		if l.SessionID != "" && !logged[l.SessionID] && strings.TrimSpace(l.Text) != "" && !isCommand(l.Text) {
			h.sessions[l.SessionID] = append(h.sessions[l.SessionID], pastPrompt{l.withPastes(), chat.Time(l.Time), l.Folder, l.SessionID})
		}
		return nil
	})
	maps.DeleteFunc(h.sessions, func(_ string, prompts []pastPrompt) bool {
		return stamp.Modified().Sub(prompts[len(prompts)-1].Time).Abs() < logDelay
	})
	return h, err
}

// withPastes returns the prompt with each pasted text in the place of its first mark.
func (l *historyLine) withPastes() string {
	return pasteMark.ReplaceAllStringFunc(l.Text, func(mark string) string {
		number := pasteMark.FindStringSubmatch(mark)[1]
		defer delete(l.Pastes, number)
		return cmp.Or(l.Pastes[number].Text, mark)
	})
}

// sessionsWithLogs returns the ids of the sessions that a home still has. A folder that cannot be listed is reported by the scan.
func sessionsWithLogs(home string) map[string]bool {
	ids := map[string]bool{}
	projects, _ := os.ReadDir(filepath.Join(home, projectsName))
	for _, project := range projects {
		logs, _ := os.ReadDir(filepath.Join(home, projectsName, project.Name()))
		for _, log := range logs {
			if id, isLog := strings.CutSuffix(log.Name(), logExtension); isLog {
				ids[id] = true
			}
		}
	}
	return ids
}

// List implements agent.Store.
func (h *history) List(context.Context) (documents []agent.Document, err error) {
	for _, id := range slices.Sorted(maps.Keys(h.sessions)) {
		prompts := h.sessions[id]
		documents = append(documents, agent.Document{Key: id, Modified: prompts[len(prompts)-1].Time, Version: int64(len(prompts))})
	}
	if warnings := h.warnings.List(); len(warnings) > 0 {
		err = errors.New(warnings[0])
	}
	return documents, err
}

// Read implements agent.Store.
func (h *history) Read(_ context.Context, key string) (*rows.Document, error) {
	document := &rows.Document{}
	for _, p := range h.sessions[key] {
		if err := document.AddValue(rows.Row{Type: promptRow, ID: fmt.Sprint("prompt-", int64(p.Time)), Typed: true}, p); err != nil {
			return nil, err
		}
	}
	return document, nil
}

// Close implements agent.Store.
func (*history) Close() error { return nil }

// readPastPrompts reads the archived rows of a session.
func readPastPrompts(r io.Reader, _ wire.Options) (chat.Reading, error) {
	var warnings wire.Warnings
	all, err := rows.Read(r, &warnings)
	reading := chat.Reading{Format: FormatHistory, Warnings: warnings.List()}
	for _, row := range all {
		p := wire.Loose[pastPrompt](row.Data)
		if reading.SessionID = p.SessionID; !chat.IsRoot(p.Folder) && !slices.Contains(reading.Folders, p.Folder) {
			reading.Folder, reading.Folders = cmp.Or(reading.Folder, p.Folder), append(reading.Folders, p.Folder)
		}
		reading.Turns = append(reading.Turns, chat.Turn{
			ID: row.ID, Time: p.Time, Prompt: strings.TrimSpace(p.Text), State: chat.Complete,
			Parts: []chat.Part{{Type: chat.NoticePart, Kind: chat.KindInfo, Text: "Claude Code has kept only the prompt."}},
			Trace: chat.Provenance{Line: row.Line, Digest: row.Version},
		})
	}
	chat.Identify(reading.Turns)
	return reading, err
}
