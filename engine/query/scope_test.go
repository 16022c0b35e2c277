package query_test

import (
	"testing"

	"cce/engine/chat"
	. "cce/engine/enginetest"
	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/engine/search"
	"cce/engine/usage"
)

func TestEveryListKeepsToAnAgentOrABranch(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	ctx := t.Context()
	// An export can hold any agent's chat. Each turn is named after its branch.
	for id, branches := range map[string][]string{"copilot": {"main", "fix/a"}, "copilot-cli": {"fix/b"}, "ck3raven": {""}} {
		session := chat.Session{ID: id, Agent: id, Format: chat.FormatLog}
		for _, branch := range branches {
			session.Turns = append(session.Turns, chat.Turn{
				ID: "on " + branch, Prompt: "*tag: idea* " + id, Branch: branch, Time: w.Home.Now(),
				Parts: []chat.Part{{Type: chat.EditPart, Path: "/on " + branch, Text: "x"}},
			})
		}
		Must(w.Importer.Import(ctx, []string{w.Write(w.Path(id+".json"), Line(session.Exported()))}, false))
		for _, turn := range session.Turns {
			Must(w.Marks.Bookmark(ctx, query.Ref{Session: id, Turn: turn.ID}, nil, false))
		}
	}
	for scope, want := range map[query.Scope]struct{ sessions, turns []string }{
		{Agent: "copilot"}:                  {[]string{"copilot"}, []string{"on main", "on fix/a"}},
		{Agent: "copilot cli"}:              {[]string{"copilot-cli"}, []string{"on fix/b"}},
		{Agent: "CK"}:                       {[]string{"ck3raven"}, []string{"on "}},
		{Branch: "main"}:                    {[]string{"copilot"}, []string{"on main"}},
		{Branch: "*"}:                       {[]string{"copilot", "copilot-cli"}, []string{"on main", "on fix/a", "on fix/b"}},
		{Agent: "copilot", Branch: "fix/*"}: {[]string{"copilot"}, []string{"on fix/a"}},
	} {
		sessions := Must(w.Sessions.List(ctx, query.SessionFilter{Scope: scope}, query.Page{})).Sessions
		w.SameSet("sessions", Each(sessions, func(s *chat.SessionSummary) string { return s.Agent }), want.sessions)
		moments := Must(w.Timeline.Moments(ctx, nil, scope, query.Page{})).Moments
		w.SameSet("moments", Each(moments, func(m result.Moment) string { return m.TurnID }), want.turns)
		bookmarks := Must(w.Timeline.Bookmarks(ctx, scope)).Bookmarks
		w.SameSet("bookmarks", Each(bookmarks, func(b result.Bookmark) string { return b.TurnID }), want.turns)
		files := Must(w.Files.List(ctx, "", scope, query.Page{})).Files
		w.SameSet("files", Each(files, func(f result.File) string { return f.Path[1:] }), want.turns)
		w.Equal("usage", Must(w.Usage.Report(ctx, usage.Request{Scope: scope})).Total.Turns, len(want.turns))
		w.Equal("timeline", Must(w.Timeline.List(ctx, query.TimelineFilter{Scope: scope})).Heat[w.Home.Now().Day()], len(want.turns))
	}
	for text, want := range map[string]int{
		"agent:copilot": 2, "idea agent:copilot-cli agent:ck3raven": 2, "-agent:copilot branch:fix/*": 1, "branch:main": 1, "agent:nobody": 0,
	} {
		w.Equal(text, Must(w.Search.Find(ctx, text, search.Options{})).Total, want)
	}
	w.Refused(reply.BadRequest, ErrOf(w.Usage.Report(ctx, usage.Request{Scope: query.Scope{Agent: "nobody"}})), `"nobody"`, "copilot-cli")
}
