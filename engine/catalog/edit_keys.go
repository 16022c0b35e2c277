package catalog

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"cce/engine/chat"
	"cce/engine/linematch"
)

// A turn's edit keys are hashes of the names of the files that it edited, of samples of what it
// wrote, and of the commits that it made. They find the turns behind a file without a scan.

// FileKey is the key of the turns that edited any file with a path's last name.
func FileKey(path string) int64 {
	return digest([]byte("file " + strings.ToLower(chat.BaseName(path))))
}

// CommitKey is the key of the turn whose terminal reported a commit.
func CommitKey(hash string) int64 { return digest([]byte("commit " + hash[:min(len(hash), 7)])) }

// CommitDayKey is the key of the turns of one day, by UTC, that asked git for a commit.
func CommitDayKey(at chat.Time) int64 {
	return digest(fmt.Append(nil, "commits of ", int64(at)/(24*time.Hour).Milliseconds()))
}

func editKeysOf(turn chat.Turn) []int64 {
	keys := map[int64]bool{}
	for part := range turn.AllParts() {
		if part.RunsCommit() {
			keys[CommitDayKey(turn.Time)] = true
			for _, commit := range part.MadeCommits() {
				keys[CommitKey(commit.Hash)] = true
			}
		}
		for _, edit := range part.Edits() {
			keys[FileKey(edit.Path)] = true
			for _, change := range edit.Replacements() {
				for _, key := range linematch.Parse(chat.Ends(change.New, chat.MaxIndexedEdit)).SampleKeys() {
					keys[key] = true
				}
			}
		}
	}
	return slices.Sorted(maps.Keys(keys))
}

// KeyedTurn is a turn that has an edit key.
type KeyedTurn struct{ Key, Row int64 }

// WithKeys returns the turns that have any of some edit keys, and of each key the latest limit. A negative limit is none.
func (r Sessions) WithKeys(ctx context.Context, keys []int64, limit int) ([]KeyedTurn, error) {
	return list(ctx, r.c, func(t *KeyedTurn) []any { return []any{&t.Key, &t.Row} },
		`SELECT found.key, found.row FROM json_each(?1) AS wanted CROSS JOIN edit_keys AS found ON found.key = wanted.value
		AND found.row IN (SELECT row FROM edit_keys WHERE edit_keys.key = wanted.value ORDER BY row DESC LIMIT ?2)`, asJSON{keys}, limit)
}

// Places returns the turns of some rows with their sessions. Unlike the overview, it reads no other session.
func (r Sessions) Places(ctx context.Context, rows []int64) (map[int64]Place, error) {
	places := map[int64]Place{}
	err := r.c.snapshot(ctx, func(q querier) error {
		sessions, err := r.c.loadSummaries(ctx, q,
			`id IN (SELECT session FROM json_each(?) CROSS JOIN turns ON row = value)`, asJSON{rows})
		for _, session := range sessions {
			for i := range session.Turns {
				places[session.Turns[i].Row] = Place{session, &session.Turns[i]}
			}
		}
		return err
	})
	return places, err
}

// FirstTime returns the time of the oldest turn that has one.
func (r Sessions) FirstTime(ctx context.Context) (at chat.Time, err error) {
	err = r.c.db().QueryRowContext(ctx, `SELECT ifnull(min(time), 0) FROM turns WHERE time > 0`).Scan(&at)
	return at, r.c.checked("read", err)
}
