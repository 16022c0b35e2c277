package marks

import (
	"context"
	"fmt"
	"slices"

	"cce/engine/chat"
	"cce/engine/journal"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/engine/store"
)

// RenameTag renames a tag on the turns and sessions that have it, merging it into the
// other if that exists. The old name, when used afterwards, stays as it is typed.
func (s *Service) RenameTag(ctx context.Context, from, to string) (result.TagRename, error) {
	to, err := typedTag(to)
	if err != nil {
		return result.TagRename{}, err
	}
	snapshot, err := s.Snapshots.Current(ctx)
	if err != nil {
		return result.TagRename{}, err
	}
	inUse := func(name string) bool {
		return slices.ContainsFunc(snapshot.Totals.Tags, func(tag result.Tally) bool { return tag.Value == name })
	}
	from, did := chat.TagName(from), "Renamed the tag “%s” to “%s”."
	if !inUse(from) {
		return result.TagRename{}, reply.Errorf(reply.NotFound, "There is no tag “%s”.", from)
	}
	if inUse(to) && to != from {
		did = "Merged the tag “%s” into “%s”."
	}
	renamed := result.TagRename{ID: journal.NewID(), Message: fmt.Sprintf(did, from, to)}
	var marks []chat.Mark
	for _, session := range snapshot.Sessions {
		mark := chat.Mark{Kind: chat.RetagMark, Session: session.ID, Name: from, To: to, Rename: renamed.ID}
		if slices.Contains(session.Tags, from) {
			marks = append(marks, mark)
		}
		for i := range session.Turns {
			if turn := &session.Turns[i]; slices.Contains(turn.TagNames(), from) {
				mark.Turn, mark.Version = turn.RequestID(), turn.Version
				marks = append(marks, mark)
			}
		}
	}
	return renamed, s.addMarks(ctx, marks...)
}

// UndoRenameTag gives back their old name to just the tags that one renaming changed, so that it also parts what that merged.
func (s *Service) UndoRenameTag(ctx context.Context, id string) error {
	all, err := s.Catalog.Marks.OfKind(ctx, chat.RetagMark)
	if err != nil {
		return err
	}
	var undoing []chat.Mark
	marked := map[string]bool{}
	for _, mark := range all {
		if mark.Rename == id && !mark.Off && !marked[mark.Session] {
			marked[mark.Session] = true
			undoing = append(undoing, chat.Mark{Kind: chat.RetagMark, Session: mark.Session, Rename: id, Off: true})
		}
	}
	if len(undoing) == 0 {
		return nil
	}
	return s.addMarks(ctx, undoing...)
}

// EndRenameRules ends the renames that release 1.0.0 stored as rules. They
// keep their effect on the turns that the journal has, and get none on later ones.
func (s *Service) EndRenameRules(ctx context.Context) error {
	rules, err := s.Catalog.Marks.OfKind(ctx, chat.TagRenameMark)
	ended := chat.EndedRenames(rules)
	rules = slices.DeleteFunc(rules, func(rule chat.Mark) bool { return rule.Off || ended[rule.ID].Known() })
	if err != nil || len(rules) == 0 {
		return err
	}
	snapshot, err := s.Snapshots.Current(ctx)
	if err != nil {
		return err
	}
	var lastSeen chat.Time
	for _, session := range snapshot.Sessions {
		for i := range session.Turns {
			lastSeen = max(lastSeen, session.Turns[i].Seen)
		}
	}
	var ends []chat.Mark
	for _, rule := range rules {
		ends = append(ends, chat.Mark{Kind: chat.TagRenameMark, At: lastSeen, Rename: rule.ID, Off: true})
	}
	return store.UnlessRefused(s.Store.AddMarks(ctx, ends))
}
