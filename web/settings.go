package web

import (
	"context"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"cce/engine/config"
	"cce/engine/reply"
	"cce/views"
	"cce/views/ui"
)

// settingsForm reads settings that may be wrong, since its page is where they are mended.
func (s *server) settingsForm() (form views.SettingsForm, err error) {
	form.Path = s.engine.Home.SettingsPath()
	if form.Settings, err = s.engine.Home.Settings(); reply.CodeOf(err) == reply.BadSettings {
		form.Problem = err.Error()
		form.Settings, err = config.Salvage(s.engine.Home.Config.Home)
	}
	form.HasKey, form.Model.Key = form.Model.Key != "", ""
	form.Overridden = s.engine.Home.Config.Env.Getenv("CCE_MODEL_URL") != ""
	return form, err
}

func (s *server) settings(c echo.Context) error {
	return page(s, c, func(_ context.Context, frame ui.Frame, _ struct{}) (templ.Component, error) {
		form, err := s.settingsForm()
		return views.Settings(frame, form), err
	})
}
