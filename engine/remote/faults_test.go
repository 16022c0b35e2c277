package remote_test

import (
	"errors"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	. "cce/engine/enginetest"
	"cce/engine/repair"
	"cce/engine/reply"
)

func TestAWrongPassphraseChangesNothing(t *testing.T) {
	t.Parallel()
	laptop, desktop := joined(t, "laptop")[0], newMachine(t, "desktop")
	before, journal := files(laptop.folder), desktop.Durable()
	desktop.Refused(reply.WrongPassphrase, ErrOf(desktop.set(laptop.folder, "wrong horse")), "passphrase is wrong", "!horse")
	desktop.Refused(reply.BadRequest, ErrOf(desktop.set(laptop.folder, " ")), "empty")
	desktop.Refused(reply.BadRequest, ErrOf(desktop.set(desktop.Path("nas/cce"), passphrase)), "nas is not there")
	desktop.Refused(reply.BadRequest, ErrOf(desktop.set(desktop.InJournal("remote"), passphrase)), "in the journal")
	desktop.Refused(reply.BadRequest, ErrOf(desktop.set("s3://key:horse@bucket", passphrase)), "no credentials", "!horse")
	desktop.Equal("unchanged", maps.Equal(files(laptop.folder), before) && maps.Equal(desktop.Durable(), journal), true)
	desktop.Equal("the remote", Must(desktop.Remote.Status(t.Context())).URL, "")

	laptop.OK(os.RemoveAll(filepath.Join(laptop.folder, "keys")))
	desktop.Refused(reply.RemoteFailed, ErrOf(desktop.set(laptop.folder, passphrase)), "key is missing")
	laptop.sync()
	desktop.wantClean(*Must(desktop.set(laptop.folder, passphrase+"\r\n")).Exchange)
}

func TestAPackThatIsDamagedOrMissingIsNamedAndSentAgain(t *testing.T) {
	t.Parallel()
	for name, harm := range map[string]func(m *machine, path string){
		"is damaged": func(m *machine, path string) { m.Write(path, m.Read(path)[:300]) },
		"is missing": func(m *machine, path string) { m.OK(os.Remove(path)) },
		"damaged":    (*machine).spoil,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			laptop, desktop := pair(t)
			laptop.Save("s", "apple")
			laptop.sync()
			path := laptop.lastPack()
			laptop.Extend(laptop.LogPath("s"), Push(laptop.Turn("banana")))
			laptop.Save("other", "cherry")
			laptop.sync()
			harm(laptop, path)

			desktop.Holds("the problems", Line(desktop.try().Problems), filepath.Base(path), name)
			desktop.WantSessions("other")
			before := files(laptop.folder)
			code, message := Must(laptop.remote().Verify(t.Context())).Summary()
			laptop.Holds("the check", string(code)+message, string(reply.Damaged), filepath.Base(path), name)
			laptop.Equal("unchanged", maps.Equal(files(laptop.folder), before), true)

			settle(laptop, desktop)
			desktop.WantTurns("s", "apple", "banana")
			code, _ = Must(desktop.remote().Verify(t.Context())).Summary()
			desktop.Equal("the check", code, reply.Verified)
		})
	}
}

func TestAMachineThatFillsAGapTakesWhatFollowsIt(t *testing.T) {
	t.Parallel()
	for _, isLog := range []bool{true, false} {
		laptop, desktop := pair(t)
		turns := []Obj{laptop.longTurn("apple", 1), laptop.longTurn("banana", 2), laptop.longTurn("cherry", 3)}
		if isLog {
			laptop.Write(laptop.LogPath("s"), Opening("s", turns[:2]...))
		} else {
			laptop.saveJSON("s", turns[:2]...)
		}
		settle(laptop, desktop)
		lost := laptop.lastPack()
		if isLog {
			laptop.Extend(laptop.LogPath("s"), Push(turns[2]))
		} else {
			laptop.saveJSON("s", turns...)
		}
		laptop.sync()
		laptop.OK(os.Remove(lost))

		desktop.try()
		desktop.sync()
		desktop.WantTurns("s", "apple", "banana", "cherry")
	}
}

func TestAPackThatFailsLateHoldsUpOnlyItsOwnFrames(t *testing.T) {
	t.Parallel()
	laptop, desktop := pair(t)
	desktop.exclude("shop")
	laptop.Save("s", "apple")
	laptop.sync()
	laptop.Extend(laptop.LogPath("s"), Push(laptop.Turn("banana")))
	laptop.sync()
	desktop.sync()
	laptop.spoil(laptop.lastPack())

	desktop.exclude()
	desktop.Holds("the problems", Line(desktop.try().Problems), "damaged")
	desktop.try()
	desktop.WantTurns("s", "apple")
}

func TestALostPackIsNotMissedForAGenerationThatWasPruned(t *testing.T) {
	t.Parallel()
	laptop, desktop := pair(t)
	desktop.exclude("shop")
	turns := laptop.Turns("apple", "banana")
	laptop.saveJSON("s", turns[0])
	laptop.Chat("gone", "blog", time.Hour, Said("hushhush", "Noted."))
	laptop.sync()
	desktop.sync()
	// The desktop copies the rest of the laptop's pack, and so answers for a generation that it never took.
	desktop.forget("gone")
	desktop.sync()
	desktop.OK(os.Remove(desktop.lastPack()))

	laptop.saveJSON("s", turns...)
	laptop.try()
	desktop.exclude()
	settle(desktop, laptop)
	desktop.WantTurns("s", "apple", "banana")
}

func TestALossCanBeAccepted(t *testing.T) {
	t.Parallel()
	laptop, desktop := pair(t)
	laptop.Save("s", "apple")
	laptop.sync()
	laptop.Write(laptop.lastPack(), "torn")
	desktop.Equal("problems", len(desktop.try().Problems), 1)
	Must(desktop.remote().AcceptLoss(t.Context()))
	desktop.sync()
	settle(laptop, desktop)
	desktop.WantSessions("s")
}

func TestAStoreThatFailsHoldsUpNothing(t *testing.T) {
	t.Parallel()
	laptop, desktop := pair(t)
	laptop.OK(os.Rename(laptop.folder, laptop.folder+"-away"))
	laptop.Save("s", "apple")
	laptop.Holds("the failure", laptop.try().Words(), laptop.folder+" is not there", "safe on this machine")
	laptop.WantSessions("s")
	laptop.Holds("the status", Must(laptop.Remote.Status(t.Context())).Failure, "is not there")
	laptop.Holds("the doctor", Line(Must(laptop.Doctor.Run(t.Context())).Checks), "The last sync with it failed")
	laptop.Refused(reply.RemoteFailed, ErrOf(laptop.remote().Verify(t.Context())), "is not there")
	laptop.OK(os.Rename(laptop.folder+"-away", laptop.folder))

	desktop.Save("other", "banana")
	desktop.sync()
	laptop.intercept = func(request string, _ bool) error {
		if strings.HasPrefix(request, "put") {
			return errors.New("it is full")
		}
		return nil
	}
	laptop.Equal("the failure", laptop.try().Failure, "it is full")
	laptop.WantSessions("s", "other")
	laptop.intercept = nil
	settle(laptop, desktop)
	laptop.Equal("the status", Must(laptop.Remote.Status(t.Context())).Failure, "")
}

func TestAnEmptiedRemoteIsFilledAgainByAnyMachine(t *testing.T) {
	t.Parallel()
	laptop, desktop := pair(t)
	laptop.StartWindow("work")
	laptop.Save("s", "apple")
	laptop.CloseWindow()
	laptop.note("s", "remember")
	laptop.addCard("peel first")
	settle(laptop, desktop)

	desktop.restore(desktop.folder, nil)
	desktop.sync()
	settle(desktop, newMachine(t, "new").join(desktop.folder), laptop)
}

func TestTwoMachinesThatEachBeganTheRemoteFindEachOther(t *testing.T) {
	t.Parallel()
	laptop := joined(t, "laptop")[0]
	desktop := &machine{World: New(t, map[string]string{"CCE_REMOTE_PASSPHRASE": passphrase}), name: "desktop"}
	laptop.Save("s", "apple")
	laptop.sync()
	carried := files(laptop.folder)
	laptop.restore(laptop.folder, nil)
	desktop.Save("other", "banana")
	desktop.join(laptop.folder)
	for name, content := range carried {
		laptop.Write(filepath.Join(laptop.folder, name), content)
	}

	desktop.sync()
	laptop.Holds("the problems", Line(laptop.try().Problems), "run cce remote set again")
	settle(laptop.join(laptop.folder), desktop)
	laptop.WantSessions("s", "other")
}

func TestARestoredMachineHarmsNothing(t *testing.T) {
	t.Parallel()
	laptop, desktop := pair(t)
	laptop.Save("s", "apple")
	laptop.Save("gone", "hushhush")
	card := laptop.addCard("first")
	settle(laptop, desktop)
	backup := laptop.backUp()
	laptop.Extend(laptop.LogPath("s"), Push(laptop.Turn("banana")))
	laptop.Save("later", "cherry")
	laptop.editCard(card, "second")
	laptop.forget("gone")
	settle(laptop, desktop)

	laptop.OK(os.Remove(laptop.LogPath("later")))
	laptop.restoreFrom(backup)
	laptop.Extend(laptop.LogPath("s"), Push(laptop.Turn("damson")))
	settle(laptop, desktop)
	laptop.Always(func() {
		laptop.WantSessions("s", "later")
		laptop.WantTurns("s", "apple", "banana", "damson")
		laptop.Equal("cards", len(laptop.cards()) == 1 && laptop.cards()[0].Content == "second", true)
	})
	laptop.Holds("the remote", laptop.remoteText(), "!hushhush")
}

func TestACloneHarmsNothing(t *testing.T) {
	t.Parallel()
	laptop, desktop := pair(t)
	laptop.Save("s", "apple")
	settle(laptop, desktop)
	clone := newMachine(t, "clone")
	clone.restoreFrom(laptop.backUp())

	laptop.Extend(laptop.LogPath("s"), Push(laptop.Turn("banana")))
	laptop.note("s", "by the laptop")
	clone.Save("other", "cherry")
	settle(laptop, clone, desktop)
	clone.WantTurns("s", "apple", "banana")
	laptop.WantSessions("s", "other")
}

func TestADamagedArchiveIsMadeGoodFromTheRemote(t *testing.T) {
	t.Parallel()
	laptop, desktop := pair(t)
	laptop.Save("s", "apple", "banana")
	settle(laptop, desktop)
	laptop.OK(os.Remove(laptop.LogPath("s")))
	for _, m := range []*machine{laptop, desktop} {
		m.Flip(m.Generations("s")[0], 40)
		m.Equal("damage", len(Must(m.Repair.Run(t.Context(), repair.Options{})).Damage), 0)
		m.Always(func() { m.WantTurns("s", "apple", "banana") })
		m.Equal("packs sent", m.sync().Sent, 0)
	}
}
