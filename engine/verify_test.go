package engine_test

import (
	"os"
	"path/filepath"
	"testing"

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
			w := newWorld(t)
			w.startWindow("")
			w.save("s", "apple")
			w.save("sound", "banana")
			w.closeWindow()
			must(w.Marks.Tag(w.t.Context(), query.Ref{Session: "s"}, "keep", false))
			path := must(filepath.Glob(w.journal(pattern)))[0]
			w.ok(os.WriteFile(path, []byte("?"+read(path)[1:]), 0o600))
			w.contains("damage", line(must(w.Repair.Verify(w.t.Context())).Damage), filepath.Base(path))
			w.dropCache()
			w.wantTurns("sound", "banana")
		})
	}
}

func TestDamagedArchiveIsReadAgainFromItsSource(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	path := w.save("s", "apple")
	w.sync()
	archive := w.generations("s")[0]
	w.ok(os.WriteFile(archive, []byte("?"+read(archive)[1:]), 0o600))
	w.extend(path, push(w.turn("banana")))
	w.sync()
	w.wantTurns("s", "apple", "banana")
	w.dropCache()
	w.wantTurns("s", "apple", "banana")
}
