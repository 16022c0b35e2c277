package store_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"cce/engine/capture"
	. "cce/engine/enginetest"
)

var largeLogPrompts = []string{"apple", "banana", "cherry", "damson", "elder", "fig"}

// largeLog syncs the session "s", whose log is large for a screenshot, and returns its path and that of its checkpoint.
func largeLog(w *World) (path, checkpoint string) {
	w.T.Helper()
	turns := w.Turns(largeLogPrompts...)
	image := Obj{"kind": "image", "name": "shot", "value": Obj{"$base64": "IMAGE"}}
	turns[5] = With(turns[5], "variableData", Obj{"variables": []Obj{image}})
	turns[1] = Answered(turns[1], "Keep "+PrivateText+" close.")
	path = w.Write(w.LogPath("s"), strings.Replace(Opening("s", turns...), "IMAGE", strings.Repeat("QUJD", capture.LargeLog/4), 1))
	w.Sync()
	saved := Must(filepath.Glob(w.InJournal("cache", "replays", "*")))
	if len(saved) != 1 {
		w.T.Fatalf("the checkpoints are %v", saved)
	}
	return path, saved[0]
}

func TestAnotherProcessGoesOnFromACheckpoint(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	path, checkpoint := largeLog(w)
	saved := string(Must(Must(zstd.NewReader(nil)).DecodeAll([]byte(w.Read(checkpoint)), nil)))
	w.Holds("the checkpoint", saved, "About apple.", "!hushhush")
	w.Equal("it is small", len(saved) < 10_000, true)
	// Only the checkpoint has this answer.
	w.OK(os.WriteFile(checkpoint, Must(zstd.NewWriter(nil)).EncodeAll([]byte(strings.Replace(saved, "About apple.", "Saved.", 1)), nil), 0o600))
	w.Restart()
	w.Extend(path, Push(w.Turn("grape")))
	w.Sync()
	w.WantTurns("s", append(largeLogPrompts[:6:6], "grape")...)
	w.Equal("the first answer", w.Show("s").Turns[0].Answer, "Saved.")

	w.Restart()
	w.StateDB(Titled("s", "Fruit"))
	w.Sync()
	w.Equal("after a title", []string{w.Show("s").Title, w.Show("s").Turns[0].Answer}, []string{"Fruit", "Saved."})
	w.Extend(path)
	w.Sync()
	w.Equal("after a save of nothing", w.Show("s").Turns[0].Answer, "Saved.")

	w.Extend(path, Set(1, "requests", 0, "vote"))
	w.Sync()
	first := w.Show("s").Turns[0]
	w.Equal("a turn that changed after all", []string{first.Answer, strings.Join(first.Labels, "")}, []string{"About apple.", "liked"})

	Must(w.Forget.Session(t.Context(), "s", true))
	w.Equal("checkpoints after a forget", len(Must(filepath.Glob(w.InJournal("cache", "replays", "*")))), 0)
}

func TestACheckpointHidesNoChange(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		change func(w *World, path, checkpoint string)
		answer string
	}{
		"its own damage": {func(w *World, _, checkpoint string) { w.Flip(checkpoint, len(w.Read(checkpoint))-1) }, "About apple."},
		"the archive's":  {func(w *World, _, _ string) { w.Flip(w.Generations("s")[0], 40) }, "About apple."},
		"a rewrite in place": {func(w *World, path, _ string) {
			w.Write(path, strings.Replace(w.Read(path), "About apple.", "Other words.", 1))
		}, "Other words."},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := New(t, nil)
			path, checkpoint := largeLog(w)
			w.Restart()
			c.change(w, path, checkpoint)
			w.Extend(path, Push(w.Turn("grape")))
			Must(w.Syncer.Sync(t.Context()))
			w.OK(os.Remove(path))
			w.DropCache()
			w.WantTurns("s", append(largeLogPrompts[:6:6], "grape")...)
			w.Equal("the first answer", w.Show("s").Turns[0].Answer, c.answer)
		})
	}
}
