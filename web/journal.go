package web

import (
	"context"

	"github.com/labstack/echo/v4"

	"cce/engine/repair"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/engine/store"
)

type repairParams struct {
	From       string `json:"from" form:"from"`
	AcceptLoss bool   `json:"accept_loss" form:"accept_loss"`
}

func journalRoutes(r *router, journal *store.Store, repairs *repair.Service, openFolder func(path string) error) {
	r.write("/verify", plain(repairs.Verify))
	r.write("/rebuild", plain(repairs.Rebuild))
	r.write("/repair", bound(func(ctx context.Context, p repairParams) (result.Repair, error) {
		return repairs.Run(ctx, repair.Options(p))
	}))
	r.POST("/journal/open", r.answerForm(func(echo.Context) (reply.Outcome, error) {
		path := journal.JournalPath()
		if err := openFolder(path); err != nil {
			return nil, reply.Errorf(reply.SystemFailed, "This machine could not show %s: %w", path, err)
		}
		return result.Done{Code: reply.Retrieved, Message: "Opened " + path + "."}, nil
	}))
}
