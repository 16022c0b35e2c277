package chat

import (
	"cmp"
	"slices"
)

// Apply puts marks, in order, on a summary that has only what its sources say.
// They are the session's own marks and every tag rename.
func (s *SessionSummary) Apply(marks []Mark) {
	if len(marks)+len(s.Stored.Tags)+len(s.Stored.Actions) == 0 {
		return
	}
	find := s.TurnFinder()
	// Marks on the whole session go on a stand-in, so that one code serves both.
	var whole TurnSummary
	for _, name := range s.Stored.Tags {
		whole.Tags = append(whole.Tags, Tag{Name: name})
	}
	if len(s.Turns) > 0 {
		whole.Seen = s.Turns[0].Seen
	}
	boundName, ended := "", EndedRenames(marks)
	for _, mark := range marks {
		target := &whole
		if mark.Turn != "" {
			target = find(mark.Turn, mark.Version)
		}
		switch {
		case mark.Kind == TagRenameMark:
			whole.applyRenameRule(mark, ended[mark.ID])
			for i := range s.Turns {
				s.Turns[i].applyRenameRule(mark, ended[mark.ID])
			}
		case mark.Kind == RetagMark && ended[mark.Rename].Known():
		case mark.Kind == TitleMark:
			s.Title, s.Named = cmp.Or(mark.Name, s.Stored.Title), mark.Name != "" || s.Stored.Named
		case mark.Kind == HideMark:
			s.Hidden = !mark.Off
		case mark.Kind == BindMark:
			s.BoundTo, s.Dismissed, boundName = mark.To, mark.Off, mark.Name
		case mark.Kind == FolderMark && len(mark.Workspaces) > 0 && s.Stored.Workspace.Path == "":
			s.Workspace, s.Stored.Workspaces = mark.Workspaces[0], mark.Workspaces
		case target != nil:
			target.apply(mark)
		}
	}
	s.Tags, s.Note, s.LastNote = whole.TagNames(), whole.Note, whole.LastNote
	s.Bookmarked, s.BookmarkedAt = whole.Bookmarked(), whole.BookmarkedAt
	// A bound session goes by its project's name, and keeps the folder that its paths lie in.
	if s.BoundTo != "" {
		s.Workspace.Key, s.Workspace.Name = s.BoundTo, boundName
	}
	given := make([]Mark, len(s.Stored.Actions))
	for i := range given {
		given[i] = Mark{Kind: ActionMark, Action: &s.Stored.Actions[i]}
	}
	s.Actions = ActionsOf(append(given, marks...))
	for i := range s.Actions {
		s.Actions[i].SessionID = s.ID
		if turn := find(s.Actions[i].TurnID, ""); turn != nil {
			s.Actions[i].TurnID = turn.ID
		}
	}
}

func (t *TurnSummary) apply(mark Mark) {
	switch {
	case mark.Kind == BookmarkMark && mark.Off:
		t.BookmarkedAt, t.Note = 0, ""
	case mark.Kind == BookmarkMark:
		t.BookmarkedAt, t.Note, t.LastNote = cmp.Or(t.BookmarkedAt, mark.At), mark.Note, mark.Note
	case mark.Kind == TagMark && mark.Off:
		t.Tags = slices.DeleteFunc(t.Tags, func(tag Tag) bool { return tag.Name == mark.Name })
	case mark.Kind == TagMark && t.tagAt(mark.Name) < 0:
		t.Tags = append(t.Tags, Tag{Name: mark.Name})
	case mark.Kind == RetagMark:
		t.renameTag(mark.Name, mark.To)
	}
}

// EndedRenames returns, by id, when each renaming of a tag was undone or ended.
func EndedRenames(marks []Mark) map[string]Time {
	ended := map[string]Time{}
	for _, mark := range marks {
		if mark.Off && mark.Rename != "" {
			ended[mark.Rename] = max(ended[mark.Rename], mark.At)
		}
	}
	return ended
}

func (t *TurnSummary) applyRenameRule(rule Mark, ended Time) {
	if !rule.Off && (!ended.Known() || t.Seen <= ended) {
		t.renameTag(rule.Name, rule.To)
	}
}

func (t *TurnSummary) tagAt(name string) int {
	return slices.IndexFunc(t.Tags, func(tag Tag) bool { return tag.Name == name })
}

func (t *TurnSummary) renameTag(from, to string) {
	at := t.tagAt(from)
	if at < 0 || from == to {
		return
	}
	t.FormerTags = append(t.FormerTags, from)
	if t.tagAt(to) >= 0 {
		t.Tags = slices.Delete(t.Tags, at, at+1)
	} else {
		t.Tags[at].Name = to
	}
}

// ActionsOf returns the actions that marks leave, in the order they were added.
func ActionsOf(marks []Mark) []Action {
	var order []string
	latest := map[string]Mark{}
	for _, mark := range marks {
		if mark.Kind == ActionMark && mark.Action != nil {
			if _, known := latest[mark.Action.ID]; !known {
				order = append(order, mark.Action.ID)
			}
			latest[mark.Action.ID] = mark
		}
	}
	var actions []Action
	for _, id := range order {
		if !latest[id].Off {
			actions = append(actions, *latest[id].Action)
		}
	}
	return actions
}
