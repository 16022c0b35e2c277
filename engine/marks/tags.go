package marks

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/input"
	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/result"
)

func typedTag(name string) (string, error) {
	name, err := input.Text("tag", name, input.MaxTag)
	if name = chat.TagName(name); err == nil && name == "" {
		err = reply.Errorf(reply.BadRequest, "A tag needs a name.")
	}
	return name, err
}

// typedTags returns the names in a list parted by commas. One that was written in a chat can itself have commas,
// so a list that is just one of the removable tags is that.
func typedTags(list string, removable []string) ([]string, error) {
	whole, err := typedTag(list)
	if err != nil || slices.Contains(removable, whole) {
		return []string{whole}, err
	}
	names := splitTags(whole)
	if len(names) == 0 {
		return nil, reply.Errorf(reply.BadRequest, "A tag needs a name.")
	}
	return names, nil
}

func splitTags(list string) (names []string) {
	for name := range strings.SplitSeq(list, ",") {
		if name = chat.TagName(name); name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

// didTags words a change, as in: Added the tags “a”, “b”.
func didTags(names []string, off bool) string {
	verb, noun := "Added", "tag"
	if off {
		verb = "Removed"
	}
	if len(names) > 1 {
		noun = "tags"
	}
	return fmt.Sprintf("%s the %s “%s”", verb, noun, strings.Join(names, "”, “"))
}

// Tag adds tags, parted by commas, to a session or turn or, if off, removes them.
func (s *Service) Tag(ctx context.Context, ref query.Ref, list string, off bool) (result.Mark, error) {
	var marked result.Mark
	var err error
	if off {
		if marked, err = s.Sessions.MarksOn(ctx, ref.LatestTurn()); err != nil {
			return marked, err
		}
	}
	names, err := typedTags(list, marked.Tags)
	if err != nil {
		return result.Mark{}, err
	}
	return s.SetTags(ctx, ref, names, off)
}

// SetTags is Tag for names just as they are stored.
func (s *Service) SetTags(ctx context.Context, ref query.Ref, names []string, off bool) (result.Mark, error) {
	marks := make([]chat.Mark, len(names))
	for i, name := range names {
		marks[i] = chat.Mark{Kind: chat.TagMark, Name: name, Off: off}
	}
	return s.mark(ctx, ref.LatestTurn(), didTags(names, off), marks...)
}
