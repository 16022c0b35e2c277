package remote_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"cce/engine/chat"
	. "cce/engine/enginetest"
	"cce/engine/query"
	"cce/engine/result"
	"cce/engine/window"
)

var seeds = flag.Uint64("seeds", 3, "how many histories of three machines to try")

// fleet is three machines that work at random, each with its own copy of a folder that is carried badly.
type fleet struct {
	*rand.Rand
	machines []*machine
	// carried holds the files that the carrier knows each folder to have, and owed what it has yet to do to each.
	carried map[*machine]map[string]bool
	owed    map[*machine]map[string]*string
	// chats holds each machine's own, said the session of each word that must not be lost, and secrets those that were redacted.
	chats    map[*machine][]*ownChat
	said     map[string]string
	forgot   map[string]bool
	redacted bool
	backups  map[*machine]string
}

type ownChat struct {
	id    string
	turns []Obj
	isLog bool
}

func pick[T any](f *fleet, among []T) T { return among[f.IntN(len(among))] }

// collect notes what a machine has added to its folder and deleted from it.
func (f *fleet) collect(m *machine) {
	there := files(m.folder)
	owe := func(name string, content *string) {
		for _, other := range f.machines {
			if other != m {
				f.owed[other][name] = content
			}
		}
	}
	for name, content := range there {
		if !f.carried[m][name] {
			f.carried[m][name] = true
			owe(name, &content)
		}
	}
	for name := range f.carried[m] {
		if _, found := there[name]; !found {
			delete(f.carried[m], name)
			delete(f.owed[m], name)
			owe(name, nil)
		}
	}
}

// deliver brings a machine's folder up to date, or only a part of it, with some files torn.
func (f *fleet) deliver(m *machine, all bool) {
	for _, name := range slices.Sorted(maps.Keys(f.owed[m])) {
		content, path := f.owed[m][name], filepath.Join(m.folder, name)
		switch luck := f.IntN(6); {
		case !all && luck < 2:
		case content == nil:
			m.OK(os.RemoveAll(path))
			delete(f.carried[m], name)
			delete(f.owed[m], name)
		case !all && luck == 2 && !f.carried[m][name]:
			m.Write(path, (*content)[:f.IntN(len(*content))])
			f.carried[m][name] = true
		default:
			m.Write(path, *content)
			f.carried[m][name] = true
			delete(f.owed[m], name)
		}
	}
}

// kill ends a round at one of its requests, and leaves none of what the round would have noted at its end.
func (f *fleet) kill(m *machine) {
	ctx, stop := context.WithCancel(m.T.Context())
	defer stop()
	left, notes, before := f.IntN(14), m.InJournal("cache", "remote"), m.T.TempDir()
	m.OK(errors.Join(os.MkdirAll(notes, 0o700), os.CopyFS(before, os.DirFS(notes))))
	m.intercept = func(string, bool) error {
		if left--; left < 0 {
			stop()
		}
		return ctx.Err()
	}
	_, _ = m.remote().Sync(ctx)
	m.intercept = nil
	m.Shut()
	m.OK(errors.Join(os.RemoveAll(notes), os.CopyFS(notes, os.DirFS(before))))
	m.Open()
}

func (f *fleet) say(m *machine, word string) {
	if len(f.chats[m]) == 0 || f.IntN(4) == 0 {
		f.chats[m] = append(f.chats[m], &ownChat{id: "s-" + word, isLog: f.IntN(2) == 0})
	}
	c, prompt := pick(f, f.chats[m]), word
	if f.IntN(5) == 0 {
		prompt += " " + secret
	}
	turn, keep := m.longTurn(prompt, f.Uint64()), len(c.turns)
	if keep > 1 && f.IntN(4) == 0 {
		keep--
	}
	c.turns = append(c.turns[:keep], turn)
	switch {
	case !c.isLog:
		m.saveJSON(c.id, c.turns...)
	case keep == 0:
		m.Write(m.LogPath(c.id), Opening(c.id, turn))
	default:
		m.Extend(m.LogPath(c.id), Resend(keep, turn))
	}
	m.Sync()
	f.said[word] = c.id
}

func (f *fleet) organise(m *machine, word string) {
	ctx, sessions, cards := m.T.Context(), m.sessions(), m.cards()
	windows := Must(m.Windows.List(ctx)).Windows
	closed := slices.DeleteFunc(slices.Clone(windows), func(w result.Window) bool { return w.IsOpen })
	switch choice := f.IntN(9); {
	case choice < 2 && len(sessions) > 0:
		session := pick(f, sessions)
		Must(m.Marks.Tag(ctx, query.Ref{Session: session.ID, Turn: pick(f, session.Turns).ID}, word, false))
		f.said[word] = session.ID
	case choice == 2 && len(sessions) > 0:
		Must(m.Marks.Rename(ctx, pick(f, sessions).ID, word))
	case choice == 3 && len(closed) > 0:
		Must(m.Windows.Edit(ctx, pick(f, closed).ID, window.Changes{Name: &word}))
	case choice == 4 && len(closed) > 0:
		Must(m.Windows.Delete(ctx, pick(f, closed).ID))
	case choice < 7 && len(closed) < len(windows):
		m.CloseWindow()
	case choice < 7:
		Must(m.Windows.Start(ctx, word, chat.AllKey))
	case len(cards) == 0:
		m.addCard(word)
		f.said[word] = ""
	default:
		card := pick(f, cards)
		m.editCard(card.ID, card.Content+" "+word)
		f.said[word] = ""
	}
}

func (f *fleet) step(m *machine, word string) {
	if f.IntN(8) == 0 {
		m.Pass(time.Duration(f.IntN(80)-40) * time.Hour)
	}
	switch choice := f.IntN(40); {
	case choice < 12:
		f.say(m, word)
	case choice < 20:
		f.organise(m, word)
	case choice < 31:
		f.deliver(m, false)
		m.Equal("the failure", m.try().Failure, "")
	case choice < 35:
		f.deliver(m, false)
		f.kill(m)
	case choice == 35 && len(m.sessions()) > 0:
		id := pick(f, m.sessions()).ID
		m.forget(id)
		f.forgot[id] = true
	case choice == 36:
		f.redacted = f.redacted || len(Must(m.Credentials.List(m.T.Context())).Findings) > 0
		m.redact()
	case choice == 37:
		m.DropCache()
	case choice == 38 && f.backups[m] == "":
		f.backups[m] = m.backUp()
	case choice == 38:
		// What it has not handed on would be lost with its disk.
		f.spread()
		m.restoreFrom(f.backups[m])
	default:
		m.restore(m.folder, nil)
	}
	f.collect(m)
}

// spread carries everything, until nobody has anything to say.
func (f *fleet) spread() {
	for round, busy := 0, true; busy; round++ {
		if busy = false; round == 10 {
			f.machines[0].T.Fatal("the machines keep sending")
		}
		for _, m := range f.machines {
			busy = busy || len(f.owed[m]) > 0
			f.deliver(m, true)
			done := m.try()
			m.Equal("the failure", done.Failure, "")
			busy = busy || done.Sent+done.Fetched+done.Removed > 0
			f.collect(m)
		}
	}
}

func TestThreeMachinesEndEqualAndLoseNothing(t *testing.T) {
	t.Parallel()
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			f := &fleet{
				Rand: rand.New(rand.NewPCG(seed, 22)), carried: map[*machine]map[string]bool{}, owed: map[*machine]map[string]*string{},
				chats: map[*machine][]*ownChat{}, said: map[string]string{}, forgot: map[string]bool{}, backups: map[*machine]string{},
			}
			for _, name := range []string{"laptop", "desktop", "server"} {
				m := newMachine(t, name)
				m.folder, f.carried[m], f.owed[m] = t.TempDir(), map[string]bool{}, map[string]*string{}
				f.machines = append(f.machines, m)
			}
			for _, m := range f.machines {
				f.deliver(m, true)
				f.collect(m.join(m.folder))
			}
			for n := range 70 {
				f.step(pick(f, f.machines), fmt.Sprintf("w%dw", n))
			}
			f.spread()
			first := f.machines[0]
			f.machines = append(f.machines, newMachine(t, "new").join(first.folder))
			first.sync()
			wantEqual(first, f.machines[3])
			f.machines = f.machines[:3]
			f.collect(first)
			f.spread()
			wantEqual(f.machines...)
			f.check()
		})
	}
}

func (f *fleet) check() {
	for _, m := range f.machines {
		m.sync()
		picture, stored := strings.Join(m.picture(), ""), m.remoteText()
		for word, session := range f.said {
			if f.forgot[session] {
				m.Holds("the journal and the remote of "+m.name, picture+stored, `!"text":"`+word, `!"`+word+`"`)
			} else {
				m.Holds("the journal of "+m.name, picture, word)
			}
		}
		if f.redacted {
			m.Holds("the remote of "+m.name, stored, "!"+secret)
			m.WantNowhere(secret)
		}
		code, message := Must(m.remote().Verify(m.T.Context())).Summary()
		m.Holds(string(code), message, "So is the remote", "!lacks")
	}
}
