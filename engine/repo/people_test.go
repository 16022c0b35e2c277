package repo_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	. "cce/engine/enginetest"
	"cce/engine/result"
)

func TestEditsOfPartOfALineAndDeletionsAreFollowed(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	l.start("shop", "cart.go", oldCode, "refund.go", newCode)
	l.put("shop", "new.go", "var limit = computeLimit(order)\n")
	l.edit("shop", "s", "apple", "cart.go", "sumOfPrices", "sumWithTax")
	l.edit("shop", "s", "banana", "refund.go", "\treturn provider.SendRefund(order.ID, order.Amount)\n", "")
	l.edit("shop", "s", "cherry", "new.go", "computeLimit", "largestRefund")
	l.say("shop", "s", "damson", 0, replacing(l.in("shop", "cart.go"), "Total", "GrandSum"))
	l.Sync()
	open := func() []string {
		return Each(Must(l.Repo.Commits(t.Context(), "s", "")).Uncommitted,
			func(u result.Uncommitted) string { return fmt.Sprint(u.TurnID, " ", u.Lines, " ", u.Present) })
	}
	l.Equal("before the commit", open(), []string{"r-apple 1 true", "r-banana 1 true", "r-cherry 1 true", "r-damson 1 false"})
	l.commit("shop", "All of it")
	l.Equal("after it", open(), []string{"r-damson 1 false"})

	l.edit("plain", "p", "elder", "refund.go", "", newCode)
	l.Sync()
	_, summary := Must(l.Repo.Commits(t.Context(), "p", "")).Summary()
	l.Holds("with no history", summary, "unknown", "!0 commits")
}

func TestAPersonsRenameOrMoveIsNoChatsCommit(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	l.start("shop", "cart.go", oldCode)
	l.edit("shop", "s", "apple", "refund.go", "", newCode)
	l.commit("shop", "Add refunds")
	spaced := strings.ReplaceAll("\n"+newCode, "\n", " \n    ")
	l.OK(os.Remove(l.in("shop", "refund.go")))
	l.put("shop", "back.go", spaced)
	l.commit("shop", "Rename and format")
	l.wantCommit("HEAD")
	l.wantCommit("HEAD~2..HEAD", "apple: 4 lines, in refund.go")
	l.Equal("the session's commits", len(Must(l.Repo.Commits(t.Context(), "s", "")).Commits), 1)

	l.put("shop", "back.go", "// Moved.\n")
	l.put("shop", "cart.go", oldCode+spaced)
	l.commit("shop", "Move")
	l.wantCommit("HEAD")
}

func TestWhatATurnWasGivenIsNotItsWork(t *testing.T) {
	t.Parallel()
	const nobodys = "- - - - - -"
	l := newLab(t)
	l.start("shop")
	for _, name := range []string{"a.go", "b.go", "c.go", "d.go"} {
		l.put("shop", name, newCode)
	}
	l.say("shop", "a", "apple", 0, running("cat mine.go", newCode), writing(l.in("shop", "a.go"), newCode))
	l.say("shop", "b", "banana", 0, reading(l.in("shop", "mine.go"), newCode), writing(l.in("shop", "b.go"), newCode))
	l.say("shop", "c", "cherry save this:\n```\n"+newCode+"```", 0, writing(l.in("shop", "c.go"), newCode))
	l.say("shop", "d", "damson", 0, writing(l.in("shop", "d.go"), newCode), running("cat d.go", newCode))
	l.wantBlame("shop", "a.go", nobodys)
	l.wantBlame("shop", "b.go", nobodys)
	l.wantBlame("shop", "c.go", nobodys)
	l.wantBlame("shop", "d.go", "damson damson damson - damson -")
}

func TestWhatAnEarlierTurnWasGivenIsNotItsWork(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	l.start("shop")
	for _, name := range []string{"a", "b", "c", "d"} {
		l.put("shop", name+".go", newCode)
	}
	l.say("shop", "a", "apple is this right?\n```\n"+newCode+"```", 0)
	l.say("shop", "b", "banana", 0, reading(l.in("shop", "mine.go"), newCode))
	l.say("shop", "c", "cherry", 0, reading(l.in("shop", "c.go"), newCode))
	l.say("shop", "d", "damson", 0, reading(l.in("shop", "other.go"), oldCode))
	for _, name := range []string{"a", "b", "c", "d"} {
		l.say("shop", name, "hmm", 0)
		l.say("shop", name, "save", 0, writing(l.in("shop", name+".go"), newCode))
	}
	for _, name := range []string{"a", "b", "c"} {
		l.wantBlame("shop", name+".go", "- - - - - -")
	}
	l.wantBlame("shop", "d.go", "save save save - save -")
}

func TestAFileThatWasWrittenOverGetsItsLineEndsFromGit(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	crlf := strings.ReplaceAll(oldCode, "\n", "\r\n")
	l.start("shop", "same.go", crlf, "changed.go", "// Older.\r\n"+crlf, "plain.go", oldCode)
	var lines []string
	add := func(role string, content any, result Obj) {
		lines = append(lines, Line(Obj{
			"type": role, "uuid": fmt.Sprint(len(lines) + 1), "parentUuid": fmt.Sprint(len(lines)), "sessionId": "s", "cwd": l.ProjectDir("shop"),
			"timestamp": l.Pass(time.Minute), "message": Obj{"role": role, "content": content}, "toolUseResult": result,
		}))
	}
	add("user", "Write them", nil)
	want := map[string]string{"same.go": "true " + crlf, "changed.go": "false " + oldCode, "plain.go": "true " + oldCode}
	for name := range want {
		input := Obj{"file_path": l.in("shop", name), "content": oldCode + newCode}
		add("assistant", []Obj{{"type": "tool_use", "id": name, "name": "Write", "input": input}}, nil)
		add("user", []Obj{{"type": "tool_result", "tool_use_id": name}}, Obj{"type": "update", "originalFile": oldCode})
		l.put("shop", name, oldCode+newCode)
	}
	l.Write(".claude/projects/-shop/s.jsonl", lines...)
	l.commit("shop", "Write them")
	l.Sync()
	for name, before := range want {
		versions := Must(l.Versions.List(t.Context(), l.in("shop", name), "")).Versions
		l.Equal(name, Each(versions, func(v result.Version) string { return fmt.Sprint(v.Exact, " ", v.Text) }),
			[]string{before, "true " + oldCode + newCode})
	}
}

func TestVersionsFollowAFileThroughItsRepository(t *testing.T) {
	t.Parallel()
	l := newLab(t)
	l.start("shop")
	l.git("shop", "worktree", "add", "../tree")
	l.say("tree", "s", "apple", 0, running("cat > refund.go <<'EOF'\n"+newCode+"EOF", ""))
	l.put("tree", "refund.go", newCode)
	l.commit("tree", "Add refunds")
	l.Sync()
	l.git("shop", "merge", "tree")
	l.git("shop", "worktree", "remove", "../tree")
	list := func(name string) result.Versions { return Must(l.Versions.List(t.Context(), l.in("shop", name), "")) }
	l.Equal("with the worktree gone", len(list("refund.go").Versions), 1)

	l.git("shop", "mv", "refund.go", "back.go")
	l.Equal("under a new name", list("back.go").Path, l.in("tree", "refund.go"))
	l.commit("shop", "Rename")
	l.edit("shop", "t", "banana", "back.go", "twice", "already")
	l.Sync()
	l.Equal("the former names", list("back.go").Former, []string{l.in("tree", "refund.go")})
}
