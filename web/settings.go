package web

import (
	"context"
	"strings"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"cce/engine/config"
	"cce/engine/home"
	"cce/engine/ingest"
	"cce/engine/remote"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/engine/setup"
	"cce/views"
	"cce/views/form"
	"cce/views/ui"
)

type setupParams struct {
	setup.Request
	Yes bool `form:"yes" json:"yes"`
}

func settingsRoutes(r *router, remotes *remote.Service, place *home.Home, syncer *ingest.Syncer) {
	show := func(ctx context.Context, frame ui.Frame, _ struct{}) (templ.Component, error) {
		shown, err := settingsForm(place)
		if err == nil && shown.Problem == "" {
			shown.Exclusions, err = syncer.ExclusionMatches(ctx, shown.Exclude)
		}
		if err == nil && !frame.Demo {
			shown.Remote = new(result.Remote)
			*shown.Remote, err = remoteStatus(ctx, remotes)
		}
		return views.Settings(frame, shown), err
	}
	page(r, "/settings", show)
	page(r, "/knowledge/settings", show)
	current := func(context.Context, target) (form.Fields, error) {
		shown, err := settingsForm(place)
		return form.OfSettings(shown.Settings), err
	}
	r.edit("/settings", current, func(c echo.Context) (reply.Outcome, error) { return saveSettings(c, place) })
	// This changes nothing: it shows what the exclusions would match, as they are typed.
	r.POST("/settings/matches", r.retrying(func(c echo.Context) error {
		var entries []string
		for line := range strings.Lines(c.FormValue("exclude")) {
			if entry := strings.TrimSpace(line); entry != "" {
				entries = append(entries, entry)
			}
		}
		matches, err := syncer.ExclusionMatches(c.Request().Context(), entries)
		if err != nil {
			return err
		}
		return render(c, views.ExclusionMatches(matches))
	}))
	modelRoutes(r, place)
	r.write("/setup", bound(func(ctx context.Context, p setupParams) (result.Setup, error) { return setUp(ctx, place, p) }))
}

// settingsForm reads settings that may be wrong, since its page is where they are mended.
func settingsForm(place *home.Home) (shown views.SettingsForm, err error) {
	shown.Path = place.SettingsPath()
	shown.Settings, err = place.Settings()
	if reply.CodeOf(err) == reply.BadSettings {
		shown.Problem = err.Error()
		shown.Settings, err = config.Salvage(place.Config.Home)
	}
	shown.HasKey, shown.Model.Key = shown.Model.Key != "", ""
	shown.Overridden = place.Config.Env.Getenv("CCE_MODEL_URL") != ""
	return shown, err
}

func changeIn(c echo.Context) (config.Change, error) {
	change, err := bind[config.Change](c)
	// A page never shows the key, so its blank field leaves the key as it is.
	if !isAPI(c) && c.FormValue("model.key") == "" && c.FormValue("forget_key") == "" {
		change.Model.Key = nil
	}
	return change, err
}

func saveSettings(c echo.Context, place *home.Home) (reply.Outcome, error) {
	change, err := changeIn(c)
	if err != nil {
		return nil, err
	}
	if !isAPI(c) {
		shown, _ := settingsForm(place) // settings that cannot be read fail the save
		change.Agents = form.ChangedAgents(shown.Settings, c.FormValue)
	}
	return undoable(c.Request().Context(),
		func(context.Context) ([]byte, error) { return config.Text(place.Config.Home) },
		func() (result.Done, error) {
			return result.Done{Code: reply.SettingsSaved, Message: "Saved the settings."}, place.SaveSettings(change)
		},
		func(_ context.Context, text []byte) error { return place.RestoreSettings(text) })
}

// setUp only lists the changes, unless they are confirmed.
func setUp(ctx context.Context, place *home.Home, p setupParams) (result.Setup, error) {
	if err := place.Confine("the editor's settings"); err != nil {
		return result.Setup{}, err
	}
	plan, err := setup.Plan(ctx, place.Config, p.Request)
	if err != nil {
		return plan, err
	}
	return setup.Apply(plan, func(result.FileChange) bool { return p.Yes }), nil
}
