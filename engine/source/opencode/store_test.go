package opencode_test

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"cce/engine/config"
	. "cce/engine/enginetest"
	"cce/engine/exporter"
	"cce/engine/ingest"
	"cce/engine/repair"
	"cce/engine/result"
	"cce/engine/search"
)

func TestTheArchiveGainsOnlyTheRowsThatChanged(t *testing.T) {
	m := newMachine(t)
	m.start("s", "Fruit")
	for i := range 5 {
		m.ask("s", fmt.Sprint("prompt ", i), text(fmt.Sprint("answer-", i)))
		m.db.Run(`UPDATE session SET time_updated = time_updated + 1`)
		m.Sync()
	}
	m.Equal("generations", len(m.Generations("s")), 1)
	m.Equal("copies of the first answer", strings.Count(m.Stored("journals/archive"), "answer-0"), 1)
	m.Equal("frames of the other session", len(Must(m.Journal.Archives.Get("ses_a")).Generations[0].Frames), 1)
}

func TestAnUploadedDatabaseIsRead(t *testing.T) {
	m := newMachine(t)
	m.start("s", "Fruit")
	m.ask("s", "apple "+PrivateText, text("Yes."))
	m.db.Run(`PRAGMA wal_checkpoint(TRUNCATE)`)
	w, content := New(t, nil), m.Read(m.db.Path)
	upload := func(content string) result.Sync {
		uploads := []ingest.Upload{{Name: "copy", Content: strings.NewReader(content), Size: int64(len(content))}}
		return Must(w.Importer.ImportUploads(t.Context(), uploads))
	}
	w.Equal("errors of one that is cut off", len(upload(content[:200]).Errors), 1)
	w.Holds("warnings", Line(upload(content).Warnings), "-wal")
	w.Equal("changes the second time", len(upload(content).Sessions), 0)
	w.Always(func() { w.WantTurns("s", "apple [REDACTED]") })
	w.WantNowhere("hushhush")
}

func TestASessionThatOpenCodeDeletedIsOnlyInTheArchive(t *testing.T) {
	m := newMachine(t)
	m.start("s", "Fruit")
	m.ask("s", "apple", text("Yes."))
	m.Sync()
	m.db.Run(`DELETE FROM session WHERE id = 's'`)
	m.Always(func() {
		m.Sync()
		m.Equal("only in the archive", []bool{m.Show("s").ArchiveOnly, m.Show("ses_a").ArchiveOnly}, []bool{true, false})
	})
}

func TestPrivateTextAndItsRepeatsStayOut(t *testing.T) {
	m := newMachine(t)
	m.start("s", "About swordfish7")
	m.say("s", "u", Obj{"role": "user"}, text("Log in with <private>swordfish7"))
	m.Sync()
	m.say("s", "v", Obj{"role": "assistant"}, text("I used swordfish7. A <private> tag hides it."))
	m.db.Run(`INSERT INTO session (id, parent_id, directory, title) VALUES ('child', 's', '/src/shop', 'Try swordfish7')`)
	m.say("child", "w", Obj{"role": "user"}, text("Try swordfish7 now"))
	m.Sync()
	m.WantNowhere("swordfish7")
	m.db.Run(`UPDATE session SET time_updated = 7`)
	m.say("child", "x", Obj{"role": "assistant"}, text("It worked."))
	m.Sync()
	m.WantNowhere("swordfish7")
	m.Equal("answer", m.Show("s").Turns[0].Answer, "I used [REDACTED]. A <private> tag hides it.")
}

func TestExcludeAndForgetKeepASessionOutWithItsSubagents(t *testing.T) {
	m := newMachine(t)
	m.OK(m.Home.SaveSettings(config.Change{Exclude: []string{"/src/shop"}}))
	m.Sync()
	m.WantNowhere("tax.go")
	m.OK(m.Home.SaveSettings(config.Change{Exclude: []string{"other"}}))
	m.Sync()
	m.WantSessions("ses_a")
	Must(m.Forget.Session(t.Context(), "ses_a", true))
	m.ask("ses_a", "more of tax.go")
	m.ask("ses_c", "deeper in tax.go")
	m.Always(func() { m.Sync(); m.WantSessions() })
	m.WantNowhere("tax.go")
}

func TestWindowsWhyAndExportKnowItsTurns(t *testing.T) {
	m := newMachine(t)
	m.start("s", "Fruit")
	m.ask("s", "apple", text("Yes."))
	m.db.Run(`DELETE FROM session WHERE id != 's'`)
	window := m.StartWindow("work")
	const line = "func totalInCents(cart Cart) int64 { return sum(cart.Items) }\n"
	file := m.Write(m.ProjectDir("shop")+"/cart.go", line)
	m.ask("s", "banana", Obj{"type": "tool", "tool": "write", "callID": "c", "state": Obj{
		"status": "completed", "input": Obj{"filePath": file, "content": line},
	}}, text("Written."))
	m.CloseWindow()
	m.WantMembers(window, "s-banana")
	m.Holds("why", Line(Must(m.Files.Why(t.Context(), file+":1"))), "s-banana")
	m.Holds("export", m.ExportText(exporter.Request{Session: "s", Format: "md"}), "banana", "Written.")
	other := New(t, nil)
	other.ImportTwice(other.Write("raw.jsonl", m.ExportText(exporter.Request{Session: "s", Format: "raw"})))
	other.WantTurns("s", "apple", "banana")
}

func TestRepairStoresADamagedCopyAnew(t *testing.T) {
	m := newMachine(t)
	m.start("s", "Fruit")
	for _, prompt := range []string{"apple", "banana"} {
		m.ask("s", prompt, text("Yes."))
		m.Sync()
	}
	m.Flip(m.Generations("s")[0], 40)
	m.Equal("the damage is seen", Must(m.Journal.Archives.Get("s")).Generations != nil && len(Must(m.Journal.Frames.Broken("s"))) == 1, true)
	m.RunRepair(repair.Options{})
	m.Equal("damaged copies", len(Must(m.Journal.Frames.Broken("s"))), 0)
	m.Always(func() { m.WantTurns("s", "apple", "banana") })
}

func TestADamagedRowOrDatabaseCostsOnlyItself(t *testing.T) {
	m := newMachine(t)
	m.db.Run(`UPDATE part SET data = '{"type":"reas' WHERE id = 'prt_21'`)
	m.Write(".local/share/opencode/opencode-dev.db", "planted-login, and no database")
	m.OpenDatabase(".local/share/opencode/opencode-next.db").Run(`CREATE TABLE future (a)`)
	for range 2 {
		report := Must(m.Syncer.Sync(t.Context()))
		m.Holds("errors", Line(report.Errors), "opencode-dev.db", "not a database", "opencode-next.db", "no tables of chats")
		m.Holds("warnings", Line(report.Warnings), "opencode.db#chat=ses_a", "prt_21 is damaged")
	}
	m.Equal("answer", m.Show("ses_a").Turns[0].Answer, "It was a float.")
	m.WantNowhere("planted-login")
}

func TestWatchingNeverBlocksTheWriter(t *testing.T) {
	m := newMachine(t)
	m.start("s", "Fruit")
	ctx, stop := context.WithCancel(t.Context())
	var watching sync.WaitGroup
	watching.Go(func() { m.Syncer.Watch(ctx) })
	defer watching.Wait()
	defer stop()
	m.db.Run(`CREATE TABLE event (data)`)
	for _, word := range []string{"apple", "banana"} {
		m.ask("s", word, text("Yes."))
		for deadline := time.Now().Add(3 * time.Minute); Must(m.Search.Find(ctx, word, search.Options{})).Total == 0; time.Sleep(20 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("%s never arrived", word)
			}
			m.db.Run(`INSERT INTO event VALUES (?)`, rand.Text())
			// No checkpoint can empty the log while anything holds a lock on it.
			var blocked, frames, copied int
			m.OK(m.db.QueryRowContext(ctx, `PRAGMA wal_checkpoint(RESTART)`).Scan(&blocked, &frames, &copied))
			m.Equal("blocked", blocked, 0)
		}
	}
}
