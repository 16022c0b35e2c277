package engine

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"cce/engine/chat"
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

// captureSettings returns the settings with each project that exclude names spelt out as its
// workspaces. A name keeps the meaning that it last had, so that a rename lets no chat in.
func (e *Engine) captureSettings(ctx context.Context) (config.Settings, error) {
	settings, err := e.Settings()
	if err != nil || len(settings.Exclude) == 0 {
		return settings, err
	}
	marks, err := e.catalog.Marks(ctx, chat.ProjectMark)
	named := slices.DeleteFunc(marks, func(mark chat.Mark) bool { return !settings.Excludes(chat.Workspace{Name: mark.Name}, "") })
	settings.Exclude = slices.Clone(settings.Exclude)
	for _, project := range chat.SavedProjects(named) {
		for _, w := range project.Workspaces {
			settings.Exclude = append(settings.Exclude, w.Key)
		}
	}
	return settings, err
}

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

func (e *Engine) absolute(path string) string { return e.config.Absolute(path) }

// Absolute makes a path that the user gave a full one.
func (c Config) Absolute(path string) string {
	if path = config.ExpandHome(path, c.Env.Home()); filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(c.Dir, path)
}
