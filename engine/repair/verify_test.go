package repair_test

import (
	"os"
	"path/filepath"
	"testing"

	. "cce/engine/enginetest"
	"cce/engine/query"
)

func TestVerifyNamesWhatIsDamaged(t *testing.T) {
	t.Parallel()
	for name, pattern := range map[string]string{
		"archive": "archive/s/*.zst", "record": "archive/s/seen.jsonl", "export": "*/windows/*/s.md",
		"manifest": "*/windows/*/manifest.json", "marks": "marks/*.jsonl",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := New(t, nil)
			w.StartWindow("")
			w.Save("s", "apple")
			w.Save("sound", "banana")
			w.CloseWindow()
			Must(w.Marks.Tag(w.T.Context(), query.Ref{Session: "s"}, "keep", false))
			path := Must(filepath.Glob(w.InJournal(pattern)))[0]
			w.OK(os.WriteFile(path, []byte("?"+w.Read(path)[1:]), 0o600))
			w.Holds("damage", Line(Must(w.Repair.Verify(w.T.Context())).Damage), filepath.Base(path))
			w.DropCache()
			w.WantTurns("sound", "banana")
		})
	}
}

func TestDamagedArchiveIsReadAgainFromItsSource(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	path := w.Save("s", "apple")
	w.Sync()
	archive := w.Generations("s")[0]
	w.OK(os.WriteFile(archive, []byte("?"+w.Read(archive)[1:]), 0o600))
	w.Extend(path, Push(w.Turn("banana")))
	w.Sync()
	w.WantTurns("s", "apple", "banana")
	w.DropCache()
	w.WantTurns("s", "apple", "banana")
}
