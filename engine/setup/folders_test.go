package setup_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	. "cce/engine/enginetest"
	"cce/engine/setup"
)

func tree(w *World, top string) (paths []string) {
	w.OK(filepath.WalkDir(top, func(path string, _ fs.DirEntry, err error) error {
		paths = append(paths, path)
		return err
	}))
	return paths
}

func TestARemovalTakesOutTheFoldersThatSetupMadeAndNoOthers(t *testing.T) {
	t.Parallel()
	top := t.TempDir()
	w := New(t, map[string]string{"HOME": top})
	world := w.Config()
	world.Home = filepath.Join(top, "not yet", "cce")
	for _, folder := range []string{".claude", ".cline", ".local/share/opencode", "shop/.vscode"} {
		w.OK(os.MkdirAll(filepath.Join(top, folder), 0o700))
	}
	before := tree(w, top)
	run := func(remove bool) {
		for _, workspace := range []string{"", filepath.Join(top, "shop")} {
			setup.Apply(Must(setup.Plan(t.Context(), world, setup.Request{Workspace: workspace, Remove: remove})), all)
		}
	}
	run(false)
	w.OK(ErrOf(os.Stat(filepath.Join(top, ".config", "opencode", "plugins"))))
	run(true)
	w.SameSet("what is left", tree(w, top), before)

	run(false)
	workflow := w.Write(filepath.Join(top, "shop", ".github", "ci.yml"), "mine")
	run(true)
	w.SameSet("a folder that the user has come to use", tree(w, filepath.Dir(workflow)), []string{filepath.Dir(workflow), workflow})
}
