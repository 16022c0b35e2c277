package engine_test

import (
	"os"
	"path/filepath"
	"testing"

	"cce/engine/chat"
	"cce/engine/config"
	"cce/engine/marks"
	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/engine/search"
)

func (w *world) saveIn(project, id string) {
	w.write(w.storage(project, "chatSessions", id+".jsonl"), opening(id, w.turns("about "+id)...))
}

// saveCLI writes a Copilot CLI session that was started in a folder.
func (w *world) saveCLI(id, folder string) {
	w.write(filepath.Join(w.user, ".copilot", "session-state", id, "events.jsonl"),
		line(obj{"type": "session.start", "data": obj{"sessionId": id, "context": obj{"cwd": folder}}}),
		line(obj{"type": "user.message", "id": id + "-1", "data": obj{"content": "about " + id}}))
}

func (w *world) wantProject(project string, want ...string) {
	w.t.Helper()
	list := must(w.Sessions.List(w.t.Context(), query.SessionFilter{Project: project}, query.Page{}))
	w.sameSet("the sessions of "+project, each(list.Sessions, func(s *chat.SessionSummary) string { return s.ID }), want)
}

func TestSessionsGoToTheProjectOfTheirFolder(t *testing.T) {
	t.Parallel()
	w, ctx := newWorld(t), t.Context()
	w.saveIn("shop", "editor")
	w.saveIn("shopping", "neighbour")
	w.saveCLI("below", filepath.Join(w.project("shop"), "api"))
	w.saveCLI("at-home", w.user)
	w.write(filepath.Join(w.user, ".config", "Code", "User", "globalStorage", "emptyWindowChatSessions", "loose.jsonl"), opening("loose", w.turns("about loose")...))
	w.sync()
	w.wantProject("shop", "editor", "below")
	unassigned := func() int { return len(must(w.Projects.List(ctx)).Unassigned) }
	w.equal("unassigned", unassigned(), 1)
	must(w.Marks.Bind(ctx, "loose", "", true))
	w.equal("unassigned once dismissed", unassigned(), 0)

	must(w.Marks.Bind(ctx, "loose", "shopping", false))
	must(w.Marks.Bind(ctx, "editor", w.project("shopping"), false))
	w.always(func() {
		w.wantProject("shop", "below")
		w.equal("a bound session's name and folder", []string{w.show("editor").Workspace.Name, w.show("editor").Workspace.Path}, []string{"shopping", w.project("shop")})
		w.wantProject("shopping", "neighbour", "loose", "editor")
	})
	must(w.Marks.Bind(ctx, "editor", "", false))
	w.wantProject("shop", "editor", "below")
	w.refused(reply.NotFound, errOf(w.Marks.Bind(ctx, "loose", "nowhere", false)))
}

func TestProjectsMergeAndSplit(t *testing.T) {
	t.Parallel()
	w, ctx := newWorld(t), t.Context()
	w.write(filepath.Join(w.user, ".config", "Code", "User", "workspaceStorage", "moved", "workspace.json"), line(obj{"folder": fileURI(filepath.Join(w.user, "old", "shop"))}))
	w.write(filepath.Join(w.user, ".config", "Code", "User", "workspaceStorage", "moved", "chatSessions", "before.jsonl"), opening("before", w.turns("about before")...))
	w.saveIn("shop", "main")
	w.saveIn("feature", "branch")
	w.write(filepath.Join(w.project("feature"), ".git"), "gitdir: "+filepath.ToSlash(w.project("shop"))+"/.git/worktrees/feature\n")
	w.sync()
	merges := must(w.Projects.SuggestMerges(ctx)).Merges
	w.sameSet("merges", each(merges, func(m result.Merge) string { return m.From.Path + " " + m.Into.Path }),
		[]string{w.project("feature") + " " + w.project("shop"), filepath.Join(w.user, "old", "shop") + " " + w.project("shop")})
	w.refused(reply.Ambiguous, errOf(w.Projects.Find(ctx, "shop")))
	for _, merge := range merges {
		must(w.Marks.ChangeProject(ctx, merge.Into.Key, marks.ProjectChange{Merge: merge.From.Key, Name: "Tea shop"}))
	}
	w.always(func() {
		w.wantProject("tea shop", "before", "main", "branch")
		w.equal("projects", len(must(w.Timeline.Totals(ctx)).Projects), 1)
		w.equal("hits", must(w.Search.Find(ctx, "about project:feature", search.Options{})).Total, 3)
	})
	must(w.Marks.ChangeProject(ctx, "Tea shop", marks.ProjectChange{Split: w.project("shop")}))
	w.wantProject("Tea shop", "before", "branch")
	w.wantProject(w.project("shop"), "main")
}

func TestAWorkspacesParticipantChatsAreRead(t *testing.T) {
	t.Parallel()
	w, ctx := newWorld(t), t.Context()
	const id = "ck3raven-20260130-0a1b2c3d"
	w.storage("shop")
	path := filepath.Join(w.project("shop"), ".ck3raven", "chats", "2026-01-30", "session_"+id+".jsonl")
	w.write(path, read(filepath.Join("..", "testdata", "formats", "ck3raven.jsonl")))
	w.sync()
	before := read(path)
	must(w.Marks.ChangeAction(ctx, query.Last, marks.ActionChange{Status: new("done")}))
	must(w.Marks.Tag(ctx, query.Ref{Session: query.Last}, "mine", false))
	w.equal("the source", read(path), before)
	w.ok(os.Remove(path))
	w.always(func() {
		w.wantProject("shop", id)
		w.sameSet("moments", each(must(w.Timeline.Moments(ctx, nil, query.Page{})).Moments, func(m result.Moment) string { return m.Tag + " " + m.TurnID }), []string{"modding ", "conflict t0001", "mine t0002"})
		w.equal("actions", each(must(w.Marks.Actions(ctx, true)).Actions, func(a chat.Action) string { return a.Title + " " + a.Status + " " + a.TurnID }), []string{"Write a patch done t0001"})
		w.equal("hits", must(w.Search.Find(ctx, "brave patch", search.Options{})).Mode, "all")
	})
}

func TestARenamedProjectGoesByItsNewName(t *testing.T) {
	t.Parallel()
	w, ctx := newWorld(t), t.Context()
	w.saveIn("shop", "early")
	w.saveIn("blog", "other")
	w.sync()
	must(w.Marks.ChangeProject(ctx, "shop", marks.ProjectChange{Name: "Store"}))
	w.refused(reply.BadRequest, errOf(w.Marks.ChangeProject(ctx, "blog", marks.ProjectChange{Name: "store"})))
	w.always(func() { w.equal("the name", w.show("early").Workspace.Name, "Store") })
	w.equal("a window's folder", must(w.Windows.Start(ctx, "Sale", "Store")).Window.Workspace.Path, w.show("early").Workspace.Path)
	_, said := must(w.Windows.Edit(ctx, "sale", new("Clearance"), nil)).Summary()
	w.equal("renaming a window by its name", said, "Renamed “Sale” to “Clearance”.")

	w.ok(w.Home.SaveSettings(config.Change{Exclude: []string{"store"}}))
	must(w.Marks.ChangeProject(ctx, "Store", marks.ProjectChange{Name: "Market"}))
	w.saveIn("shop", "late")
	w.sync()
	w.wantSessions("early", "other")
}
