package setup_test

import (
	"os"
	"path/filepath"
	"testing"

	. "cce/engine/enginetest"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/engine/setup"
)

const usersServers = "{\n  // my server\n  \"servers\": {\n    \"mine\": {\"command\": \"mine\"}\n  }\n}\n"

func all(result.FileChange) bool { return true }

func planned(w *World, request setup.Request) []string {
	return Each(Must(setup.Plan(w.T.Context(), w.Config(), request)).Changes, func(c result.FileChange) string {
		return c.Action + " " + filepath.Base(c.Path)
	})
}

func TestInstallingAndRemovingKeepTheUsersEntries(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	servers := w.Write("shop/.vscode/mcp.json", usersServers)
	install, remove := setup.Request{Workspace: "shop"}, setup.Request{Workspace: "shop", Remove: true}
	w.SameSet("the plan", planned(w, install),
		[]string{"update mcp.json", "create .mcp.json", "create cce.json", "create ck3raven.agent.md"})
	w.Equal("the file after planning", w.Read(servers), usersServers)

	setup.Apply(Must(setup.Plan(w.T.Context(), w.Config(), install)), all)
	w.Holds("the servers", w.Read(servers), "// my server", `"mine"`, `"cce"`)
	w.SameSet("a second plan", planned(w, install), nil)

	w.SameSet("the plan to remove", planned(w, remove),
		[]string{"update mcp.json", "delete .mcp.json", "delete cce.json", "delete ck3raven.agent.md"})
	setup.Apply(Must(setup.Plan(w.T.Context(), w.Config(), remove)), all)
	w.Equal("the file after removing", w.Read(servers), usersServers)
}

func TestOnlyWantedChangesAreApplied(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.OK(os.Mkdir(w.Path("shop"), 0o700))
	request := setup.Request{Workspace: "shop", NoAgent: true, Events: []string{" precompact"}}
	setup.Apply(Must(setup.Plan(w.T.Context(), w.Config(), request)), func(c result.FileChange) bool { return filepath.Base(c.Path) == "cce.json" })
	w.Holds("the hooks", w.Read("shop/.github/hooks/cce.json"), "PreCompact", "!SessionStart")
	w.SameSet("what is left", planned(w, request), []string{"create mcp.json", "create .mcp.json"})
}

func TestABadRequestOrFileGivesNoPlan(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	servers := w.Write("shop/.vscode/mcp.json", `{"servers": `)
	w.Refused(reply.BadSettings, ErrOf(setup.Plan(w.T.Context(), w.Config(), setup.Request{Workspace: "shop"})), servers)
	w.Refused(reply.NotFound, ErrOf(setup.Plan(w.T.Context(), w.Config(), setup.Request{Workspace: "blog"})), w.Path("blog"))
	w.Refused(reply.BadRequest, ErrOf(setup.Plan(w.T.Context(), w.Config(), setup.Request{Events: []string{"Lunch"}})), "Lunch", "SessionStart")
}
