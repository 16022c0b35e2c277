package gitrepo

import (
	"os/exec"
	"path/filepath"
	"testing"
)

func TestWorktreesAndClonesAreOneRepository(t *testing.T) {
	t.Parallel()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	for _, args := range [][]string{
		{"init", "shop"}, {"init", "clone"}, {"init", "other"},
		{"-C", "shop", "-c", "user.name=t", "-c", "user.email=t@example.test", "commit", "--no-gpg-sign", "--allow-empty", "-m", "start"},
		{"-C", "shop", "worktree", "add", "../fix"},
		{"-C", "shop", "remote", "add", "origin", "git@example.test:Team/shop.git"},
		{"-C", "clone", "remote", "add", "origin", "https://example.test/team/shop"},
	} {
		git := exec.CommandContext(t.Context(), "git", args...)
		git.Dir = dir
		if out, err := git.CombinedOutput(); err != nil {
			t.Fatalf("git %v: %v: %s", args, err, out)
		}
	}
	shop := At(filepath.Join(dir, "shop"))
	for name, want := range map[string]bool{"fix": true, "clone": true, "other": false, "missing": false} {
		if place := At(filepath.Join(dir, name)); shop.Same(place) != want {
			t.Errorf("%s is %+v, and shop %+v", name, place, shop)
		}
	}
}
