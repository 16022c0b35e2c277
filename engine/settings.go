package engine

import (
	"path/filepath"
	"sync"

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

// excludes remembers its answers, since a scan asks for each file.
func (e *Engine) excludes(settings config.Settings) func(chat.Workspace) bool {
	var known sync.Map
	return func(workspace chat.Workspace) bool {
		excluded, asked := known.Load(workspace)
		if !asked {
			excluded = settings.Excludes(workspace, e.config.Env.Home())
			known.Store(workspace, excluded)
		}
		return excluded == true
	}
}

// absolute makes a path that the user gave a full one.
func (e *Engine) absolute(path string) string {
	if path = config.ExpandHome(path, e.config.Env.Home()); filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(e.config.Dir, path)
}
