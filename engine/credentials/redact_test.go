package credentials_test

import (
	"encoding/base64"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"cce/engine/capture"
	"cce/engine/chat"
	. "cce/engine/enginetest"
	"cce/engine/journal"
	"cce/engine/knowledge"
	"cce/engine/marks"
	"cce/engine/query"
	"cce/engine/redact"
	"cce/engine/repair"
	"cce/engine/reply"
	"cce/engine/result"
)

// The token is put together here, so that no scanner takes this file for a leak.
const (
	tokenBody = "9fQ2mZx7LpV4cRb8NwK1sYd6HjT3uEa5Xq0W"
	token     = "ghp" + "_" + tokenBody
	password  = "Tr0ub4dor-k7q"
)

func list(w *World) result.Secrets { return Must(w.Credentials.List(w.T.Context())) }

func redactAll(w *World) {
	ids := Each(list(w).Findings, func(f result.Finding) string { return f.ID })
	Must(w.Credentials.Redact(w.T.Context(), ids, true))
}

func wantGone(w *World, values ...string) {
	w.T.Helper()
	w.Equal("damage", Must(w.Repair.Verify(w.T.Context())).Damage, []result.Problem(nil))
	w.Equal("findings", len(list(w).Findings), 0)
	for _, value := range values {
		w.WantNowhere(value)
		w.WantNowhere(strings.ToLower(value))
	}
	for path := range w.Durable() {
		if strings.Contains(path, strings.ToLower(values[0][:9])) {
			w.T.Errorf("%s is named after the secret", path)
		}
	}
}

func TestRedactLeavesNoByteAndKeepsTheChat(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	ctx, ref := t.Context(), query.Ref{Session: "s", Turn: "1"}
	window := w.StartWindow("Rotating " + token)
	basic := base64.StdEncoding.EncodeToString([]byte("me:" + token))
	w.Save("s", "first draft of "+token)
	w.Sync()
	path := w.Save("s", "apple "+token+" *tag:decision*", "banana DB_PASSWORD="+password, "cherry "+basic)
	w.Write(w.TranscriptPath("s"), w.Events("s", "apple "+token+" *tag:decision*", "About apple."))
	w.Write(w.LogPath("wide"), UTF16LE(Opening("wide", w.Turn("damson "+password))))
	w.StateDB(Titled("s", "About "+token))
	w.CloseWindow()
	Must(w.Marks.Bookmark(ctx, ref, new("rotate "+token), false))
	Must(w.Marks.AddAction(ctx, ref, marks.ActionChange{Title: new("revoke " + password)}))
	Must(w.Knowledge.Cards.Add(ctx, knowledge.CardChange{Title: new(token + " expires"), Content: new("It is " + token)}))
	w.OK(journal.AppendChat(w.Journal, "ck3raven-20260310-0123abcd", []Obj{{"event_type": "note", "data": Obj{"content": token}}}))
	w.OK(w.Journal.ModelCache().Write("answer.txt", []byte(token)))
	w.OK(w.Journal.HookQueue.Enqueue(ctx, chat.HookEvent{Event: "Stop", Session: token}))
	w.Write(w.InJournal("lost+found", "marks", "desk.jsonl.0123abcd"), `{"note":"`+token)
	w.Write(filepath.Join(w.HomeDir, "logs", "ck3raven-mcp.log"), Line(Obj{"error": token}))
	w.Sync()
	turnIDs := func() []string { return Each(w.Show("s").AllTurns(), func(turn chat.Turn) string { return turn.ID }) }
	before := turnIDs()

	w.Refused(reply.Unconfirmed, ErrOf(w.Credentials.Redact(ctx, []string{list(w).Findings[0].ID}, false)))
	redactAll(w)
	// Closing the catalog tidies it, which a server never does. Reading its files in this process would drop SQLite's locks.
	if runtime.GOOS != "windows" {
		if holding, _ := exec.CommandContext(ctx, "grep", "-rlaF", tokenBody, w.HomeDir).Output(); len(holding) > 0 {
			t.Errorf("while the engine is open, the secret is in %s", holding)
		}
	}
	wantGone(w, tokenBody, password, basic)
	w.Always(func() {
		w.Sync()
		session := w.Show("s")
		w.Equal("turns", turnIDs(), before)
		w.Equal("texts", []string{session.Title, session.Turns[0].Note, session.Actions[0].Title, session.Turns[2].Prompt},
			[]string{"About [REDACTED]", "rotate [REDACTED]", "revoke [REDACTED]", "banana DB_PASSWORD=[REDACTED]"})
		w.WantHits("banana", "r-banana")
		w.WantTurns("wide", "damson [REDACTED]")
		w.Holds("export", w.Read(w.WindowFile(window, "s.md")), "apple [REDACTED]")
		w.Holds("cards", w.Stored("journals/knowledge/cards"), "'[REDACTED] expires'", "It is [REDACTED]")
	})

	// The source grows, is rewritten, and a new chat, title and note have the values with no label.
	w.Extend(path, Push(w.Turn("elder "+password)))
	w.Sync()
	w.DropCache()
	w.Write(path, Opening("s", w.Turn("fig "+token)))
	w.Save("new", "grape "+password)
	w.StateDB(Titled("new", "Again "+password))
	w.Sync()
	Must(w.Importer.Import(ctx, []string{w.Write("chat.json", Line(Snapshot("brought", w.Turn("hazel "+token))))}, false))
	Must(w.Marks.Bookmark(ctx, query.Ref{Session: "new"}, new(password), false))
	w.WantTurns("new", "grape [REDACTED]")
	wantGone(w, tokenBody, password)
}

func TestIDsMadeFromTextSurvive(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	window := w.StartWindow("")
	anonymous, tried := w.Turn("apple "+token+" password="+password), w.Turn("banana "+token)
	delete(anonymous, "requestId")
	w.Write(w.LogPath("s"), Opening("s", anonymous, tried))
	w.Sync()
	for _, turn := range []string{"1", "2"} {
		Must(w.Marks.Bookmark(t.Context(), query.Ref{Session: "s", Turn: turn}, new("note "+turn), false))
	}
	w.Extend(w.LogPath("s"), Resend(1, w.Turn("banana again")))
	w.CloseWindow()
	noted := func(w *World) []string {
		return Each(w.Show("s").AllTurns(), func(turn chat.Turn) string { return turn.ID + " " + turn.Note })
	}
	before, members := noted(w), w.Manifest(window).Exports[0].TurnIDs
	w.Holds("ids", strings.Join(before, "\n"), "turn-", "r-banana~", "note 2")
	for _, finding := range list(w).Findings {
		Must(w.Credentials.Redact(t.Context(), []string{finding.ID}, true))
	}
	w.Always(func() {
		w.Equal("turns", noted(w), before)
		w.Equal("members", w.Manifest(window).Exports[0].TurnIDs, members)
	})
	wantGone(w, tokenBody, password)

	other := New(t, nil)
	Must(other.Importer.Import(t.Context(), []string{w.HomeDir}, false))
	w.Equal("turns elsewhere", noted(other), before)
}

func TestARedactionTravelsBothWays(t *testing.T) {
	t.Parallel()
	here, there := New(t, nil), New(t, nil)
	here.Save("s", "apple DB_PASSWORD="+password)
	here.Sync()
	redactAll(here)
	there.Save("theirs", "banana "+password)
	there.StateDB(Titled("theirs", password))
	there.Sync()
	Must(there.Marks.Bookmark(t.Context(), query.Ref{Session: "theirs"}, new(password), false))
	Must(there.Knowledge.Cards.Add(t.Context(), knowledge.CardChange{Title: new("Use " + password), Content: new("It is " + password)}))
	for range 2 {
		Must(here.Importer.Import(t.Context(), []string{there.HomeDir}, false))
	}
	here.Equal("cards", len(Must(filepath.Glob(here.InJournal("knowledge", "cards", "use-redacted-*.md")))), 1)
	here.Equal("all cards", len(Must(filepath.Glob(here.InJournal("knowledge", "cards", "*")))), 1)
	Must(there.Importer.Import(t.Context(), []string{here.HomeDir}, false))
	for _, w := range []*World{here, there} {
		w.WantTurns("theirs", "banana [REDACTED]")
		wantGone(w, password)
	}
}

func markRedacted(w *World, value string) {
	w.OK(w.Store.AddMarks(w.T.Context(), []chat.Mark{{Kind: chat.RedactMark, Redaction: new(redact.Describe(value))}}))
}

func TestTheNextStartFinishesARedaction(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	w.Save("s", "apple "+token)
	w.Sync()
	markRedacted(w, token)
	w.Restart()
	wantGone(w, tokenBody)
}

func TestAFrameStagedBeforeARedactionIsReadAgain(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	text := Opening("s", w.Turn("apple "+token))
	copied := Must(capture.Whole(w.Journal, capture.Source{ReaderAt: strings.NewReader(text), Size: int64(len(text))}))
	markRedacted(w, token)
	entry := &journal.Entry{Staged: copied.Staged, Record: journal.Record{Event: journal.FrameEvent, Session: "s", Frame: copied.Frame}}
	w.OK(w.Journal.Locked(t.Context(), func() error { return w.Journal.Frames.Commit([]*journal.Entry{entry}) }))
	w.OK(copied.Staged.Discard())
	w.Equal("again, and stored", []bool{entry.Again, w.Journal.Archives.Has("s")}, []bool{true, false})
}

func TestADamagedArchiveAndItsBackupGiveNothingBack(t *testing.T) {
	t.Parallel()
	for name, damage := range map[string]func(w *World, file string){
		"flipped": func(w *World, file string) { w.Flip(file, len(w.Read(file))-2) },
		"cut":     func(w *World, file string) { w.Write(file, w.Read(file)[:len(w.Read(file))-2]) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := New(t, nil)
			path := w.Save("s", "apple "+token)
			w.Sync()
			w.Extend(path, Push(w.Turn("banana "+token)))
			w.Sync()
			w.OK(os.Remove(path))
			backup := w.Path("backup")
			w.OK(os.CopyFS(backup, os.DirFS(w.InJournal())))
			damage(w, w.Generations("s")[0])
			redactAll(w)
			w.WantTurns("s", "apple [REDACTED]", "banana [REDACTED]")
			if strings.Contains(w.Read(w.Generations("s")[0]), tokenBody) || len(Must(w.Repair.Verify(t.Context())).Damage) == 0 {
				t.Error("the generation has the secret, or no longer counts as damaged")
			}
			w.Equal("left", w.RunRepair(repair.Options{From: backup}), "null\n")
			w.WantTurns("s", "apple [REDACTED]", "banana [REDACTED]")
			wantGone(w, tokenBody)
		})
	}
}

func TestAValueThatNamesASessionIsRefused(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	const id = "7c9e6679-7425-40de-944b-e07fc1f90ae7"
	w.Save(id, "apple SESSION_TOKEN="+id)
	w.Sync()
	w.Refused(reply.BadRequest, ErrOf(w.Credentials.Redact(t.Context(), []string{list(w).Findings[0].ID}, true)), "id or the path")
	w.Refused(reply.NotFound, ErrOf(w.Credentials.Redact(t.Context(), []string{"nothing"}, true)))
}
