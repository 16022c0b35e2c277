package web

import (
	"context"
	"errors"
	"strings"

	"github.com/labstack/echo/v4"

	"cce/engine/config"
	"cce/engine/ingest"
	"cce/engine/marks"
	"cce/engine/query"
	"cce/engine/repair"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/engine/setup"
	"cce/engine/window"
)

// The parameters of writes, as JSON or as a form.
type (
	windowParams struct {
		ID        string  `param:"id" json:"-"`
		Name      *string `form:"name" json:"name"`
		Note      *string `form:"note" json:"note"`
		Workspace string  `form:"workspace" json:"workspace"`
		From      string  `form:"from" json:"from"`
		To        string  `form:"to" json:"to"`
	}
	markParams struct {
		Session string  `form:"session" json:"session"`
		Turn    string  `form:"turn" json:"turn"`
		Name    string  `form:"name" json:"name"`
		Title   string  `form:"title" json:"title"`
		Note    *string `form:"note" json:"note"`
		Remove  bool    `form:"remove" json:"remove"`
		Yes     bool    `form:"yes" json:"yes"`
	}
	retagParams struct {
		From string `form:"from" json:"from"`
		To   string `form:"to" json:"to"`
	}
	actionParams struct {
		ID       string  `param:"id" json:"-"`
		Session  string  `form:"session" json:"session"`
		Turn     string  `form:"turn" json:"turn"`
		Title    *string `form:"title" json:"title"`
		Details  *string `form:"details" json:"details"`
		Priority *string `form:"priority" json:"priority"`
		Status   *string `form:"status" json:"status"`
		Tags     *string `form:"tags" json:"tags"`
	}
	importParams struct {
		Paths         []string `form:"paths" json:"paths"`
		AcceptForgets bool     `form:"accept_forgets" json:"accept_forgets"`
	}
	setupParams struct {
		setup.Request
		Yes bool `form:"yes" json:"yes"`
	}
)

type repairParams struct {
	From       string `json:"from" form:"from"`
	AcceptLoss bool   `json:"accept_loss" form:"accept_loss"`
}

type scrubParams struct {
	Sessions []string `json:"sessions" form:"sessions"`
	Yes      bool     `json:"yes" form:"yes"`
}

func (p windowParams) name() string {
	if p.Name == nil {
		return ""
	}
	return *p.Name
}

func (p markParams) ref() query.Ref { return query.Ref{Session: p.Session, Turn: p.Turn} }

func (p actionParams) change() marks.ActionChange {
	return marks.ActionChange{Title: p.Title, Details: p.Details, Priority: p.Priority, Status: p.Status, Tags: p.Tags}
}

// writes are the POST routes, of the API and of the pages' forms alike.
func (s *server) writes() map[string]operation {
	e := s.engine
	closeWindow := ofID(e.Windows.Close)
	return map[string]operation{
		"/sync":   plain(e.Syncer.Sync),
		"/verify": plain(e.Repair.Verify),
		"/repair": bound(func(ctx context.Context, p repairParams) (result.Repair, error) {
			return e.Repair.Run(ctx, repair.Options(p))
		}),
		"/scrub": bound(func(ctx context.Context, p scrubParams) (result.Scrub, error) {
			return e.Scrubber.Run(ctx, p.Sessions, p.Yes)
		}),
		"/rebuild":  plain(e.Repair.Rebuild),
		"/index":    plain(s.refreshIndex),
		"/import":   s.importFiles,
		"/settings": s.saveSettings,
		"/setup":    bound(s.setUp),
		"/doctor":   plain(e.Doctor.Run),
		"/forget": bound(func(ctx context.Context, p markParams) (result.Forget, error) {
			return e.Forget.Session(ctx, p.Session, p.Yes)
		}),

		"/windows": bound(func(ctx context.Context, p windowParams) (result.WindowChange, error) {
			return e.Windows.Start(ctx, p.name(), p.Workspace)
		}),
		"/windows/past": bound(func(ctx context.Context, p windowParams) (result.WindowChange, error) {
			return e.Windows.Add(ctx, window.PastWindow{Name: p.name(), Workspace: p.Workspace, From: p.From, To: p.To})
		}),
		"/windows/close":     closeWindow,
		"/windows/:id/close": closeWindow,
		"/windows/:id": bound(func(ctx context.Context, p windowParams) (result.WindowChange, error) {
			return e.Windows.Edit(ctx, p.ID, p.Name, p.Note)
		}),
		"/windows/:id/delete": ofID(e.Windows.Delete),

		"/tag": bound(func(ctx context.Context, p markParams) (result.Mark, error) {
			return e.Marks.Tag(ctx, p.ref(), p.Name, p.Remove)
		}),
		"/bookmark": bound(func(ctx context.Context, p markParams) (result.Mark, error) {
			return e.Marks.Bookmark(ctx, p.ref(), p.Note, p.Remove)
		}),
		"/rename": bound(func(ctx context.Context, p markParams) (result.Mark, error) {
			return e.Marks.Rename(ctx, p.Session, p.Title)
		}),
		"/retag": bound(func(ctx context.Context, p retagParams) (result.Done, error) {
			return e.Marks.RenameTag(ctx, p.From, p.To)
		}),

		"/actions": bound(func(ctx context.Context, p actionParams) (result.Action, error) {
			change := p.change()
			change.NewID = writeIDIn(ctx)
			return e.Marks.AddAction(ctx, query.Ref{Session: p.Session, Turn: p.Turn}, change)
		}),
		"/actions/:id": bound(func(ctx context.Context, p actionParams) (result.Action, error) {
			return e.Marks.ChangeAction(ctx, p.ID, p.change())
		}),
		"/actions/:id/delete": ofID(e.Marks.DeleteAction),
	}
}

// refreshIndex is how another process has the index, which this one holds, brought up to date.
func (s *server) refreshIndex(ctx context.Context) (result.Done, error) {
	return result.Done{Code: reply.Rebuilt, Message: "The search index is up to date."}, s.engine.Indexer.Refresh(ctx)
}

func (s *server) saveSettings(c echo.Context) (reply.Outcome, error) {
	change, err := bind[config.Change](c)
	if err != nil {
		return nil, err
	}
	// A page never shows the key, so its blank field leaves the key as it is.
	if !isAPI(c) && c.FormValue("model.key") == "" && c.FormValue("forget_key") == "" {
		change.Model.Key = nil
	}
	return result.Done{Code: reply.SettingsSaved, Message: "Saved the settings."}, s.engine.Home.SaveSettings(change)
}

// setUp only lists the changes, unless they are confirmed.
func (s *server) setUp(_ context.Context, p setupParams) (result.Setup, error) {
	if err := s.engine.Home.Confine("the editor's settings"); err != nil {
		return result.Setup{}, err
	}
	plan, err := setup.Plan(s.engine.Home.Config, p.Request)
	if err != nil {
		return plan, err
	}
	return setup.Apply(plan, func(result.FileChange) bool { return p.Yes })
}

func (s *server) importPaths(ctx context.Context, p importParams) (result.Sync, error) {
	if err := s.engine.Home.Confine(strings.Join(p.Paths, ", ")); err != nil {
		return result.Sync{}, err
	}
	return s.engine.Importer.Import(ctx, p.Paths, p.AcceptForgets)
}

// importFiles takes uploads, or paths on this machine.
func (s *server) importFiles(c echo.Context) (_ reply.Outcome, err error) {
	ctx, request := c.Request().Context(), c.Request()
	if !strings.HasPrefix(request.Header.Get(echo.HeaderContentType), echo.MIMEMultipartForm) {
		return bound(s.importPaths)(c)
	}
	// All of it is kept in memory: a temporary file would hold private text outside the journal.
	if err := request.ParseMultipartForm(maxUpload); err != nil {
		return nil, reply.Errorf(reply.BadRequest, "The upload cannot be read: %w.", err)
	}
	var uploads []ingest.Upload
	for _, header := range request.MultipartForm.File["files"] {
		file, openErr := header.Open()
		if openErr != nil {
			return nil, openErr
		}
		defer func() { err = errors.Join(err, file.Close()) }()
		uploads = append(uploads, ingest.Upload{Name: header.Filename, Content: file, Size: header.Size})
	}
	return s.engine.Importer.ImportUploads(ctx, uploads)
}

func (s *server) openJournal(echo.Context) (reply.Outcome, error) {
	path := s.engine.Store.JournalPath()
	if err := s.config.OpenFolder(path); err != nil {
		return nil, reply.Errorf(reply.SystemFailed, "This machine could not show %s: %w", path, err)
	}
	return result.Done{Code: reply.Retrieved, Message: "Opened " + path + "."}, nil
}
