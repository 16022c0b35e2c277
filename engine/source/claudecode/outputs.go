package claudecode

import (
	"context"
	"io"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"

	"cce/engine/chat"
	"cce/engine/discover"
	"cce/engine/lazyregexp"
	"cce/engine/source/agent"
	"cce/engine/source/internal/wire"
	"cce/engine/textfile"
)

// FormatOutput is that of a tool's long output, which the program moves from the log to a file.
const FormatOutput chat.Format = "claude-code-output"

const (
	outputsName = "tool-results"
	outputType  = "claude-code.output"
	// maxOutput is in bytes. The program cuts what it saves at 64 MiB.
	maxOutput = 128 << 20
)

// savedOutput is such a file as it is archived. Its text could pass for any other kind of file.
type savedOutput struct {
	Type      string `json:"type"`
	SessionID string `json:"sessionId"`
	Name      string `json:"file_id"`
	Text      string `json:"toolUseResult"`
}

// isOutput reports whether a file in the folder of outputs is text.
func isOutput(name string) bool {
	return (filepath.Ext(name) == ".txt" || filepath.Ext(name) == ".json") && !strings.HasPrefix(name, "._")
}

func readOutputFile(_ context.Context, path string) (bundle agent.Bundle, err error) {
	// Only the log tells whether the session is excluded.
	if _, err := discover.StampOf(logAbove(path)); err != nil {
		return bundle, nil //nolint:nilerr // what is left of a deleted session belongs to no call
	}
	text, err := textfile.ReadUpTo(path, maxOutput)
	if err != nil {
		return bundle, err
	}
	document, err := json.Marshal(savedOutput{outputType, sessionAbove(path), filepath.Base(path), string(text)}, wire.Tolerant)
	return agent.Bundle{Sessions: [][]byte{append(document, '\n')}}, err
}

func readSavedOutput(r io.Reader, _ wire.Options) (chat.Reading, error) {
	var saved savedOutput
	if err := json.UnmarshalRead(r, &saved, wire.Tolerant); err != nil {
		return chat.Reading{}, wire.Explain(err)
	}
	return chat.Reading{Format: FormatOutput, SessionID: saved.SessionID, Outputs: map[string]string{saved.Name: saved.Text}}, nil
}

var savedTo = lazyregexp.New(`^(?:<persisted-output>\s*Output too large|Error: result \()[^\n]*? saved to:? ([^\n]*?` +
	outputsName + `[/\\][\w.-]*\w)`)

// outputFile returns the name of the file that has all of an output, or "" if the log does.
func outputFile(output string) string {
	if found := savedTo.FindStringSubmatch(output); found != nil {
		return chat.BaseName(found[1])
	}
	return ""
}
