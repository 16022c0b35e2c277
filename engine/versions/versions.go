// Package versions gives back the texts that a file had before and after the chats' edits.
package versions

import (
	"context"
	"os"
	"slices"
	"strings"

	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/discover"
	"cce/engine/home"
	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/repo"
	"cce/engine/result"
	"cce/engine/source"
	"cce/engine/store"
)

// Service reads versions from the archive.
type Service struct {
	Home     *home.Home
	Catalog  *catalog.Catalog
	Archives *store.Archives
	Files    *query.Files
	Repo     *repo.Service
}

// List returns the versions of a file. Project is needed only if several remotes have its path.
func (s *Service) List(ctx context.Context, path, project string) (result.Versions, error) {
	if path = strings.TrimSpace(path); path == "" {
		return result.Versions{}, reply.Errorf(reply.BadRequest, "Name a file.")
	}
	history, former, err := s.historyOf(ctx, path, project)
	if err != nil {
		return result.Versions{}, err
	}
	if len(history.Turns) == 0 {
		return result.Versions{Path: s.Home.Absolute(path)}, nil
	}
	steps, err := s.stepsByTurn(ctx, history)
	if err != nil {
		return result.Versions{}, err
	}
	var c chain
	recorded := map[*chat.SessionSummary][]chat.FileText{}
	for _, place := range history.Turns {
		if _, read := recorded[place.Session]; !read {
			if recorded[place.Session], err = s.recordedIn(place.Session, history); err != nil {
				return result.Versions{}, err
			}
		}
		c.addTurn(place, steps[place.Turn.Row], recorded[place.Session])
	}
	onDisk := s.textOnDisk(path)
	c.finish(onDisk)
	if err := s.restoreLineEnds(ctx, path, history.Turns, c.versions, onDisk); err != nil {
		return result.Versions{}, err
	}
	return result.Versions{Path: history.Path, Versions: c.versions, Unknown: c.unknown, Former: former}, ctx.Err()
}

// historyOf finds the edits of a file or else of a copy that its repository knows, and the other names under which it was edited.
func (s *Service) historyOf(ctx context.Context, path, project string) (history query.FileHistory, former []string, err error) {
	if history, err = s.Files.History(ctx, path, project); err != nil {
		return history, nil, err
	}
	copies, former, err := s.Repo.OtherPaths(ctx, path)
	for _, other := range slices.Concat(copies, former) {
		if err == nil && len(history.Turns) == 0 {
			history, err = s.Files.History(ctx, other, project)
		}
	}
	return history, slices.DeleteFunc(former, func(other string) bool { return other == history.Path }), err
}

// Get returns the version with an id, or the only one whose id starts so.
func (s *Service) Get(ctx context.Context, path, project, id string) (result.VersionText, error) {
	list, err := s.List(ctx, path, project)
	if err != nil {
		return result.VersionText{}, err
	}
	return Find(list, id)
}

// Find is Get for versions that have been listed.
func Find(list result.Versions, id string) (found result.VersionText, err error) {
	for _, version := range list.Versions {
		switch {
		case id == "" || !strings.HasPrefix(version.ID, strings.ToLower(id)):
		case found.ID != "":
			return found, reply.Errorf(reply.BadRequest, "Several versions of %s start with %s: give more of the id.", list.Path, id)
		default:
			found = result.VersionText{Version: version, Path: list.Path, Content: version.Text}
		}
	}
	if found.ID == "" {
		return found, reply.Errorf(reply.NotFound, "%s has no version %s. cce versions lists those that it has.", list.Path, id)
	}
	return found, nil
}

// stepsByTurn returns the reads and edits of the file, by their turns' rows.
func (s *Service) stepsByTurn(ctx context.Context, history query.FileHistory) (map[int64][]step, error) {
	var rows []int64
	workspaces, steps := map[int64]chat.Workspace{}, map[int64][]step{}
	for _, place := range history.Turns {
		rows, workspaces[place.Turn.Row] = append(rows, place.Turn.Row), place.Session.Workspace
	}
	return steps, s.Catalog.Sessions.EachTurn(ctx, rows, func(row int64, turn chat.Turn) {
		for part := range turn.AllParts() {
			steps[row] = append(steps[row], stepsOf(*part, func(path string) bool { return history.Is(workspaces[row], path) })...)
		}
	})
}

// recordedIn returns the whole texts of the file that a session's sources hold, each once.
func (s *Service) recordedIn(session *chat.SessionSummary, history query.FileHistory) (texts []chat.FileText, err error) {
	seen := map[chat.FileText]bool{}
	options := source.Options{OnFile: func(text chat.FileText) {
		if history.Is(session.Workspace, text.Path) && !seen[text] {
			texts, seen[text] = append(texts, text), true
		}
	}}
	for _, folder := range store.ArchivesOf(session.Stored) {
		archive, err := s.Archives.Journal.Archives.Get(folder)
		if err != nil {
			return nil, err
		}
		for _, generation := range archive.Generations {
			// The session's warnings tell of a generation that cannot be read, and what it gave until then is sound.
			_, _ = s.Archives.Parse(folder, generation, options)
		}
	}
	return texts, nil
}

// maxFile is the size of the largest file that versions are compared with, in bytes.
const maxFile = 64 << 20

// textOnDisk returns nil for a file that cannot be read, which then confirms nothing.
func (s *Service) textOnDisk(path string) *string {
	path = s.Home.Absolute(path)
	if s.Home.Config.Confined {
		return nil
	}
	if stamp, err := discover.StampOf(path); err != nil || stamp.Size > maxFile {
		return nil
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil
	}
	return new(string(text))
}
