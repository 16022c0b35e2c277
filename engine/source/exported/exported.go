// Package exported reads CCE's own json export, and the replies that hold a session or an export.
package exported

import (
	"encoding/base64"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"cce/engine/chat"
	"cce/engine/source/agent"
	"cce/engine/source/internal/wire"
)

// SeveralError means that a file is the export of a window or a search, whose
// sessions have to be read one by one.
type SeveralError struct {
	// Sessions holds each one's document, byte for byte.
	Sessions []jsontext.Value
}

func (*SeveralError) Error() string { return "it holds several sessions; import it with cce import" }

var errNotSession = errors.New(wire.NotAChat + `: expected a JSON object with an "id" and a "turns" list`)

// IsReply reports whether an object is a reply of the CLI or the API.
func IsReply(members agent.Members) bool { return strings.HasPrefix(members["code"], "JRN-") }

// file is any of the documents that Read takes.
type file struct {
	chat.ExportedSession
	// Images is read as text, so that a damaged image costs only itself.
	Images map[string]string `json:"images"`
	// Window is set in the file that a window keeps of its part of a session.
	Window   string           `json:"window_id"`
	Sessions []jsontext.Value `json:"sessions"`
	Reply    struct {
		Session  jsontext.Value `json:"session"`
		Document string         `json:"document"`
	} `json:"data"`
}

// Read reads the export of one session.
func Read(r io.Reader, options wire.Options) (chat.Reading, error) {
	data, err := io.ReadAll(r)
	if err != nil {
		return chat.Reading{}, err
	}
	var f file
	if err := wire.Decode(data, &f); err != nil {
		return chat.Reading{}, wire.Explain(err)
	}
	if inner := slices.Concat(f.Reply.Session, jsontext.Value(f.Reply.Document)); len(inner) > 0 {
		f = wire.Loose[file](inner)
	}
	if len(f.Sessions) > 0 && isSession(wire.Loose[file](f.Sessions[0])) {
		return chat.Reading{}, &SeveralError{f.Sessions}
	}
	if !isSession(f) {
		return chat.Reading{}, errNotSession
	}
	return f.reading(options), nil
}

func isSession(f file) bool { return f.ID != "" && f.Turns != nil && f.Format != "" }

func (f *file) reading(options wire.Options) chat.Reading {
	reading := chat.Reading{
		Format: chat.FormatExport, Agent: f.Agent, SessionID: f.ID, Created: f.Created, Repository: f.Repository,
		Folder: f.Workspace.Path, Remote: f.Workspace.Remote,
	}
	for _, name := range f.Tags {
		if name = chat.TagName(name); name != "" && !slices.Contains(reading.Tags, name) {
			reading.Tags = append(reading.Tags, name)
		}
	}
	held := f.images(options, &reading)
	for _, exported := range f.Turns {
		turn := unmarked(exported.Turn, held)
		turn.Trace.Response = exported.ResponseID
		reading.Turns = append(reading.Turns, turn)
	}
	for _, turn := range f.Superseded {
		if turn.ID != "" {
			turn.ID, _, _ = strings.Cut(turn.ID, chat.VersionID("", turn.Version()))
			reading.Dropped = append(reading.Dropped, unmarked(turn, held))
		}
	}
	f.Session.Turns = reading.Turns
	reading.Origin = &chat.Origin{
		Format: f.Format, Aliases: f.Aliases, Workspace: f.Workspace, Workspaces: f.Workspaces, Branch: f.Branch,
		Recovered: f.Recovered, ArchiveOnly: f.ArchiveOnly, Sources: f.Sources, Warnings: f.Warnings,
		Partial: f.Partial || f.Window != "" || f.LacksTurns(), Replaced: len(reading.Turns) == 0,
	}
	if reading.Origin.Replaced {
		reading.Turns, reading.Dropped = reading.Dropped, nil
	}
	if !reading.Origin.Partial {
		reading.Credits = f.Usage.Credits
	}
	chat.Identify(reading.Turns)
	if f.Title != chat.TitleFrom(reading.Turns) {
		reading.Title = f.Title
	}
	return reading
}

// images hands on those that the file holds, and returns their ids.
func (f *file) images(options wire.Options, reading *chat.Reading) map[string]bool {
	held := map[string]bool{}
	for _, id := range slices.Sorted(maps.Keys(f.Images)) {
		data, err := base64.StdEncoding.DecodeString(f.Images[id])
		if held[id] = err == nil && len(data) > 0; !held[id] {
			reading.Warnings = append(reading.Warnings, "the image "+chat.Excerpt(id, 20)+" is damaged, and is left out")
		} else if options.OnImage != nil {
			options.OnImage(id, data)
		}
	}
	return held
}

// unmarked returns a turn as a source gives it. Its tags become the source's own, and it names only the images that are held.
func unmarked(turn chat.Turn, held map[string]bool) chat.Turn {
	if len(turn.Parts) == 0 && turn.Answer != "" {
		turn.Parts = []chat.Part{{Type: chat.TextPart, Text: turn.Answer}}
	}
	turn.Answer = chat.AnswerOf(turn.Parts)
	turn = turn.WithOwnTags()
	turn.Tags, turn.Bookmarked, turn.Note, turn.Superseded, turn.Trace.Exported = nil, false, "", false, true
	for i, attachment := range turn.Attachments {
		if !held[attachment.Image] {
			turn.Attachments[i].Image = ""
		}
	}
	for part := range turn.AllParts() {
		part.Images = slices.DeleteFunc(part.Images, func(id string) bool { return !held[id] })
	}
	return turn
}
