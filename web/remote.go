package web

import (
	"context"

	"github.com/labstack/echo/v4"

	"cce/engine/remote"
	"cce/engine/reply"
	"cce/engine/result"
)

type remoteParams struct {
	URL        string `json:"url" form:"url"`
	Name       string `json:"name" form:"name"`
	Passphrase string `json:"passphrase" form:"passphrase"`
	// Again is the passphrase once more, which a form asks for if the remote is new.
	Again string `json:"-" form:"again"`
}

func remoteRoutes(r *router, remotes *remote.Service) {
	r.read("/remote", plain(remotes.Status))
	r.write("/remote", func(c echo.Context) (reply.Outcome, error) {
		p, err := bind[remoteParams](c)
		if err != nil {
			return nil, err
		}
		target := remote.Target{URL: p.URL, Name: p.Name, Passphrase: func(isNew bool) (string, error) {
			if isNew && !isAPI(c) && p.Again != p.Passphrase {
				return "", reply.Errorf(reply.BadRequest, "This remote is new, so type its passphrase twice, the same both times.")
			}
			return p.Passphrase, nil
		}}
		// The server's next round, in a moment, does the rest.
		return remotes.Set(c.Request().Context(), target)
	})
	r.write("/remote/unset", plain(remotes.Unset))
	r.write("/remote/verify", plain(remotes.Verify))
	r.write("/remote/accept-loss", plain(remotes.AcceptLoss))
}

// remoteStatus shows settings that are damaged as a failure, since the page is where they are set again.
func remoteStatus(ctx context.Context, remotes *remote.Service) (result.Remote, error) {
	status, err := remotes.Status(ctx)
	if reply.CodeOf(err) == reply.BadSettings {
		return result.Remote{Failure: err.Error()}, nil
	}
	return status, err
}
