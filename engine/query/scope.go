package query

import (
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/engine/source"
)

// Scope narrows a list to the turns of a project, an agent, a git branch and a machine. An empty field lets all through.
type Scope struct {
	Project string `query:"project" help:"Only this project, by name, folder or key."`
	Agent   string `query:"agent" help:"Only this agent, such as claude-code."`
	Branch  string `query:"branch" help:"Only this git branch; * is any text."`
	Machine string `query:"machine" help:"Only this machine, by name."`
}

// scopeTest applies a Scope to one snapshot.
type scopeTest struct {
	snapshot *Snapshot
	// inScope tests all but the branch, and onBranch is nil if any will do.
	inScope  func(*chat.SessionSummary) bool
	onBranch func(string) bool
}

func (s *Snapshot) test(scope Scope) (scopeTest, error) {
	inProject := s.InProject(scope.Project)
	if anywhere, isNamed := inProject, chat.Wildcard(scope.Machine); scope.Machine != "" {
		inProject = func(session *chat.SessionSummary) bool {
			return slices.ContainsFunc(session.Machines, isNamed) && anywhere(session)
		}
	}
	t := scopeTest{snapshot: s, inScope: inProject}
	if scope.Branch != "" {
		matches := chat.Wildcard(scope.Branch)
		t.onBranch = func(branch string) bool { return branch != "" && matches(branch) }
	}
	if scope.Agent == "" {
		return t, nil
	}
	agents := source.FindAgents(scope.Agent)
	t.inScope = func(session *chat.SessionSummary) bool {
		return slices.Contains(agents, session.Agent) && inProject(session)
	}
	if len(agents) == 0 {
		return t, reply.Errorf(reply.BadRequest, "There is no agent %q: use %s.", scope.Agent, strings.Join(source.FindAgents(""), ", "))
	}
	return t, nil
}

func (t scopeTest) turn(session *chat.SessionSummary, turn *chat.TurnSummary) bool {
	return t.inScope(session) && (t.onBranch == nil || t.onBranch(session.BranchOf(turn)))
}

// session reports whether any turn of a session passes.
func (t scopeTest) session(session *chat.SessionSummary) bool {
	return t.inScope(session) && (t.onBranch == nil ||
		slices.ContainsFunc(session.Turns, func(turn chat.TurnSummary) bool { return t.onBranch(session.BranchOf(&turn)) }))
}

func (t scopeTest) ref(ref result.TurnRef) bool {
	session := t.snapshot.Session(ref.SessionID)
	if ref.TurnID == "" {
		return t.session(session)
	}
	return t.inScope(session) && (t.onBranch == nil || t.onBranch(ref.Branch))
}

// narrowed returns the turns of parts that pass.
func (t scopeTest) narrowed(parts []SessionTurns) (kept []SessionTurns) {
	for _, part := range parts {
		if !t.inScope(part.Session) {
			continue
		}
		if t.onBranch != nil {
			part = part.where(func(turn *chat.TurnSummary) bool { return t.turn(part.Session, turn) })
		}
		if len(part.Turns) > 0 {
			kept = append(kept, part)
		}
	}
	return kept
}
