package query_test

import (
	"os"
	"path/filepath"
	"testing"

	"cce/engine/chat"
	"cce/engine/config"
	. "cce/engine/enginetest"
	"cce/engine/marks"
	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/engine/search"
	"cce/engine/window"
)

func saveIn(w *World, project, id string) {
	w.Write(w.Storage(project, "chatSessions", id+".jsonl"), Opening(id, w.Turns("about "+id)...))
}

func TestSessionsGoToTheProjectOfTheirFolder(t *testing.T) {
	t.Parallel()
	w, ctx := New(t, nil), t.Context()
	saveIn(w, "shop", "editor")
	saveIn(w, "shopping", "neighbour")
	w.SaveCLI("below", filepath.Join(w.ProjectDir("shop"), "api"))
	w.SaveCLI("at-home", w.User)
	w.Write(filepath.Join(w.User, ".config", "Code", "User", "globalStorage", "emptyWindowChatSessions", "loose.jsonl"), Opening("loose", w.Turns("about loose")...))
	w.Sync()
	w.WantProject("shop", "editor", "below")
	for _, folder := range []string{"./src/shop", "./src/shopping/../shop/web", "~/src/shop", filepath.Join(w.ProjectDir("shop"), "web")} {
		w.WantProject(folder, "editor", "below")
	}
	unassigned := func() int { return len(Must(w.Projects.List(ctx)).Unassigned) }
	w.Equal("unassigned", unassigned(), 1)
	Must(w.Marks.Bind(ctx, "loose", "", true))
	w.Equal("unassigned once dismissed", unassigned(), 0)

	Must(w.Marks.Bind(ctx, "loose", "shopping", false))
	Must(w.Marks.Bind(ctx, "editor", w.ProjectDir("shopping"), false))
	w.Always(func() {
		w.WantProject("shop", "below")
		w.Equal("a bound session's name and folder", []string{w.Show("editor").Workspace.Name, w.Show("editor").Workspace.Path}, []string{"shopping", w.ProjectDir("shop")})
		w.WantProject("shopping", "neighbour", "loose", "editor")
	})
	Must(w.Marks.Bind(ctx, "editor", "", false))
	w.WantProject("shop", "editor", "below")
	w.Refused(reply.NotFound, ErrOf(w.Marks.Bind(ctx, "loose", "nowhere", false)))
}

func TestProjectsMergeAndSplit(t *testing.T) {
	t.Parallel()
	w, ctx := New(t, nil), t.Context()
	w.Write(filepath.Join(w.User, ".config", "Code", "User", "workspaceStorage", "moved", "workspace.json"), Line(Obj{"folder": FileURI(filepath.Join(w.User, "old", "shop"))}))
	w.Write(filepath.Join(w.User, ".config", "Code", "User", "workspaceStorage", "moved", "chatSessions", "before.jsonl"), Opening("before", w.Turns("about before")...))
	saveIn(w, "shop", "main")
	saveIn(w, "feature", "branch")
	w.Write(filepath.Join(w.ProjectDir("feature"), ".git"), "gitdir: "+filepath.ToSlash(w.ProjectDir("shop"))+"/.git/worktrees/feature\n")
	w.Sync()
	merges := Must(w.Projects.SuggestMerges(ctx)).Merges
	w.SameSet("merges", Each(merges, func(m result.Merge) string { return m.From.Path + " " + m.Into.Path }),
		[]string{w.ProjectDir("feature") + " " + w.ProjectDir("shop"), filepath.Join(w.User, "old", "shop") + " " + w.ProjectDir("shop")})
	w.Refused(reply.Ambiguous, ErrOf(w.Projects.Find(ctx, "shop")))
	for _, merge := range merges {
		Must(w.Marks.ChangeProject(ctx, merge.Into.Key, marks.ProjectChange{Merge: merge.From.Key, Name: "Tea shop"}))
	}
	w.Always(func() {
		w.WantProject("tea shop", "before", "main", "branch")
		w.Equal("projects", len(Must(w.Timeline.Totals(ctx)).Projects), 1)
		w.Equal("hits", Must(w.Search.Find(ctx, "about project:feature", search.Options{})).Total, 3)
	})
	Must(w.Marks.ChangeProject(ctx, "Tea shop", marks.ProjectChange{Split: w.ProjectDir("shop")}))
	w.WantProject("Tea shop", "before", "branch")
	w.WantProject(w.ProjectDir("shop"), "main")
}

func TestAWorkspacesParticipantChatsAreRead(t *testing.T) {
	t.Parallel()
	w, ctx := New(t, nil), t.Context()
	const id = "ck3raven-20260130-0a1b2c3d"
	w.Storage("shop")
	path := filepath.Join(w.ProjectDir("shop"), ".ck3raven", "chats", "2026-01-30", "session_"+id+".jsonl")
	w.Write(path, string(Must(os.ReadFile("../../testdata/formats/ck3raven.jsonl"))))
	w.Sync()
	before := w.Read(path)
	Must(w.Marks.ChangeAction(ctx, query.Last, marks.ActionChange{Status: new("done")}))
	Must(w.Marks.Tag(ctx, query.Ref{Session: query.Last}, "mine", false))
	w.Equal("the source", w.Read(path), before)
	w.OK(os.Remove(path))
	w.Always(func() {
		w.WantProject("shop", id)
		w.SameSet("moments", Each(Must(w.Timeline.Moments(ctx, nil, query.Scope{}, query.Page{})).Moments, func(m result.Moment) string { return m.Tag + " " + m.TurnID }), []string{"modding ", "conflict t0001", "mine t0002"})
		w.Equal("actions", Each(Must(w.Marks.Actions(ctx, true)).Actions, func(a chat.Action) string { return a.Title + " " + a.Status + " " + a.TurnID }), []string{"Write a patch done t0001"})
		w.Equal("hits", Must(w.Search.Find(ctx, "brave patch", search.Options{})).Mode, "all")
	})
}

func TestARenamedProjectGoesByItsNewName(t *testing.T) {
	t.Parallel()
	w, ctx := New(t, nil), t.Context()
	saveIn(w, "shop", "early")
	saveIn(w, "blog", "other")
	w.Sync()
	Must(w.Marks.ChangeProject(ctx, "shop", marks.ProjectChange{Name: "Store"}))
	w.Refused(reply.BadRequest, ErrOf(w.Marks.ChangeProject(ctx, "blog", marks.ProjectChange{Name: "store"})))
	w.Always(func() { w.Equal("the name", w.Show("early").Workspace.Name, "Store") })
	w.Equal("a window's folder", Must(w.Windows.Start(ctx, "Sale", "Store")).Window.Workspace.Path, w.Show("early").Workspace.Path)
	_, said := Must(w.Windows.Edit(ctx, "sale", window.Changes{Name: new("Clearance")})).Summary()
	w.Equal("renaming a window by its name", said, "Renamed “Sale” to “Clearance”.")

	w.OK(w.Home.SaveSettings(config.Change{Exclude: []string{"store"}}))
	Must(w.Marks.ChangeProject(ctx, "Store", marks.ProjectChange{Name: "Market"}))
	saveIn(w, "shop", "late")
	w.Sync()
	w.WantSessions("early", "other")
}
