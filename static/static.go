// Package static embeds the dashboard's styles and scripts. The folders under
// vendor are published builds, unchanged, each with its licence.
package static

import (
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"sync"
)

// Files holds every asset.
//
//go:embed css js vendor icon.svg
var Files embed.FS

// version changes with our own assets; a vendored one has its version in its path.
var version = sync.OnceValue(func() string {
	return fmt.Sprintf("%.6x", sha256.Sum256(append(joined("css/*"), joined("js/*")...)))
})

// URL returns the address of an asset, which a browser may cache for ever.
func URL(name string) string { return "/static/" + version() + "/" + name }

// Styles returns all our style sheets as one. Their names give the order.
var Styles = sync.OnceValue(func() []byte { return joined("css/*") })

// joined panics on an error, which only a fault of this file can cause: the files are embedded.
func joined(pattern string) (all []byte) {
	names, err := fs.Glob(Files, pattern)
	for _, name := range names {
		content, readErr := Files.ReadFile(name)
		all, err = append(all, content...), errors.Join(err, readErr)
	}
	if err != nil {
		panic(err)
	}
	return all
}
