package hook

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"cce/engine/chat"
	"cce/engine/private"
	"cce/engine/textfile"
)

// maxInput is above any tool's response, in bytes. maxField is above any id or path.
const (
	maxInput = 256 << 20
	maxField = 8 << 10
)

// input is a hook's stdin. Names match without regard to case or underscores,
// which covers VS Code's spelling and Copilot CLI's.
type input struct {
	Event      string `json:"hook_event_name"`
	Session    string `json:"session_id"`
	Transcript string `json:"transcript_path"`
	Folder     string `json:"cwd"`
}

// otherNames are Copilot CLI's. The end of a session calls for a save, as that of a turn does.
var otherNames = map[string]string{"userpromptsubmitted": chat.UserPromptSubmit, "agentstop": chat.Stop, "sessionend": chat.Stop}

func (in input) event(named string) string {
	name := cmp.Or(in.Event, named)
	for _, event := range chat.HookEvents() {
		if strings.EqualFold(name, event) {
			return event
		}
	}
	return cmp.Or(otherNames[strings.ToLower(name)], name)
}

// readEvent reads the one object on stdin. Named is the event that the command line gave, if any.
func readEvent(stdin io.Reader, named string) (chat.HookEvent, error) {
	var in input
	options := json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true), json.MatchCaseInsensitiveNames(true))
	decoder := jsontext.NewDecoder(textfile.Decode(io.LimitReader(stdin, maxInput)), options)
	if err := json.UnmarshalDecode(decoder, &in, options); err != nil {
		// The decoder's own words can quote the input, which must reach no log.
		return chat.HookEvent{}, errors.New("stdin holds no JSON object of a hook")
	}
	event := chat.HookEvent{
		Event: private.Typed(in.event(named)), Session: private.Typed(in.Session),
		Transcript: private.Typed(in.Transcript), Folder: private.Typed(in.Folder),
	}
	if event.Event == "" {
		return chat.HookEvent{}, errors.New("stdin names no event; give it as an argument")
	}
	if max(len(event.Event), len(event.Session), len(event.Transcript), len(event.Folder)) > maxField {
		return chat.HookEvent{}, fmt.Errorf("an id or a path on stdin is longer than the limit of %d bytes", maxField)
	}
	return event, nil
}
