package engine_test

import (
	"os"
	"path/filepath"
	"testing"

	"cce/engine"
	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/result"
)

// wantWhy asks from a folder, as a command does.
func (w *world) wantWhy(folder, place string, want ...string) {
	w.t.Helper()
	config := w.config()
	config.Dir = folder
	e := must(engine.Open(w.t.Context(), config))
	defer func() { w.ok(e.Close()) }()
	w.equal("why "+place+" in "+folder, each(must(e.Files.Why(w.t.Context(), place)).Hits, func(hit result.TurnRef) string { return hit.TurnID }), want)
}

func TestWhyKeepsToTheFilesOwnProject(t *testing.T) {
	t.Parallel()
	const text = "Run it with make serve.\n"
	w := newWorld(t)
	in := func(folder string, names ...string) string {
		return filepath.Join(w.project(folder), filepath.Join(names...))
	}
	w.save("s", "apple")
	w.write(w.storage("blog", "chatSessions", "b.jsonl"), opening("b",
		editing(w.turn("banana"), in("blog", "README.md"), text), editing(w.turn("cherry"), in("blog", "cmd", "main.go"), "package main\n")))
	w.sync()
	for _, folder := range []string{"blog", "blog/docs", "shop", "new", "copy/blog", "clone", "worktree", "client/blog"} {
		w.write(in(folder, "README.md"), text)
	}
	w.write(in("unlike/blog", "README.md"), "Another text altogether.\n")
	for folder, url := range map[string]string{"blog": "git@example.com:me/blog.git", "clone": "https://example.com/me/blog", "client/blog": "https://example.com/them/blog"} {
		w.write(in(folder, ".git", "config"), "[remote \"origin\"]\r\n\turl = "+url+"\r\n")
	}
	w.write(in("worktree", ".git"), "gitdir: ../blog/.git/worktrees/w\n")
	w.write(in("blog", ".git", "worktrees", "w", "commondir"), "../..\n")

	for _, place := range []string{"README.md", "./README.md:1"} {
		for _, folder := range []string{"blog", "copy/blog", "clone", "worktree"} {
			w.wantWhy(in(folder), place, "r-banana")
		}
		for _, folder := range []string{"blog/docs", "shop", "new", "client/blog", "unlike/blog"} {
			w.wantWhy(in(folder), place)
		}
	}
	w.wantWhy(in("shop"), "cmd/main.go")
	w.wantWhy(in("blog"), "main.go", "r-cherry")
	w.wantWhy(w.user, "cmd/main.go", "r-cherry")

	w.ok(os.Rename(in("blog"), in("renamed")))
	w.wantWhy(in("renamed"), "README.md", "r-banana")
	w.wantWhy(in("shop"), "README.md")
}

func TestWhyReplaysAFileThatIsNotHere(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	at := func(line, column, endLine, endColumn int, text string) obj {
		return obj{"text": text, "range": obj{"startLineNumber": line, "startColumn": column, "endLineNumber": endLine, "endColumn": endColumn}}
	}
	remotely := func(prompt, name string, batches ...[]obj) obj {
		uri := obj{"scheme": "vscode-remote", "authority": "ssh-remote+box", "path": "/srv/far/" + name}
		return with(w.turn(prompt), "response", []obj{{"kind": "textEditGroup", "uri": uri, "edits": batches}})
	}
	w.write(w.log("s"), opening("s",
		remotely("apple", "new.go", []obj{at(1, 1, 1, 1, "package cart\n// to be removed\n")}, []obj{at(3, 1, 3, 1, "const first = 1\nconst second = 2\n")}),
		remotely("banana", "new.go", []obj{at(1, 1, 1, 1, "// Package cart sums.\n"), at(2, 1, 3, 1, ""), at(4, 1, 4, 17, "const second = 33")}),
		remotely("cherry", "old.go", []obj{at(40, 1, 41, 1, "return retried(send)\n")}),
		remotely("damson", "old.go", []obj{at(3, 1, 3, 1, "import \"errors\"\n")}),
	))
	w.sync()
	for place, want := range map[string][]string{
		"new.go:1": {"r-banana"}, "new.go:2": {"r-apple"}, "new.go:3": {"r-apple"}, "new.go:4": {"r-banana"}, "new.go:90": nil,
		"old.go:3": {"r-damson"}, "old.go:40": nil, "old.go:41": {"r-cherry"},
	} {
		w.wantWhy(w.user, "/srv/far/"+place, want...)
	}
	why := must(w.Files.Why(t.Context(), "new.go:4"))
	w.equal("the line, and that it was worked out", []any{why.Text, why.Replayed}, []any{"const second = 33", true})
	w.refused(reply.NotFound, errOf(w.Files.Why(t.Context(), "/srv/far/unknown.go:1")))
}

func TestFilesOfOnePathOnTwoRemotesStayApart(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	for host, prompt := range map[string]string{"shop": "apple", "blog": "banana"} {
		log := w.storage(host, "chatSessions", host+".jsonl")
		w.write(filepath.Join(log, "..", "..", "workspace.json"), `{"folder": "vscode-remote://ssh-remote%2B`+host+`/app"}`)
		w.write(log, opening(host, editing(w.turn(prompt), "/app/main.go", "package main\n")))
	}
	w.sync()
	files := must(w.Files.List(t.Context(), "main.go", "", query.Page{})).Files
	byRemote := map[string][]string{}
	for _, file := range files {
		why := must(w.Files.WhyIn(t.Context(), file.Path, file.Workspace.Key))
		byRemote[file.Workspace.Remote] = each(why.Hits, func(hit result.TurnRef) string { return hit.TurnID })
	}
	w.equal("each file's turns", byRemote, map[string][]string{"ssh-remote+shop": {"r-apple"}, "ssh-remote+blog": {"r-banana"}})
}
