package enginetest

import (
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"testing"

	"cce/engine/embed/embedtest"
	"cce/engine/meaning"
)

// TinyModel returns the folder of a model to which the words of each of these lists mean the same.
func TinyModel(t *testing.T) string {
	return embedtest.Tiny(t, "spinner throbber", "refund repayment", "car automobile", "database postgres", "refused", "cake")
}

// Publish returns the pins of the model in a folder, and a handler that serves it as Hugging Face does.
func Publish(dir string) (meaning.Published, http.HandlerFunc) {
	published := meaning.Published{Repository: "some/tiny", Revision: "pinned"}
	for _, entry := range Must(os.ReadDir(dir)) {
		content := Must(os.ReadFile(filepath.Join(dir, entry.Name())))
		sum := sha256.Sum256(content)
		file := meaning.File{Name: entry.Name(), Bytes: int64(len(content)), SHA256: hex.EncodeToString(sum[:])}
		published.Files = append(published.Files, file)
	}
	return published, func(w http.ResponseWriter, r *http.Request) {
		http.ServeFile(w, r, filepath.Join(dir, path.Base(r.URL.Path)))
	}
}

// MeaningOn turns search by meaning on with TinyModel.
func (w *World) MeaningOn() {
	w.T.Helper()
	w.OK(ErrOf(w.Meaning.On(w.T.Context(), TinyModel(w.T))))
}
