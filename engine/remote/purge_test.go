package remote_test

import (
	"strings"
	"testing"
	"time"

	. "cce/engine/enginetest"
	"cce/engine/window"
)

func TestAForgetReachesEveryMachineAndLeavesTheRemote(t *testing.T) {
	t.Parallel()
	machines := joined(t, "laptop", "desktop", "server")
	laptop, desktop, server := machines[0], machines[1], machines[2]
	laptop.StartWindow("work")
	laptop.Save("s", "apple")
	laptop.Save("gone", "hushhush")
	laptop.StateDB(Titled("gone", "hushhush title"))
	laptop.CloseWindow()
	laptop.note("gone", "hushhush note")
	settle(machines...)
	before := files(laptop.folder)

	desktop.forget("gone")
	desktop.sync()
	desktop.Holds("the remote", desktop.remoteText(), "apple", "!hushhush")
	laptop.Extend(laptop.LogPath("gone"), Push(laptop.Turn("hushhush-again")))
	laptop.Equal("forgotten", laptop.sync().Forgotten, 1)
	settle(machines...)
	for _, m := range machines {
		m.WantSessions("s")
		m.WantNowhere("hushhush")
	}

	server.restore(server.folder, before)
	server.sync()
	server.Holds("a remote that was rolled back", server.remoteText(), "apple", "!hushhush")
	settle(append(machines, newMachine(t, "new").join(server.folder))...)
}

func TestARedactionReachesEveryMachineAndLeavesTheRemote(t *testing.T) {
	t.Parallel()
	for _, by := range []int{0, 1} {
		machines := joined(t, "laptop", "desktop")
		laptop, desktop := machines[0], machines[1]
		id := laptop.StartWindow("deploy")
		laptop.Save("s", "apple "+secret, "banana")
		turns := []Obj{laptop.Turn("cherry " + secret), laptop.longTurn("damson", 1)}
		laptop.saveJSON("j", turns[0])
		laptop.CloseWindow()
		Must(laptop.Windows.Edit(t.Context(), id, window.Changes{Note: new("with " + secret)}))
		card := laptop.addCard("use " + secret)
		laptop.note("s", "it is "+secret)
		laptop.StateDB(Titled("s", "On "+secret))
		laptop.sync()
		laptop.saveJSON("j", turns...)
		laptop.editCard(card, "do use "+secret)
		settle(machines...)

		machines[by].redact()
		if by == 0 {
			// The generation that was revised is pruned before it is sent.
			laptop.saveJSON("j", append(turns, laptop.Turn("elder"))...)
		}
		machines[by].sync()
		laptop.Holds("the remote", laptop.remoteText(), "banana", "damson", "!"+secret)
		laptop.Extend(laptop.LogPath("s"), Push(laptop.Turn("fig "+secret)))
		machines = append(machines, newMachine(t, "new").join(laptop.folder))
		settle(machines...)
		laptop.Holds("the remote", laptop.remoteText(), "fig", "!"+secret)
		for _, m := range machines {
			m.WantNowhere(secret)
		}
		desktop.Always(func() { desktop.WantHits("apple", "r-apple") })
	}
}

func TestASecretInAnExcludedChatLeavesTheRemoteAtOnce(t *testing.T) {
	t.Parallel()
	for name, excluding := range map[string]func(laptop, desktop *machine) *machine{
		"never taken": func(_, desktop *machine) *machine { desktop.exclude("shop"); return desktop },
		"stored":      func(laptop, _ *machine) *machine { laptop.exclude("shop"); return laptop },
		"scrubbed": func(laptop, _ *machine) *machine {
			laptop.exclude("shop")
			Must(laptop.Scrubber.Run(laptop.T.Context(), nil, true))
			return laptop
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			laptop, desktop := pair(t)
			laptop.Save("s", "apple")
			turns := []Obj{laptop.longTurn("cherry", 1), laptop.Turn("damson " + secret), laptop.longTurn("elder", 2)}
			laptop.saveJSON("j", turns[:2]...)
			laptop.sync()
			laptop.Extend(laptop.LogPath("s"), Push(laptop.Turn("banana "+secret)))
			laptop.saveJSON("j", turns...)
			laptop.sync()

			m := excluding(laptop, desktop)
			m.Chat("other", "blog", time.Hour, Said("fig "+secret, "Noted."))
			m.Sync()
			m.redact()
			m.sync()
			m.Holds("the remote", m.remoteText(), "!"+secret)
			m.sync()
			m.sync()
			m.Equal("the requests of an idle round", len(m.requests), 2)
			if m == desktop {
				m.WantNowhere("banana")
			}
			third := newMachine(t, "third").join(m.folder)
			third.WantTurns("s", "apple", "banana [REDACTED]")
			third.WantTurns("j", "cherry", "damson [REDACTED]", "elder")
		})
	}
}

func TestASecretInAPrunedGenerationLeavesTheRemote(t *testing.T) {
	t.Parallel()
	laptop := joined(t, "laptop")[0]
	turns := []Obj{laptop.longTurn("apple", 1), laptop.longTurn("banana", 2)}
	draft := With(Snapshot("j", turns[0]), "inputState", Obj{"inputText": secret})
	laptop.Write(laptop.Storage("shop", "chatSessions", "j.json"), Line(draft))
	laptop.sync()
	laptop.saveJSON("j", turns...)
	laptop.Save("s", "cherry "+secret)
	laptop.sync()

	laptop.redact()
	laptop.sync()
	laptop.Holds("the remote", laptop.remoteText(), "!"+secret)
	newMachine(t, "new").join(laptop.folder).WantTurns("j", "apple", "banana")
}

func TestPrivateTextThatIsFoundLaterLeavesTheOtherMachines(t *testing.T) {
	t.Parallel()
	laptop, desktop := pair(t)
	first := laptop.Turn("apple")
	laptop.Write(laptop.LogPath("s"), Opening("s", first))
	laptop.StateDB(Titled("s", "About hushhush1234"))
	laptop.Write(laptop.TranscriptPath("s"), laptop.Events("s", "apple", "It is hushhush1234."))
	settle(laptop, desktop)
	desktop.Holds("the remote", desktop.remoteText(), "hushhush1234")

	laptop.Extend(laptop.LogPath("s"), Push(laptop.Turn("banana <private>hushhush1234</private>")))
	settle(laptop, desktop)
	desktop.Holds("the remote", desktop.remoteText(), "banana", "!hushhush1234")
	desktop.WantNowhere("hushhush1234")
}

func TestAScrubOfWhatOneMachineExcludesDeletesNothingElsewhere(t *testing.T) {
	t.Parallel()
	laptop, desktop := pair(t)
	laptop.Chat("pay", "payroll", time.Hour, Said("salaries", "High."))
	settle(laptop, desktop)

	desktop.exclude("payroll")
	Must(desktop.Scrubber.Run(t.Context(), nil, true))
	desktop.Equal("packs removed", desktop.sync().Removed, 0)
	laptop.sync()
	laptop.WantSessions("pay")
	desktop.WantNowhere("salaries")
}

func TestADamagedPackThatWasGivenUpGoesWithAForget(t *testing.T) {
	t.Parallel()
	laptop := joined(t, "laptop")[0]
	laptop.Save("gone", "hushhush")
	laptop.sync()
	damaged := laptop.packs()[1]
	laptop.Flip(damaged, len(laptop.Read(damaged))-20)
	laptop.DropCache()
	Must(laptop.remote().AcceptLoss(t.Context()))
	laptop.Equal("packs removed without a forget", laptop.sync().Removed, 0)
	laptop.forget("gone")
	laptop.sync()
	laptop.Holds("the remote", strings.Join(laptop.packs(), " ")+laptop.remoteText(), "!"+damaged, "!hushhush")
}
