package discover

import (
	"path/filepath"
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

func TestANamedRootMayBeAboveOrBelowTheUserFolder(t *testing.T) {
	t.Parallel()
	install := t.TempDir()
	user := filepath.Join(install, "data", "user-data", "User")
	chats := filepath.Join(user, "workspaceStorage", "w", "chatSessions")
	write(t, filepath.Join(chats, "a.JSONL"), "")
	scanner := NewScanner(Env{OS: "linux", Top: t.TempDir(), Getenv: func(string) string { return "" }})
	for root := chats; root != filepath.Dir(install); root = filepath.Dir(root) {
		if scan := scanner.Scan([]string{root}, func(chat.Workspace) bool { return false }); len(scan.Files) != 1 || len(scan.Problems) > 0 {
			t.Errorf("%s gave %v, with problems %v", root, scan.Files, scan.Problems)
		}
	}
	if scan := scanner.Scan([]string{filepath.Join(install, "typo")}, nil); len(scan.Problems) != 1 || scan.Problems[0].Message != "no such folder" {
		t.Errorf("a missing root gave %v", scan.Problems)
	}
}

func TestStoresWithNoReaderAreReported(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	debugLogs := filepath.Join(home, ".config", "Code", "User", "workspaceStorage", "w", "GitHub.copilot-chat", "debug-logs")
	host, claude := filepath.Join(home, ".copilot", "session-state", "s", "session.db"), filepath.Join(home, ".claude", "projects")
	for _, path := range []string{filepath.Join(debugLogs, "s", "main.jsonl"), host, filepath.Join(claude, "p", "s.jsonl")} {
		write(t, path, "{}")
	}
	env := Env{OS: "linux", Top: home, Getenv: func(name string) string { return map[string]string{"HOME": home}[name] }}
	scan := NewScanner(env).Scan(nil, func(chat.Workspace) bool { return false })
	var got []string
	for _, store := range scan.Unreadable {
		got = append(got, store.Path)
	}
	if want := []string{debugLogs, host, claude}; !slices.Equal(got, want) || len(scan.Files) > 0 {
		t.Errorf("got %v and files %v, want %v", got, scan.Files, want)
	}
}
