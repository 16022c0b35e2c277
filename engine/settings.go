package engine

import (
	"cmp"
	"path/filepath"
	"strings"

	"cce/engine/config"
	"cce/engine/discover"
	"cce/engine/model"
	"cce/engine/reply"
)

type cachedSettings struct {
	stamp discover.Stamp
	value config.Settings
}

// Settings returns the user's settings as they now stand.
func (e *Engine) Settings() (config.Settings, error) {
	stamp, statErr := discover.StampOf(config.Path(e.config.Home))
	e.mu.Lock()
	defer e.mu.Unlock()
	if statErr == nil && stamp == e.settings.stamp {
		return e.settings.value, nil
	}
	settings, err := config.Load(e.config.Home)
	if err == nil {
		e.settings = cachedSettings{stamp, settings}
	}
	return settings, err
}

// SaveSettings checks and stores a change. The rest of the file stays as it is.
func (e *Engine) SaveSettings(change config.Change) error {
	if e.config.Confined && (strings.TrimSpace(strings.Join(change.Roots, "")) != "" || *cmp.Or(change.Model.URL, new("")) != "") {
		return e.Confine("the settings")
	}
	defer e.Touch()
	return config.Save(e.config.Home, change)
}

// Confine refuses, in a demo, what would reach a file or a host outside the journal.
func (e *Engine) Confine(what string) error {
	if e.config.Confined {
		return reply.Deny(reply.OutOfScope, what, "the demo reaches none of your files, and no model; run cce without --demo")
	}
	return nil
}

// Model returns a client for the model that the user has set. With none, the error is a NoModel.
func (e *Engine) Model() (*model.Client, error) {
	settings, err := e.Settings()
	if err != nil {
		return nil, err
	}
	return model.New(settings.Model, e.config.Env.Getenv)
}

// SettingsPath returns the path of the settings file.
func (e *Engine) SettingsPath() string { return config.Path(e.config.Home) }

func (e *Engine) absolute(path string) string { return e.config.Absolute(path) }

// Absolute makes a path that the user gave a full one.
func (c Config) Absolute(path string) string {
	if path = config.ExpandHome(path, c.Env.Home()); filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(c.Dir, path)
}
