package remote_test

import (
	"cmp"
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
	"testing/cryptotest"
	"time"

	"cce/engine/catalog"
	"cce/engine/chat"
	. "cce/engine/enginetest"
	"cce/engine/query"
	"cce/engine/result"
	"cce/engine/window"
)

var seeds = flag.Uint64("seeds", 2, "how many histories of three machines to try")

// fleet is three machines that work at random, each with its own copy of a folder that is carried badly.
// No choice goes by an id, a hash or a size, so a seed gives the same history on any machine. A failure or -v prints it.
type fleet struct {
	*rand.Rand
	machines []*machine
	// carried holds the files that the carrier knows each folder to have, and owed what it has yet to do to each.
	carried map[*machine]map[string]bool
	owed    map[*machine]map[string]*string
	// written lists the files in the order that they were first seen.
	written []string
	// chats holds each machine's own, and said the session of each word that must not be lost.
	chats map[*machine][]*ownChat
	said  map[string]string
	// noted holds the windows that have been given a note, and deleted those that any machine has deleted.
	noted, deleted map[string]bool
	forgot         map[string]bool
	redacted       bool
	backups        map[*machine]string
}

type ownChat struct {
	id    string
	turns []Obj
	isLog bool
}

func pick[T any](f *fleet, among []T) T { return among[f.IntN(len(among))] }

func (m *machine) tell(what ...any) {
	m.T.Helper()
	m.T.Log(append([]any{m.name}, what...)...)
}

// round syncs, which may meet problems but not fail.
func (m *machine) round() (busy bool) {
	done := m.try()
	m.tell("sends", done.Sent, "fetches", done.Fetched, "removes", done.Removed, "misses", len(done.Problems))
	m.Equal("the failure", done.Failure, "")
	return done.Sent+done.Fetched+done.Removed > 0
}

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
	for _, name := range slices.Sorted(maps.Keys(there)) {
		if !slices.Contains(f.written, name) {
			f.written = append(f.written, name)
		}
		if content := there[name]; !f.carried[m][name] {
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
	for number, name := range f.written {
		content, owed := f.owed[m][name]
		path := filepath.Join(m.folder, name)
		switch luck, share := f.IntN(6), f.Float64(); {
		case !owed:
		case !all && luck < 2:
			m.tell("waits for file", number)
		case content == nil:
			m.OK(os.RemoveAll(path))
			delete(f.carried[m], name)
			delete(f.owed[m], name)
		case !all && luck == 2 && !f.carried[m][name]:
			m.tell("gets a part of file", number)
			m.Write(path, (*content)[:int(share*float64(len(*content)))])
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
	m.tell("is killed after", left)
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
	m.tell("says", strings.Replace(prompt, secret, "and the secret", 1), "as turn", keep+1, "of", c.id, "which is a log:", c.isLog)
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

func (f *fleet) sessionOf(m *machine) *chat.SessionSummary {
	return pick(f, slices.SortedFunc(slices.Values(m.sessions()), func(a, b *chat.SessionSummary) int { return cmp.Compare(a.ID, b.ID) }))
}

func (f *fleet) organise(m *machine, word string) {
	ctx, cards := m.T.Context(), m.cards()
	slices.SortFunc(cards, func(a, b result.Card) int { return cmp.Compare(a.Content, b.Content) })
	windows := Must(m.Windows.List(ctx)).Windows
	closed := slices.DeleteFunc(slices.Clone(windows), func(w result.Window) bool { return w.IsOpen })
	switch choice := f.IntN(12); {
	case choice < 2 && len(m.sessions()) > 0:
		session := f.sessionOf(m)
		m.tell("tags", session.ID, word)
		Must(m.Marks.Tag(ctx, query.Ref{Session: session.ID, Turn: pick(f, session.Turns).ID}, word, false))
		f.said[word] = session.ID
	case choice == 2 && len(m.sessions()) > 0:
		m.tell("renames a session", word)
		Must(m.Marks.Rename(ctx, f.sessionOf(m).ID, word))
	case choice < 7 && len(closed) > 0:
		f.changeWindow(m, pick(f, closed), word)
	case choice < 10 && len(closed) < len(windows):
		m.tell("closes its window")
		m.CloseWindow()
	case choice < 10:
		m.tell("starts the window", word)
		Must(m.Windows.Start(ctx, word, chat.AllKey))
	case len(cards) == 0:
		m.tell("adds the card", word)
		m.addCard(word)
		f.said[word] = ""
	default:
		card := pick(f, cards)
		m.tell("adds", word, "to the card", card.Content)
		m.editCard(card.ID, card.Content+" "+word)
		f.said[word] = ""
	}
}

func (f *fleet) changeWindow(m *machine, w result.Window, word string) {
	switch ctx, choice := m.T.Context(), f.IntN(5); {
	case choice < 2:
		m.tell("renames the window", w.Name, word)
		Must(m.Windows.Edit(ctx, w.ID, window.Changes{Name: &word}))
	case choice < 4:
		m.tell("notes", word, "on the window", w.Name)
		Must(m.Windows.Edit(ctx, w.ID, window.Changes{Note: &word}))
		f.noted[w.ID] = true
	default:
		m.tell("deletes the window", w.Name)
		Must(m.Windows.Delete(ctx, w.ID))
		f.deleted[w.ID] = true
	}
}

func (f *fleet) redact(m *machine) {
	m.tell("redacts")
	f.redacted = f.redacted || len(Must(m.Credentials.List(m.T.Context())).Findings) > 0
	m.redact()
}

// setClock moves a machine's clock on to a minute of its own, however often the engine has read it, and now and then by hours either way.
func (f *fleet) setClock(m *machine) {
	const period = 15 * time.Minute
	own := time.Duration(slices.Index(f.machines, m)) * period / 3
	m.Millis.Store(m.Pass(period).Truncate(period).Add(own).UnixMilli())
	if f.IntN(8) == 0 {
		m.Pass(time.Duration(f.IntN(80)-40) * time.Hour)
	}
}

func (f *fleet) step(m *machine, word string) {
	f.setClock(m)
	switch choice := f.IntN(46); {
	case choice < 12:
		f.say(m, word)
	case choice < 22:
		f.organise(m, word)
	case choice < 34:
		f.deliver(m, false)
		m.round()
	case choice < 38:
		f.deliver(m, false)
		f.kill(m)
	case choice == 38 && len(m.sessions()) > 0:
		id := f.sessionOf(m).ID
		m.tell("forgets", id)
		m.forget(id)
		f.forgot[id] = true
	case choice == 39:
		f.redact(m)
	case choice == 40:
		m.tell("drops its cache")
		m.DropCache()
	case choice == 41 && f.backups[m] == "":
		m.tell("is backed up")
		f.backups[m] = m.backUp()
	case choice == 41:
		// What it has not handed on would be lost with its disk.
		f.spread()
		m.tell("is restored")
		m.restoreFrom(f.backups[m])
	case choice == 42:
		f.redact(m)
		m.tell("excludes every chat for a round")
		m.exclude("shop")
		f.deliver(m, false)
		m.round()
		m.exclude()
	case choice == 43:
		m.tell("empties its folder")
		m.restore(m.folder, nil)
	default:
		number := f.IntN(len(f.written))
		m.tell("loses file", number)
		m.OK(os.RemoveAll(filepath.Join(m.folder, f.written[number])))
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
			busy = m.round() || busy
			f.collect(m)
		}
	}
}

// It runs alone, since it seeds the source of all ids and keys.
func TestThreeMachinesEndEqualAndLoseNothing(t *testing.T) {
	for seed := range *seeds {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			f := &fleet{
				carried: map[*machine]map[string]bool{}, owed: map[*machine]map[string]*string{}, backups: map[*machine]string{},
				chats: map[*machine][]*ownChat{}, said: map[string]string{},
				noted: map[string]bool{}, deleted: map[string]bool{}, forgot: map[string]bool{},
			}
			// Each step has its own stream, so one that draws more than it did changes no other.
			steps := uint64(0)
			reseed := func() {
				steps++
				f.Rand = rand.New(rand.NewPCG(seed, steps))
				cryptotest.SetGlobalRandom(t, f.Uint64())
			}
			for _, name := range []string{"laptop", "desktop", "server"} {
				reseed()
				m := newMachine(t, name)
				m.folder, f.carried[m], f.owed[m] = t.TempDir(), map[string]bool{}, map[string]*string{}
				f.machines = append(f.machines, m)
			}
			for _, m := range f.machines {
				f.deliver(m, true)
				f.collect(m.join(m.folder))
			}
			for n := range 70 {
				reseed()
				f.step(pick(f, f.machines), fmt.Sprintf("w%dw", n))
			}
			reseed()
			f.spread()
			first, fresh := f.machines[0], newMachine(t, "new").join(f.machines[0].folder)
			first.sync()
			wantEqual(first, fresh)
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
		for id := range f.noted {
			hasNote := func(w catalog.Window) bool { return w.ID == id && w.Note != "" }
			if !f.deleted[id] && !slices.ContainsFunc(Must(m.Catalog.Windows.All(m.T.Context())), hasNote) {
				m.T.Errorf("the window %s has lost its note on %s", id, m.name)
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
