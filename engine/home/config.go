package home

import (
	"context"
	"io"
	"path/filepath"
	"time"

	"cce/engine/chat"
	"cce/engine/discover"
)

// Config is the world that an engine runs in.
type Config struct {
	// Home holds the settings, the logs and the journal.
	Home string
	// Roots are folders to look for chats in, besides those of Env and the settings.
	Roots []string
	Env   discover.Env
	// Dir is the current folder.
	Dir string
	// Machine names this machine's marks file.
	Machine string
	Version string
	// Confined keeps every feature from files and hosts outside the journal, as a demo must.
	Confined bool
	// Now is the clock; nil means the system's.
	Now func() time.Time
	// RenderHTML writes sessions as one self-contained page.
	RenderHTML func(ctx context.Context, w io.Writer, title string, sessions []chat.Session, images map[string][]byte) error
}

// Absolute makes a path that the user gave a full one.
func (c Config) Absolute(path string) string {
	if path = chat.ExpandHome(path, c.Env.Home()); filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(c.Dir, path)
}
