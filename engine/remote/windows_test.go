package remote_test

import (
	"testing"
	"time"

	"cce/engine/chat"
	. "cce/engine/enginetest"
	"cce/engine/window"
)

func (m *machine) editWindow(id string, changes window.Changes) {
	Must(m.Windows.Edit(m.T.Context(), id, changes))
}

func TestEditsOfAWindowThatCrossAreMergedByPart(t *testing.T) {
	t.Parallel()
	laptop, desktop := pair(t)
	id := laptop.StartWindow("work")
	laptop.Save("early", "apple")
	middle := laptop.Pass(time.Hour).Format("2006-01-02T15:04")
	laptop.Pass(time.Hour)
	for _, prompt := range []string{"banana", "cherry", "damson"} {
		laptop.Save(prompt, prompt)
	}
	laptop.CloseWindow()
	Must(laptop.Windows.LeaveOut(t.Context(), id, "damson", false))
	settle(laptop, desktop)

	laptop.editWindow(id, window.Changes{Name: new("renamed"), From: &middle})
	Must(laptop.Windows.LeaveOut(t.Context(), id, "damson", true))
	desktop.Pass(3 * time.Hour)
	desktop.editWindow(id, window.Changes{Note: new("noted")})
	Must(desktop.Windows.LeaveOut(t.Context(), id, "cherry", false))
	cross(laptop, desktop)
	// A third machine needs neither of them to come back.
	third := newMachine(t, "third").join(laptop.folder)
	third.Equal("name and note", third.Manifest(id).Window.Name+" "+third.Manifest(id).Window.Note, "renamed noted")
	laptop.DropCache()
	settle(laptop, desktop, third)
	desktop.WantMembers(id, "r-banana", "r-damson")

	laptop.editWindow(id, window.Changes{Note: new("earlier")})
	desktop.editWindow(id, window.Changes{Note: new("later")})
	cross(desktop, laptop)
	settle(laptop, desktop)
	laptop.Equal("of two notes", laptop.Manifest(id).Window.Note, "later")
}

func TestARenameWhereASessionIsExcludedLeavesItsTurnsInTheWindow(t *testing.T) {
	t.Parallel()
	laptop, desktop := pair(t)
	desktop.exclude("shop")
	// Only the manifest says that a turn from before the start is the window's.
	laptop.Save("older", "history")
	unsaved := laptop.Turn("apple")
	Must(laptop.Windows.Start(t.Context(), "work", chat.AllKey))
	laptop.Write(laptop.LogPath("s"), Opening("s", unsaved))
	id := laptop.CloseWindow().Window.ID
	laptop.WantMembers(id, "r-apple")
	laptop.sync()
	desktop.sync()

	desktop.editWindow(id, window.Changes{Name: new("renamed")})
	desktop.sync()
	laptop.sync()
	laptop.Equal("name", laptop.Manifest(id).Window.Name, "renamed")
	laptop.WantMembers(id, "r-apple")
}

func TestAWindowThatIsOpenInABackupIsClosedAsItWas(t *testing.T) {
	t.Parallel()
	for _, closesAgain := range []bool{false, true} {
		laptop, desktop := pair(t)
		id := laptop.StartWindow("work")
		backup := laptop.backUp()
		laptop.Save("s", "apple")
		laptop.CloseWindow()
		laptop.editWindow(id, window.Changes{Note: new("noted")})
		settle(laptop, desktop)

		laptop.restoreFrom(backup)
		if closesAgain {
			laptop.CloseWindow()
		}
		settle(laptop, desktop)
		laptop.Equal("note", laptop.Manifest(id).Window.Note, "noted")
		laptop.WantMembers(id, "r-apple")
	}
}
