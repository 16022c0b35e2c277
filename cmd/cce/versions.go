package main

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"strconv"

	"cce/engine"
	"cce/engine/chat"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/engine/versions"
)

type versionsCommand struct {
	File    string `arg:"" help:"A file that a chat edited. It may be gone."`
	ID      string `arg:"" optional:"" help:"A version's id, or the start of it. Its text goes to stdout."`
	Output  string `short:"o" help:"Write the version to this file, which is replaced." placeholder:"PATH"`
	Yes     bool   `help:"Replace that file even if no version has its text."`
	Project string `help:"The project, if several remotes have a file of this path."`
}

func (versionsCommand) Help() string {
	return `Examples:

    cce versions internal/retry.go
    cce versions internal/retry.go 3f9a | diff - internal/retry.go
    cce versions internal/retry.go 3f9a -o internal/retry.go`
}

func (c versionsCommand) Run(ctx context.Context, a *app) error {
	if c.ID != "" {
		return c.get(ctx, a)
	}
	return lookUp(ctx, a, func(e *engine.Engine) (result.Versions, error) {
		if c.Output != "" {
			return result.Versions{}, reply.Errorf(reply.BadRequest, "Name the version to write: cce versions FILE ID -o PATH.")
		}
		return e.Versions.List(ctx, c.File, c.Project)
	}, func(p *printer, list result.Versions) {
		table(p, "ID\tWHEN\tLINES\tTEXT\tFROM\tPROMPT", list.Versions, func(v result.Version) []string {
			state := "exact"
			if v.Current {
				state = "as now"
			} else if !v.Exact {
				state = "not exact"
			}
			return []string{v.ID, when(v.Time), strconv.Itoa(v.Lines), state, v.Label() + " " + refOf(v.TurnRef), chat.Excerpt(v.Headline, 60)}
		})
		p.summary(list)
	})
}

func (c versionsCommand) get(ctx context.Context, a *app) error {
	return lookUp(ctx, a, func(e *engine.Engine) (result.VersionText, error) {
		list, err := e.Versions.List(ctx, c.File, c.Project)
		if err != nil {
			return result.VersionText{}, err
		}
		version, err := versions.Find(list, c.ID)
		switch {
		case err != nil:
		case !isStdout(c.Output):
			if err = c.checkOutput(list); err == nil {
				version.SavedTo, err = saveFile(c.Output, "", []byte(version.Content))
			}
		case !a.JSON:
			if !version.Exact {
				a.errs.line("note: this text is not exact: %s.", version.Doubt)
			}
			_, err = io.WriteString(os.Stdout, version.Content)
			err = errors.Join(err, a.errs.flush())
		}
		return version, err
	}, func(p *printer, version result.VersionText) {
		if version.SavedTo != "" {
			p.summary(version)
		}
	})
}

// checkOutput refuses a folder and, unless that is confirmed, a file whose text could not be got back.
func (c versionsCommand) checkOutput(list result.Versions) error {
	info, err := os.Stat(c.Output)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case info.IsDir():
		return reply.Errorf(reply.BadRequest, "%s is a folder: -o needs the name of the file to write.", c.Output)
	case c.Yes || !info.Mode().IsRegular() || info.Size() == 0:
		return nil
	}
	for _, version := range list.Versions {
		if int64(len(version.Text)) != info.Size() {
			continue
		}
		if text, err := os.ReadFile(c.Output); err != nil || string(text) == version.Text {
			return err
		}
	}
	return reply.Errorf(reply.Unconfirmed, "No version has the text that is now in %s, so it would be lost. "+
		"Name another file, or confirm it with --yes.", c.Output)
}
