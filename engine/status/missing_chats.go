package status

import (
	"context"
	"fmt"
	"strconv"
	"strings"

	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/discover"
	"cce/engine/ingest"
	"cce/engine/result"
	"cce/engine/source"
)

// missingChats names the chats that an editor's index lists, and that neither a file nor the journal holds.
func (s *Service) missingChats(ctx context.Context, scan discover.Scan, known map[string]catalog.File,
	x *ingest.Exclusion) (missing []result.Problem, err error) {
	forgotten, err := s.Store.Forgotten(ctx)
	if err != nil {
		return nil, err
	}
	found := make(map[string]bool, len(scan.Files))
	for _, file := range scan.Files {
		found[source.SessionIDOf(file.Path)] = true
	}
	for _, file := range scan.Files {
		for id := range strings.SplitSeq(known[file.Path].Listed, "\n") {
			_, excluded := scan.Excluded[id]
			if id == "" || found[id] || excluded || forgotten[chat.FileName(id)] != "" || x.KeepsOut(id, chat.Workspace{}) {
				continue
			}
			found[id] = true
			archive, err := s.Journal.Archives.Get(chat.FileName(id))
			if err != nil {
				return nil, err
			}
			if len(archive.Generations) == 0 {
				missing = append(missing, result.Problem{Path: file.Path, Message: missingChat(id, archive.Title())})
			}
		}
	}
	return missing, nil
}

func missingChat(id, title string) string {
	name := strconv.Quote(id)
	if title != "" {
		name = fmt.Sprintf("%q (%s)", title, id)
	}
	return "the editor lists the chat " + name + ", but no file holds it"
}
