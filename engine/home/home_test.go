package home_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"cce/engine/activity"
	"cce/engine/config"
	"cce/engine/discover"
	"cce/engine/home"
	"cce/engine/reply"
)

func newHome(t *testing.T) *home.Home {
	user := t.TempDir()
	env := discover.Env{OS: "linux", Getenv: func(name string) string { return map[string]string{"HOME": user}[name] }}
	return &home.Home{Activity: &activity.Tracker{}, Config: home.Config{Home: user, Dir: filepath.Join(user, "src"), Env: env}}
}

func TestSettingsFollowTheirFile(t *testing.T) {
	h := newHome(t)
	for text, want := range map[string][]string{`{"exclude":["a"]}`: {"a"}, `{"exclude":["a","b"]}`: {"a", "b"}, `{"exclude":`: nil} {
		if err := os.WriteFile(h.SettingsPath(), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := h.Settings(); (err != nil) != (want == nil) || err == nil && !slices.Equal(got.Exclude, want) {
			t.Errorf("%s gave %q, %v", text, got.Exclude, err)
		}
	}
}

func TestAConfinedHomeSavesNoRoot(t *testing.T) {
	h := newHome(t)
	change := config.Change{Roots: []string{t.TempDir()}}
	h.Config.Confined = true
	if err := h.SaveSettings(change); err == nil || reply.CodeOf(err) != reply.OutOfScope {
		t.Errorf("saving a root gave %v", err)
	}
	if _, err := os.Stat(h.SettingsPath()); err == nil {
		t.Error("the refused settings were written")
	}
	h.Config.Confined = false
	if err := h.SaveSettings(change); err != nil {
		t.Fatal(err)
	}
	if got, err := h.Settings(); err != nil || !slices.Equal(got.Roots, change.Roots) || h.Activity.Touches() != 1 {
		t.Errorf("the roots are %q after %d signals: %v", got.Roots, h.Activity.Touches(), err)
	}
}

func TestAPathStartsAtTheUsersOrTheCurrentFolder(t *testing.T) {
	c := newHome(t).Config
	for typed, want := range map[string]string{"~/notes": "notes", "shop": "src/shop", "../blog": "blog", c.Home + "/a/../b": "b"} {
		if got := c.Absolute(typed); got != filepath.Join(c.Home, want) {
			t.Errorf("Absolute(%q) = %q, want %q in the home", typed, got, want)
		}
	}
}
