package home

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"cce/engine/config"
	"cce/engine/discover"
	"cce/engine/model"
	"cce/engine/reply"
	"cce/engine/source"
	"cce/engine/textfile"
)

type cachedSettings struct {
	stamp discover.Stamp
	value config.Settings
}

// Settings returns the user's settings as they now stand.
func (h *Home) Settings() (config.Settings, error) {
	stamp, statErr := discover.StampOf(config.Path(h.Config.Home))
	h.mu.Lock()
	defer h.mu.Unlock()
	if statErr == nil && stamp == h.settings.stamp {
		return h.settings.value, nil
	}
	settings, err := config.Load(h.Config.Home)
	if err == nil {
		err = h.checkAgents(settings.Agents)
	}
	if err == nil {
		h.settings = cachedSettings{stamp, settings}
	}
	return settings, err
}

// SaveSettings checks and stores a change. The rest of the file stays as it is.
func (h *Home) SaveSettings(change config.Change) error {
	if h.Config.Confined && (strings.TrimSpace(strings.Join(change.Roots, "")) != "" || *cmp.Or(change.Model.URL, new("")) != "") {
		return h.Confine("the settings")
	}
	if err := h.checkAgents(change.Agents); err != nil {
		return err
	}
	defer h.Activity.Touch()
	return config.Save(h.Config.Home, change)
}

// RestoreSettings puts back the whole text that the settings file had.
func (h *Home) RestoreSettings(text []byte) error {
	defer h.Activity.Touch()
	return textfile.Replace(h.SettingsPath(), text, 0o600)
}

// checkAgents refuses to turn off an agent that does not exist, as the one that was meant would be read.
func (h *Home) checkAgents(agents map[string]bool) error {
	known := source.FindAgents("")
	for _, id := range slices.Sorted(maps.Keys(agents)) {
		if !agents[id] && !slices.Contains(known, strings.ToLower(id)) {
			return reply.Errorf(reply.BadSettings, "%s: agents has %q: use %s", h.SettingsPath(), id, strings.Join(known, ", "))
		}
	}
	return nil
}

// Confine refuses, in a demo, what would reach a file or a host outside the journal.
func (h *Home) Confine(what string) error {
	if h.Config.Confined {
		return reply.Deny(reply.OutOfScope, what, "the demo reaches none of your files, and no model; run cce without --demo")
	}
	return nil
}

// Model returns a client for the model that the user has set. With none, the error is a NoModel.
func (h *Home) Model() (*model.Client, error) {
	settings, err := h.Settings()
	if err != nil {
		return nil, err
	}
	return model.New(settings.Model, h.Config.Env.Getenv)
}

// SettingsPath returns the path of the settings file.
func (h *Home) SettingsPath() string { return config.Path(h.Config.Home) }
