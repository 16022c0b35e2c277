package repo

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/gitrepo"
)

// longestTurn is how long after its prompt a session's last turn is taken to have run.
const longestTurn = 6 * time.Hour

// creditCommitters adds the turns that made any of the commits in their terminals. Git's report of the hash is proof.
// A quiet commit, or one that has since been rebased, is known by its repository, its subject and the time that it was authored.
func (ev *evidence) creditCommitters(ctx context.Context, commits []gitrepo.Commit, found []explanation) error {
	keys := map[int64]bool{}
	for _, commit := range commits {
		keys[catalog.CommitKey(commit.Hash)] = true
		keys[catalog.CommitDayKey(commit.Authored)] = true
		keys[catalog.CommitDayKey(commit.Authored.Add(-longestTurn))] = true
	}
	sessions := ev.locator.Catalog.Sessions
	hits, err := sessions.WithKeys(ctx, slices.Collect(maps.Keys(keys)), -1)
	if err != nil || len(hits) == 0 {
		return err
	}
	var rows []int64
	for _, hit := range hits {
		rows = append(rows, hit.Row)
	}
	slices.Sort(rows)
	rows = slices.Compact(rows)
	places, err := sessions.Places(ctx, rows)
	if err != nil {
		return err
	}
	return sessions.EachTurn(ctx, rows, func(row int64, body chat.Turn) {
		place := places[row]
		if place.Turn == nil || place.Turn.IsCopy() {
			return
		}
		ours := ev.locator.locate(ctx, place.Session, "file").trust == trusted
		for part := range body.AllParts() {
			if !part.RunsCommit() {
				continue
			}
			made := part.MadeCommits()
			for i, commit := range commits {
				if reports(made, commit, ours) || (ours && during(place, commit.Authored) && names(*part, made, commit.Subject)) {
					reason := found[i].shares.of(newTurn(place, body, nil, func(string) location { return location{} }))
					reason.Committed = []string{commit.Hash}
				}
			}
		}
	})
}

// reports asks for the subject too where the repository is in doubt, since seven digits can recur. A terminal may have wrapped it.
func reports(made []chat.MadeCommit, commit gitrepo.Commit, ours bool) bool {
	return slices.ContainsFunc(made, func(m chat.MadeCommit) bool {
		return strings.HasPrefix(commit.Hash, m.Hash) && (ours || strings.HasPrefix(commit.Subject, m.Subject))
	})
}

// names reports whether a command that succeeded gave a commit a subject.
func names(part chat.Part, made []chat.MadeCommit, subject string) bool {
	if len(made) > 0 {
		return slices.ContainsFunc(made, func(m chat.MadeCommit) bool { return m.Subject == subject })
	}
	command := strings.ReplaceAll(part.Command, `\`, "") + "\n"
	for _, quotes := range []string{`""`, `''`, "\"\n", "'\n", "\n\n", " \n"} {
		if !part.Failed() && strings.Contains(command, quotes[:1]+strings.ReplaceAll(subject, `\`, "")+quotes[1:]) {
			return subject != ""
		}
	}
	return false
}

// during reports whether a time lies between a turn's prompt and the next.
func during(place catalog.Place, at chat.Time) bool {
	start := place.Turn.Time
	end := start.Add(longestTurn)
	for _, other := range place.Session.Turns {
		if other.Time > start {
			end = min(end, other.Time)
		}
	}
	return start <= at.Add(gitTick) && at <= end
}
