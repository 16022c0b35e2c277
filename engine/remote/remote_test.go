package remote_test

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	. "cce/engine/enginetest"
	"cce/engine/enginetest/thorough"
	"cce/engine/knowledge"
	"cce/engine/query"
	"cce/engine/result"
	"cce/engine/window"
)

func TestANewMachineGetsEverything(t *testing.T) {
	t.Parallel()
	laptop := joined(t, "laptop")[0]
	id := laptop.StartWindow("refunds")
	laptop.Save("s", "apple pie", "banana *tag: fruit*")
	laptop.saveJSON("j", laptop.Turns("cherry")...)
	laptop.StateDB(Titled("s", "Orchard"))
	laptop.SaveCLI("cli", laptop.ProjectDir("shop"))
	laptop.CloseWindow()
	laptop.note("s", "remember")
	laptop.addCard("peel first")
	laptop.sync()

	desktop := newMachine(t, "desktop").join(laptop.folder)
	desktop.Always(func() {
		desktop.WantSessions("s", "j", "cli")
		desktop.WantHits("apple", "r-apple")
		desktop.Equal("title and note", []string{desktop.Show("s").Title, desktop.Show("s").Note}, []string{"Orchard", "remember"})
		desktop.Equal("the window's sessions", len(desktop.Manifest(id).Exports), len(laptop.Manifest(id).Exports))
		desktop.Equal("archive only", desktop.Show("s").ArchiveOnly, false)
	})
	settle(laptop, desktop)
	status := Must(laptop.Remote.Status(t.Context()))
	laptop.Equal("machines", Each(status.Machines, func(m result.Machine) string {
		return fmt.Sprint(m.Name, m.Here, m.Heard.Known(), m.Sessions)
	}), []string{"desktopfalse true 0", "laptoptrue true 3"})

	for name, content := range files(laptop.folder) {
		laptop.Holds(name, name+content, "!apple", "!laptop", "!shop", "!Orchard", "!"+laptop.Journal.ID())
	}
	laptop.WantNowhere(passphrase)
}

func TestOnlyWhatIsNewTravels(t *testing.T) {
	t.Parallel()
	laptop, desktop := pair(t)
	var turns []Obj
	for i := range uint64(30) {
		turns = append(turns, laptop.longTurn(fmt.Sprintf("p%d", i), i))
	}
	laptop.saveJSON("j", turns...)
	laptop.Write(laptop.LogPath("s"), Opening("s", laptop.longTurn("first", 100), laptop.longTurn("second", 101)))
	settle(laptop, desktop)
	before := files(laptop.folder)

	for _, work := range []func(){
		func() { laptop.Extend(laptop.LogPath("s"), Push(laptop.Turn("third"))) },
		func() { laptop.saveJSON("j", append(turns, laptop.Turn("more"))...) },
	} {
		work()
		if round := laptop.sync(); round.Sent != 1 || round.SentBytes > 20_000 {
			t.Errorf("one turn took %d packs and %d bytes", round.Sent, round.SentBytes)
		}
		desktop.sync()
		desktop.Equal("requests", len(desktop.requests), 3)
	}
	wantEqual(laptop, desktop)
	desktop.Equal("generations", len(desktop.Generations("j"))+len(desktop.Generations("s")), 2)
	after := files(laptop.folder)
	maps.DeleteFunc(after, func(name, _ string) bool { return before[name] == "" })
	laptop.Equal("earlier objects are unchanged", maps.Equal(before, after), true)

	laptop.DropCache()
	laptop.Equal("packs sent without the cache", laptop.sync().Sent, 0)
	third := newMachine(t, "third").join(laptop.folder)
	third.Equal("generations", Each(third.Generations("j"), filepath.Base), []string{"0001.json.zst"})
}

func TestAnIdleRoundListsOnlyTheLatestPacks(t *testing.T) {
	t.Parallel()
	laptop, desktop := pair(t)
	laptop.Save("s", "apple")
	settle(laptop, desktop)
	// A pack's number is not in its hash, so this one stands for a long history.
	last := laptop.packs()[len(laptop.packs())-1]
	laptop.Write(filepath.Join(filepath.Dir(last), "000009000"+filepath.Base(last)[9:]), laptop.Read(last))
	settle(laptop, desktop)
	laptop.Equal("requests", laptop.requests, []string{"list keys ", "list packs 000008750"})

	laptop.Pass(25 * time.Hour)
	laptop.Equal("the daily sign of life", laptop.sync().Sent, 1)
	laptop.Equal("the daily listing", laptop.requests[1], "list packs ")
}

func TestAChatThatTwoMachinesSawIsOne(t *testing.T) {
	t.Parallel()
	laptop, desktop := pair(t)
	desktop.Write(desktop.LogPath("s"), laptop.Read(laptop.Save("s", "apple", "banana")))
	desktop.Pass(time.Minute)
	desktop.Extend(desktop.LogPath("s"), Push(desktop.Turn("cherry")))
	settle(laptop, desktop)
	laptop.WantTurns("s", "apple", "banana", "cherry")
	laptop.WantHits("apple", "r-apple")
	laptop.Equal("machines", laptop.sessions()[0].Machines, []string{"desktop", "laptop"})
}

func TestAJournalThatWasImportedByHandGoesOn(t *testing.T) {
	t.Parallel()
	laptop, desktop := newMachine(t, "laptop"), newMachine(t, "desktop")
	laptop.Save("s", "apple")
	for _, prompt := range []string{"banana", "cherry"} {
		laptop.Sync()
		laptop.Extend(laptop.LogPath("s"), Push(laptop.Turn(prompt)))
	}
	desktop.ImportTwice(laptop.backUp())
	desktop.join(laptop.join(t.TempDir()).folder)
	settle(laptop, desktop)
	desktop.WantTurns("s", "apple", "banana", "cherry")
	desktop.Equal("warnings", len(desktop.Show("s").Warnings), 0)
}

func TestAClockThatGoesBackKeepsTheOrder(t *testing.T) {
	t.Parallel()
	laptop, desktop := pair(t)
	turns := laptop.Turns("apple", "banana")
	laptop.saveJSON("s", turns...)
	laptop.sync()
	laptop.Pass(-48 * time.Hour)
	laptop.saveJSON("s", turns[0], laptop.Turn("cherry"))
	settle(laptop, desktop)
	desktop.WantTurns("s", "apple", "cherry")
	desktop.WantSuperseded("banana")
}

func TestEditsOnTwoMachinesConverge(t *testing.T) {
	t.Parallel()
	laptop, desktop := pair(t)
	kept := laptop.StartWindow("kept")
	laptop.Save("s", "apple")
	laptop.CloseWindow()
	deleted := laptop.StartWindow("deleted")
	laptop.CloseWindow()
	card := laptop.addCard("first")
	settle(laptop, desktop)

	desktop.Pass(-time.Hour)
	Must(desktop.Windows.Edit(t.Context(), kept, window.Changes{Name: new("renamed")}))
	Must(laptop.Windows.Edit(t.Context(), kept, window.Changes{Note: new("noted")}))
	Must(desktop.Windows.Delete(t.Context(), deleted))
	Must(desktop.Marks.Tag(t.Context(), query.Ref{Session: "s", Turn: "r-apple"}, "fruit", false))
	laptop.editCard(card, "by the laptop")
	desktop.editCard(card, "by the desktop")
	settle(laptop, desktop)
	laptop.Equal("windows", len(Must(laptop.Windows.List(t.Context())).Windows), 1)
	laptop.Equal("name and note", laptop.Manifest(kept).Window.Name+" "+laptop.Manifest(kept).Window.Note, "renamed noted")
	laptop.WantMembers(kept, "r-apple")
	laptop.WantHits("tag:fruit", "r-apple")
	laptop.SameSet("cards", Each(laptop.cards(), func(c result.Card) string { return c.Content }), []string{"by the laptop", "by the desktop"})
}

func TestWhatAMachineExcludesItNeitherSendsNorTakes(t *testing.T) {
	t.Parallel()
	laptop, desktop := pair(t)
	laptop.Save("s", "apple")
	laptop.Chat("pay", "payroll", time.Hour, Said("salaries", "High."))
	laptop.SaveCLI("wages", laptop.ProjectDir("payroll"))
	laptop.Sync()
	laptop.note("pay", "salaries again")
	Must(laptop.Knowledge.Cards.Add(t.Context(), knowledge.CardChange{Title: new("Pay"), Content: new("salaries"), Project: new("payroll")}))
	Must(laptop.Windows.Start(t.Context(), "salaries", "payroll"))
	laptop.CloseWindow()

	laptop.exclude("payroll")
	laptop.sync()
	laptop.Holds("the remote", laptop.remoteText(), "apple", "!salaries", "!wages", "!payroll")

	desktop.exclude("~/src/payroll")
	laptop.exclude()
	laptop.sync()
	desktop.sync()
	desktop.WantSessions("s")
	desktop.WantNowhere("salaries")
	desktop.WantNowhere("wages")
	desktop.sync()
	desktop.Equal("requests", len(desktop.requests), 2)

	desktop.exclude()
	settle(laptop, desktop)
	desktop.WantSessions("s", "pay", "wages")
}

func TestACardInDoubtIsNamedAndWaits(t *testing.T) {
	t.Parallel()
	laptop, desktop := pair(t)
	laptop.Chat("pay", "payroll", time.Hour, Said("salaries", "High."))
	Must(laptop.Knowledge.Cards.Add(t.Context(), knowledge.CardChange{Title: new("Pay"), Content: new("High."), Project: new("payroll")}))
	for _, m := range []*machine{laptop, desktop} {
		doubt := laptop.Write("src/payroll/.ck3raven/config.json", `{"exclude": ["."]}`)
		m.Holds("the problems", Line(m.try().Problems), "config.json", "until this is mended")
		m.OK(os.Remove(doubt))
		m.sync()
	}
	desktop.Equal("cards", len(desktop.cards()), 1)
}

// The commands are taken from the manual.
func TestAChatComesBackWithAgeAndZstd(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"age", "zstd", "tar", "bash"} {
		if _, err := exec.LookPath(program); err != nil && !thorough.On() {
			t.Skip(err)
		}
	}
	laptop := joined(t, "laptop")[0]
	laptop.Write(laptop.LogPath("3f2a"), Opening("3f2a", laptop.Turn("apple")))
	laptop.saveJSON("j", laptop.longTurn("p1", 1), laptop.longTurn("p2", 2), laptop.longTurn("p3", 3))
	laptop.sync()
	laptop.Extend(laptop.LogPath("3f2a"), Push(laptop.Turn("banana")))
	laptop.sync()

	manual := string(Must(os.ReadFile("../../docs/how-it-works/remote.md")))
	commands := regexp.MustCompile(`(?s)## Without CCE.*?\n\n((?:    [^\n]*\n)+)`).FindStringSubmatch(manual)[1]
	// The first one asks for the passphrase on a terminal.
	lines := slices.Collect(strings.Lines(commands))
	identity := regexp.MustCompile(`AGE-SECRET-KEY-\w+`).FindString(laptop.Read(".ck3raven/remote.json"))
	for id, source := range map[string]string{"3f2a": laptop.LogPath("3f2a"), "j": laptop.Storage("shop", "chatSessions", "j.json")} {
		dir := t.TempDir()
		laptop.Write(filepath.Join(dir, "key.txt"), identity)
		script := exec.CommandContext(t.Context(), "bash", "-ec", strings.NewReplacer("3f2a", id, "REMOTE", laptop.folder).Replace(strings.Join(lines[1:], "")))
		script.Dir = dir
		if output, err := script.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
		found := Must(filepath.Glob(filepath.Join(dir, "chats", id, "*chatSessions_"+filepath.Base(source))))
		laptop.Equal("the chat "+id, Each(found, laptop.Read), []string{laptop.Read(source)})
	}
}
