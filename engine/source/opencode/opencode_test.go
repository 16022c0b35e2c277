package opencode_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"cce/engine/chat"
	. "cce/engine/enginetest"
	"cce/engine/source"
	"cce/engine/usage"
)

const databasePath = ".local/share/opencode/opencode.db"

// machine has OpenCode running, with the session ses_a of the fixture.
type machine struct {
	*World
	db Database
}

func newMachine(t *testing.T) machine {
	t.Helper()
	t.Parallel()
	w := New(t, nil)
	m := machine{w, w.OpenDatabase(databasePath)}
	m.db.Run(string(Must(os.ReadFile(filepath.Join("..", "..", "..", "testdata", "formats", "opencode.sql")))))
	return m
}

func (m machine) start(id, title string) {
	m.db.Run(`INSERT INTO session VALUES (?1, NULL, ?2, ?3, '1.19.5', NULL, NULL, ?4, ?4)`, id, m.ProjectDir("shop"), title, m.Millis.Load())
}

func (m machine) say(session, id string, message Obj, parts ...Obj) {
	now := m.Pass(time.Second).UnixMilli()
	m.db.Run(`INSERT INTO message VALUES (?, ?, ?, ?)`, id, session, now, Line(With(message, "time", Obj{"created": now, "completed": now})))
	for i, part := range parts {
		m.db.Run(`INSERT INTO part VALUES (?, ?, ?, ?, ?)`, fmt.Sprint("prt_", id, i), id, session, now, Line(part))
	}
}

func text(said string) Obj { return Obj{"type": "text", "text": said} }

// ask adds a turn, whose id is that of the session and the prompt.
func (m machine) ask(session, prompt string, answer ...Obj) {
	id := session + "-" + chat.Excerpt(prompt, 40)
	m.say(session, id, Obj{"role": "user"}, text(prompt))
	m.say(session, id+"-answer", Obj{"role": "assistant", "parentID": id, "finish": "stop", "tokens": Obj{"output": 10}}, answer...)
}

func (m machine) delete(pattern string) {
	m.db.Run(`DELETE FROM part WHERE message_id LIKE ?`, pattern)
	m.db.Run(`DELETE FROM message WHERE id LIKE ?`, pattern)
}

func TestASessionIsReadWhole(t *testing.T) {
	m := newMachine(t)
	m.Sync()
	m.WantSessions("ses_a")
	session := m.Show("ses_a")
	turn := session.Turns[0]
	m.Equal("session", []any{session.Title, session.Workspace.Path, turn.Model, turn.Mode, turn.State, turn.DurationMS, turn.Tags},
		[]any{"Rounding in the cart", "/src/shop", "m-1", "build", chat.Complete, int64(4000), []string{"money"}})
	m.Equal("prompt", turn.Prompt, "Why is the total off? *tag:money*")
	m.Equal("image", turn.Attachments[0].Image != "", true)
	m.Equal("usage, with the subagent's", turn.Usage, chat.Usage{
		InputTokens: new(int64(107)), CachedTokens: new(int64(900)), CacheWriteTokens: new(int64(40)), OutputTokens: new(int64(28)), Dollars: new(0.25),
	})
	m.Equal("parts", Each(turn.Parts, func(p chat.Part) string { return string(p.Type) + " " + p.Title + p.Text + p.Path }), []string{
		"thinking Floats, probably.", "tool Ran `go test`", "tool Edited `cart.go`", "edit var totalCents int64/src/shop/cart.go",
		"tool Tried to edit `tax.go`", "tool Updated the to-do list", "tool Find floats", "text It was a float.",
	})
	m.Equal("exit code", *turn.Parts[1].ExitCode, 1)
	m.Equal("to-dos", turn.Parts[5].Todos, []chat.Todo{{Title: "Use cents", Status: "in-progress"}})
	m.Equal("the subagent's subagent", turn.Parts[6].Parts[0].Parts[0].Text, "One in tax.go.")

	var files []chat.FileText
	document := Must(source.ReadDocument(t.Context(), m.db.Path, "ses_a"))
	Must(source.Read(document.Text(), source.Options{OnFile: func(file chat.FileText) { files = append(files, file) }}))
	m.Equal("whole files", Each(files, func(f chat.FileText) string { return f.Text }), []string{"var total float64\n", "var totalCents int64\n"})
}

func TestARevertReplacesTurnsAndALossDoesNot(t *testing.T) {
	m := newMachine(t)
	m.start("s", "Fruit")
	for _, prompt := range []string{"apple", "banana", "cherry"} {
		m.ask("s", prompt, text("Yes."))
	}
	revert := func(to any, standing ...string) {
		t.Helper()
		m.db.Run(`UPDATE session SET revert = ? WHERE id = 's'`, to)
		m.Sync()
		m.WantTurns("s", standing...)
	}
	revert(`{"messageID":"s-banana"}`, "apple")
	revert(nil, "apple", "banana", "cherry")
	// The clean-up changes no row's time.
	m.delete("s-cherry%")
	revert(nil, "apple", "banana")
	m.ask("s", "date", text("Yes."))
	m.delete("s-apple%")
	revert(nil, "apple", "banana", "date")
	m.Always(func() {
		m.WantSuperseded("cherry")
		m.Equal("the turn before both", []string{m.Show("s").Superseded[0].Follows, m.Show("s").Turns[2].Follows}, []string{"s-banana", "s-banana"})
	})
	m.delete("s-%")
	revert(nil, "apple", "banana", "date")
}

func TestAForksCopiesCountOnce(t *testing.T) {
	m := newMachine(t)
	m.start("s", "Fruit")
	m.ask("s", "apple", text("Yes."))
	m.start("fork", "Fruit (fork #1)")
	m.db.Run(`INSERT INTO message SELECT 'f' || id, 'fork', time_updated, replace(data, '"s-', '"fs-') FROM message WHERE session_id = 's';
		INSERT INTO part SELECT 'f' || id, 'f' || message_id, 'fork', time_updated, data FROM part WHERE session_id = 's'`)
	m.ask("fork", "banana", text("Yes."))
	m.Sync()
	m.WantTurns("fork", "apple", "banana")
	m.WantHits("apple", "s-apple")
	m.Equal("tokens", *Must(m.Usage.Report(t.Context(), usage.Request{})).Total.OutputTokens, int64(28+20))
}

func TestWhatOpenCodeSaysItselfIsNoPrompt(t *testing.T) {
	m := newMachine(t)
	m.start("s", "New session - 2026-03-10T12:00:00.000Z")
	m.ask("s", "apple", text("Yes."))
	m.say("s", "c1", Obj{"role": "user"}, Obj{"type": "compaction", "auto": true})
	m.say("s", "c2", Obj{"role": "assistant", "parentID": "c1", "summary": true}, text("So far: fruit."))
	m.say("s", "c3", Obj{"role": "user"}, With(text("Continue if you have next steps"), "synthetic", true))
	m.say("s", "c4", Obj{"role": "assistant", "parentID": "c3", "error": Obj{"name": "MessageAbortedError"}}, text("More."))
	m.Sync()
	session := m.Show("s")
	m.WantTurns("s", "apple")
	turn := session.Turns[0]
	m.Equal("turn", []any{session.Title, turn.Answer, turn.Parts[1].Kind, turn.State}, []any{"apple", "Yes.\n\nMore.", chat.KindSummary, chat.Cancelled})
}

func TestRelease2AddsTurnsAndDoublesNone(t *testing.T) {
	m := newMachine(t)
	m.start("s", "Fruit")
	m.ask("s", "apple", text("Yes."))
	m.Sync()
	m.db.Run(`CREATE TABLE session_v2 AS SELECT * FROM session WHERE id = 's';
		CREATE TABLE session_message (id, session_id, type, seq, time_updated, data);
		INSERT INTO session_message SELECT id, 's', data ->> 'role', rowid, 1,
			json_set(data, '$.text', 'apple', '$.content', json('[{"type":"text","text":"Yes."}]')) FROM message WHERE session_id = 's'`)
	at := Obj{"created": m.Pass(time.Minute).UnixMilli(), "completed": m.Millis.Load()}
	call := Obj{"type": "tool", "id": "c", "name": "shell", "state": Obj{
		"status": "completed", "input": Obj{"command": "make"}, "content": []Obj{text("no rule")}, "metadata": Obj{"exit": 2},
	}}
	m.db.Run(`INSERT INTO session_message VALUES ('z', 's', 'user', 90, 2, ?), ('y', 's', 'assistant', 91, 2, ?)`,
		Line(Obj{"text": "banana", "time": at}), Line(Obj{"content": []Obj{call}, "model": Obj{"id": "m-2"}, "time": at}))
	m.Sync()
	m.Always(func() {
		m.WantSessions("s", "ses_a")
		m.WantTurns("s", "apple", "banana")
		session := m.Show("s")
		m.Equal("turns", []any{session.Turns[0].Answer, *session.Usage.OutputTokens, session.Turns[1].Model, *session.Turns[1].Parts[0].ExitCode},
			[]any{"Yes.", int64(10), "m-2", 2})
	})
}

func TestTheOldStorageIsReadAndJoinsTheDatabase(t *testing.T) {
	m := newMachine(t)
	const storage = ".local/share/opencode/storage/"
	for _, id := range []string{"ses_a", "ses_old"} {
		m.Write(storage+"session/global/"+id+".json", "\uFEFF", Line(Obj{"id": id, "directory": "/src/shop", "title": "Old"}))
		m.Write(storage+"message/"+id+"/msg_1.json", "{\r\n \"role\": \"user\", \"time\": {\"created\": 1773140001000}\r\n}")
	}
	m.Write(storage+"part/msg_1/prt_11.json", Line(text("Why is the total off? *tag:money*")))
	m.Sync()
	m.WantSessions("ses_a", "ses_old")
	m.WantTurns("ses_old", "Why is the total off? *tag:money*")
	m.Equal("the database's answer", Each(m.Show("ses_a").AllTurns(), func(turn chat.Turn) string { return turn.Answer }), []string{"It was a float."})

	other := New(t, nil)
	report := Must(other.Importer.Import(t.Context(), []string{m.Path(storage)}, false))
	other.Equal("problems", len(report.Errors)+len(report.Warnings), 0)
	other.WantSessions("ses_a", "ses_old")
}

func TestADatabaseIsFoundWhereverOpenCodePutsIt(t *testing.T) {
	m := newMachine(t)
	elsewhere := t.TempDir()
	for path, env := range map[string]map[string]string{
		".local/share/opencode/opencode-beta.db":                {},
		"top/mnt/c/Users/pat/.local/share/opencode/opencode.db": {},
		filepath.Join(elsewhere, "opencode", "opencode.db"):     {"XDG_DATA_HOME": elsewhere},
		filepath.Join(elsewhere, "chats"):                       {"OPENCODE_DB": filepath.Join(elsewhere, "chats")},
	} {
		w := New(t, env)
		w.OK(os.MkdirAll(filepath.Dir(w.Path(path)), 0o700))
		m.db.Run(`VACUUM INTO ?`, w.Path(path))
		w.Sync()
		w.WantSessions("ses_a")
	}
}

func TestAPictureNamedByItsPathIsAnAttachment(t *testing.T) {
	m := newMachine(t)
	m.start("s", "Pictures")
	picture := Obj{"type": "file", "mime": "image/png", "url": "data:image/png;base64,iVBORw0KGgo=", "filename": "a.png", "synthetic": true}
	m.say("s", "a1", Obj{"role": "user"}, With(text("Called the Read tool"), "synthetic", true), picture, text("apple"))
	m.say("s", "a2", Obj{"role": "user"}, With(text("A tool gave a picture"), "synthetic", true), picture)
	m.Sync()
	m.WantTurns("s", "apple")
	attached := m.Show("s").Turns[0].Attachments
	m.Equal("one picture", len(attached) == 1 && attached[0].Image != "", true)
}
