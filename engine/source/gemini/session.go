package gemini

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"

	"cce/engine/chat"
	"cce/engine/source/internal/toolcall"
	"cce/engine/source/internal/wire"
)

// session holds the messages that stand, from a file of either format.
type session struct {
	options  wire.Options
	warnings wire.Warnings
	tally    wire.Tally

	header   chat.Reading
	subagent bool
	// touched holds the paths that were used while the folder was unknown.
	touched []string
	entries []entry
	// places holds the index of each entry, by its id.
	places map[string]int
	// prompts holds the indexes of the entries that start a turn.
	prompts []int
}

func newSession(format chat.Format, options wire.Options) *session {
	return &session{options: options, header: chat.Reading{Format: format}, places: map[string]int{}}
}

func (s *session) noteHeader(h header) {
	own := &s.header
	if own.FolderHash == "" && h.ProjectHash != "" {
		own.Folder = h.ProjectHash.Among(s.touched...)
	}
	own.SessionID, own.Title = cmp.Or(own.SessionID, h.SessionID), cmp.Or(h.Summary, own.Title)
	own.Created, own.FolderHash = cmp.Or(own.Created, chat.Time(h.Start)), cmp.Or(own.FolderHash, h.ProjectHash)
	s.subagent = s.subagent || h.Kind == "subagent"
	s.noteFolders(h.Directories)
}

// maxFolders is far more than a session is given.
const maxFolders = 256

// noteFolders takes the folders that the model was given. The first is the project's, unless the hash shows another.
func (s *session) noteFolders(folders []string) {
	own := &s.header
	for _, folder := range folders {
		if !chat.IsRoot(folder) && len(own.Folders) < maxFolders && !slices.Contains(own.Folders, folder) {
			own.Folders = append(own.Folders, folder)
		}
	}
	s.notePaths(folders...)
}

// notePaths looks for the project's folder above some paths.
func (s *session) notePaths(paths ...string) {
	if own := &s.header; own.Folder == "" {
		s.touched = append(s.touched, paths...)
		own.Folder = own.FolderHash.Among(paths...)
	}
}

// put adds a message, or replaces the one with its id. It reports whether the message is new.
func (s *session) put(m *message, line int, record []byte) bool {
	e := s.entryOf(m)
	if e.line = line; s.options.Digests {
		e.digest = sha256.Sum256(record)
	}
	s.tally.Add(&chat.Turn{Prompt: e.prompt, Attachments: e.attachments, Parts: e.parts})
	at, known := s.places[e.id]
	if known && e.id != "" {
		e.line = s.entries[at].line
		s.entries[at] = e
	} else {
		if e.role == promptRole {
			s.prompts = append(s.prompts, len(s.entries))
		}
		s.places[e.id], s.entries = len(s.entries), append(s.entries, e)
	}
	s.tally.Turns = len(s.prompts) + len(s.header.Dropped)
	return !known
}

// cut takes the entries from an index on out of the session, and returns them.
func (s *session) cut(from int) []entry {
	removed := slices.Clone(s.entries[from:])
	for _, e := range removed {
		delete(s.places, e.id)
	}
	kept, _ := slices.BinarySearch(s.prompts, from)
	s.entries, s.prompts = s.entries[:from], s.prompts[:kept]
	return removed
}

// rewind drops a message and all after it. An unknown id is no evidence of what the user replaced.
func (s *session) rewind(id string) {
	at, known := s.places[id]
	if !known || id == "" {
		return
	}
	kept, _ := slices.BinarySearch(s.prompts, at)
	// The program itself takes back a call that was refused, or a result that could not be sent. Those happened.
	if e := s.entries[at]; e.hasCalls || (e.role != promptRole && e.role != answerRole) {
		if kept == len(s.prompts) {
			return
		}
		at = s.prompts[kept]
	}
	follows := ""
	if kept > 0 {
		follows = s.entries[s.prompts[kept-1]].id
	}
	for i, turn := range s.turnsOf(s.cut(at)) {
		turn.Number, turn.Follows, turn.Answer = kept+i+1, follows, chat.AnswerOf(turn.Parts)
		s.header.Dropped, follows = append(s.header.Dropped, turn), turn.ID
	}
}

func (s *session) reading() chat.Reading {
	reading := s.header
	reading.Dropped, reading.Folders, reading.Warnings = slices.Clone(reading.Dropped), slices.Clone(reading.Folders), s.warnings.List()
	if reading.Folder = s.folder(); reading.Folder != "" && !slices.Contains(reading.Folders, reading.Folder) {
		reading.Folders = append(reading.Folders, reading.Folder)
	} else if reading.Folder == "" {
		// They are all that can show that the chat is an excluded folder's.
		reading.Folders = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(s.touched))), func(path string) bool {
			return path == "" || toolcall.Absolute("/", path) != path
		})
	}
	reading.Turns = s.turnsOf(s.entries)
	chat.Identify(reading.Turns)
	if parent := parentOf(s.options.Path); parent != "" {
		reading.SessionID, reading.Child.ID = parent, cmp.Or(reading.SessionID, chat.BaseName(s.options.Path))
	} else if s.subagent && len(reading.Turns) > 0 {
		// Such a file lies among the sessions, and has its parent's id.
		reading.Child.ID = reading.Turns[0].ID
	}
	return reading
}

func (s *session) folder() string {
	if s.header.Folder == "" && len(s.header.Folders) > 0 {
		return s.header.Folders[0]
	}
	return s.header.Folder
}

// turnsOf joins messages into turns. Notices that come before any go with the first.
func (s *session) turnsOf(entries []entry) (turns []chat.Turn) {
	var waiting []chat.Part
	for i := range entries {
		e := &entries[i]
		if e.role == promptRole || (e.role == answerRole && turns == nil) {
			if last := len(turns) - 1; last >= 0 && turns[last].State == chat.Running {
				turns[last].State = chat.Complete
			}
			turns, waiting = append(turns, e.begin(waiting)), nil
		}
		if turns != nil {
			s.addTo(&turns[len(turns)-1], e)
		} else if e.role == shellRole {
			waiting = append(waiting, e.parts...)
		}
	}
	return turns
}

// begin returns the turn that the entry starts.
func (e *entry) begin(parts []chat.Part) chat.Turn {
	turn := chat.Turn{ID: e.id, Time: e.time, Prompt: e.prompt, Attachments: e.attachments, Parts: parts, State: chat.Running}
	if turn.Trace.Line = e.line; len(e.id) >= chat.UniqueIDLength {
		turn.Trace.Response = "gemini-" + e.id
	}
	return turn
}

func (s *session) addTo(turn *chat.Turn, e *entry) {
	if s.options.Digests {
		turn.Trace.Digest = fmt.Sprintf("%x", sha256.Sum256(append([]byte(turn.Trace.Digest), e.digest[:]...)))
	}
	parts := e.parts
	switch {
	case e.role == answerRole:
		turn.Model, turn.State, turn.Error = cmp.Or(e.model, turn.Model), e.state, ""
		turn.Spend(chat.RequestShare(turn.Model, e.usage))
		if turn.Time.Known() {
			turn.DurationMS = max(turn.DurationMS, int64(e.end-turn.Time))
		}
	case e.state == chat.Failed && turn.State == chat.Running:
		turn.State, turn.Error, parts = chat.Failed, parts[0].Text, nil
	case e.state == chat.Cancelled:
		turn.State = chat.Cancelled
	}
	for _, part := range parts {
		if part.Path != "" {
			part.Path = toolcall.Absolute(s.folder(), part.Path)
		}
		turn.Parts = append(turn.Parts, part)
	}
}
