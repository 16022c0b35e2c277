package engine

import (
	"path/filepath"

	"cce/engine/chat"
	"cce/engine/config"
	"cce/engine/discover"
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

// SaveSettings checks and stores the settings. Keys that CCE does not know stay
// as they are in the file.
func (e *Engine) SaveSettings(settings config.Settings) error {
	return config.Save(e.config.Home, settings)
}

// SettingsPath returns the path of the settings file.
func (e *Engine) SettingsPath() string { return config.Path(e.config.Home) }

func (e *Engine) excludes(settings config.Settings) func(chat.Workspace) bool {
	return func(workspace chat.Workspace) bool { return settings.Excludes(workspace, e.config.Env.Home()) }
}

// absolute makes a path that the user gave a full one.
func (e *Engine) absolute(path string) string {
	if path = config.ExpandHome(path, e.config.Env.Home()); filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(e.config.Dir, path)
}
