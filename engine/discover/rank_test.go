package discover

import (
	"slices"
	"testing"
	"time"

	"cce/engine/chat"
)

func TestRank(t *testing.T) {
	t.Parallel()
	const now chat.Time = 1_800_000_000_000
	candidate := func(path string, sessions int, age time.Duration) Candidate {
		return Candidate{Workspace: chat.Workspace{Path: path}, Storage: path, Sessions: sessions, Active: now.Add(-age)}
	}
	const month = 30 * 24 * time.Hour
	want := []Candidate{
		candidate("/src/app", 0, month), candidate("/src", 9, 0), candidate("/recent", 1, time.Hour),
		candidate("/src/application", 5, month), candidate("/no-chats", 0, 0),
	}
	shuffled := []Candidate{want[4], want[3], want[1], want[2], want[0]}
	if got := Rank(shuffled, "/src/app/web", now); !slices.Equal(got, want) {
		t.Errorf("got %v\nwant %v", got, want)
	}
}
