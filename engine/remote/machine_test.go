package remote_test

import (
	"bytes"
	"context"
	"errors"
	"io"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"filippo.io/age"
	"github.com/go-json-experiment/json"
	"github.com/klauspost/compress/zstd"

	"cce/engine/chat"
	"cce/engine/config"
	. "cce/engine/enginetest"
	"cce/engine/knowledge"
	"cce/engine/query"
	"cce/engine/remote"
	"cce/engine/remote/objects"
	"cce/engine/remote/pack"
	"cce/engine/result"
)

const passphrase = "correct horse battery"

// secret is made here, so that no scanner finds it in the source.
var secret = "gh" + "p_" + strings.Repeat("Zq8x", 4) + "k3Jd9Lm2Xv7Bn5Rt1Wc6"

// machine is a world with a remote, whose requests it counts and can cut short.
type machine struct {
	*World
	name, folder string

	mu       sync.Mutex
	requests []string
	// intercept may fail a request, before it is made or after.
	intercept func(request string, made bool) error
}

func newMachine(t *testing.T, name string) *machine {
	t.Helper()
	return &machine{World: New(t, nil), name: name}
}

// joined returns machines that share a new folder.
func joined(t *testing.T, names ...string) (machines []*machine) {
	t.Helper()
	folder := filepath.Join(t.TempDir(), "remote")
	for _, name := range names {
		machines = append(machines, newMachine(t, name).join(folder))
	}
	return machines
}

func pair(t *testing.T) (laptop, desktop *machine) {
	t.Helper()
	machines := joined(t, "laptop", "desktop")
	return machines[0], machines[1]
}

func (m *machine) remote() *remote.Service {
	m.Remote.WorkFactor = 2
	m.Remote.OpenStore = func(location objects.Location) (objects.Store, error) {
		store, err := objects.Open(location)
		return watchedStore{store, m}, err
	}
	return m.Remote
}

func (m *machine) set(folder, typed string) (result.Remote, error) {
	return m.remote().SetAndSync(m.T.Context(),
		remote.Target{URL: folder, Name: m.name, Passphrase: func(bool) (string, error) { return typed, nil }})
}

func (m *machine) join(folder string) *machine {
	m.T.Helper()
	m.folder = folder
	m.wantClean(*Must(m.set(folder, passphrase)).Exchange)
	return m
}

// try syncs, whatever comes of it.
func (m *machine) try() result.Exchange {
	m.T.Helper()
	m.requests = nil
	return *Must(m.remote().Sync(m.T.Context())).Remote
}

func (m *machine) sync() result.Exchange {
	m.T.Helper()
	round := m.try()
	m.wantClean(round)
	return round
}

func (m *machine) wantClean(round result.Exchange) {
	m.T.Helper()
	if round.Failure != "" || len(round.Problems) > 0 {
		m.T.Fatalf("%s: %s %v", m.name, round.Failure, round.Problems)
	}
}

// settle syncs in turn until nobody has anything to say, and checks that the journals are then equal.
func settle(machines ...*machine) {
	first := machines[0]
	first.T.Helper()
	for round, busy := 0, true; busy; round++ {
		if busy = false; round == 6 {
			first.T.Fatal("the machines keep sending")
		}
		for _, m := range machines {
			done := m.sync()
			busy = busy || done.Sent+done.Fetched+done.Removed > 0
		}
	}
	wantEqual(machines...)
}

func wantEqual(machines ...*machine) {
	first := machines[0]
	first.T.Helper()
	want := first.picture()
	for _, m := range machines[1:] {
		got := m.picture()
		for _, line := range got {
			if !slices.Contains(want, line) {
				m.T.Errorf("%s has, and %s has not: %s", m.name, first.name, line)
			}
		}
		for _, line := range want {
			if !slices.Contains(got, line) {
				m.T.Errorf("%s has, and %s has not: %s", first.name, m.name, line)
			}
		}
	}
}

func (m *machine) sessions() []*chat.SessionSummary {
	return Must(m.Catalog.Overview(m.T.Context())).Sessions
}

// picture is all that the machines are to agree on.
func (m *machine) picture() (lines []string) {
	ctx := m.T.Context()
	for _, summary := range m.sessions() {
		session := m.Show(summary.ID)
		lines = append(lines, Line([]any{session.ID, session.Title, session.Workspace, session.Tags, session.Note, summary.Machines}))
		for _, turn := range session.AllTurns() {
			lines = append(lines, Line([]any{session.ID, turn.ID, turn.Number, turn.Superseded, turn.Prompt, pack.Hash(turn.Answer), turn.Tags}))
		}
	}
	for _, mark := range Must(m.Journal.Marks.All()) {
		lines = append(lines, Line(mark))
	}
	for _, window := range Must(m.Catalog.Windows.All(ctx)) {
		if !window.Open() {
			manifest := m.Manifest(window.ID)
			lines = append(lines, Line([]any{manifest.Window, manifest.Edits}))
			for _, export := range manifest.Exports {
				lines = append(lines, Line([]any{window.ID, export.SessionID, export.TurnIDs, export.Tags}))
			}
		}
	}
	for _, card := range m.cards() {
		lines = append(lines, Line([]string{card.ID, card.Title, card.Content}))
	}
	return lines
}

func (m *machine) cards() []result.Card {
	cards := Must(m.Knowledge.Cards.List(m.T.Context(), knowledge.CardFilter{}, query.Page{})).Cards
	slices.SortFunc(cards, func(a, b result.Card) int { return strings.Compare(a.ID, b.ID) })
	return cards
}

func (m *machine) addCard(text string) string {
	return Must(m.Knowledge.Cards.Add(m.T.Context(), knowledge.CardChange{Title: new("Card"), Content: &text})).Card.ID
}

func (m *machine) editCard(id, text string) {
	Must(m.Knowledge.Cards.Edit(m.T.Context(), id, knowledge.CardChange{Content: &text}))
}

func (m *machine) note(session, text string) {
	Must(m.Marks.Bookmark(m.T.Context(), query.Ref{Session: session}, &text, false))
}

func (m *machine) forget(session string) { Must(m.Forget.Session(m.T.Context(), session, true)) }

// redact redacts every secret that the machine knows of.
func (m *machine) redact() {
	for _, finding := range Must(m.Credentials.List(m.T.Context())).Findings {
		Must(m.Credentials.Redact(m.T.Context(), []string{finding.ID}, true))
	}
}

func (m *machine) exclude(entries ...string) {
	m.OK(config.Save(m.HomeDir, config.Change{Exclude: append([]string{}, entries...)}))
	m.Restart()
}

// saveJSON writes a chat as one JSON value, as is done anew for each turn.
func (m *machine) saveJSON(id string, requests ...Obj) {
	m.Write(m.Storage("shop", "chatSessions", id+".json"), Line(Snapshot(id, requests...)))
}

// longTurn has an answer that does not compress well. It has no words, which would take the index most of a test's time.
func (m *machine) longTurn(prompt string, seed uint64) Obj {
	const signs = ".,;:!?+-=()[]{}|"
	random, answer := rand.New(rand.NewPCG(seed, 7)), make([]byte, 12_000)
	for i := range answer {
		answer[i] = signs[random.IntN(len(signs))]
	}
	return Answered(m.Turn(prompt), string(answer))
}

func (m *machine) packs() []string {
	return Must(filepath.Glob(filepath.Join(m.folder, "packs", "*.age")))
}

func (m *machine) lastPack() string { return m.packs()[len(m.packs())-1] }

// spoil damages a file and keeps its size and time, so that only reading it shows.
func (m *machine) spoil(path string) {
	stored := Must(os.Stat(path))
	m.Flip(path, 400)
	m.OK(os.Chtimes(path, stored.ModTime(), stored.ModTime()))
}

// cross syncs two machines, each before the other's packs have arrived.
func cross(first, second *machine) {
	before := files(first.folder)
	first.sync()
	sent := files(first.folder)
	first.restore(first.folder, before)
	second.sync()
	maps.Copy(sent, files(first.folder))
	first.restore(first.folder, sent)
}

// remoteText returns all that the machine's key reveals of its folder, read as age and zstd would.
func (m *machine) remoteText() string {
	var settings struct {
		Keys pack.Keys `json:"keys"`
	}
	m.OK(json.Unmarshal([]byte(m.Read(".ck3raven/remote.json")), &settings))
	var identities []age.Identity
	for _, key := range settings.Keys {
		identities = append(identities, Must(age.ParseX25519Identity(key.Identity)))
	}
	var all bytes.Buffer
	for _, path := range m.packs() {
		unpacked := Must(zstd.NewReader(Must(age.Decrypt(strings.NewReader(m.Read(path)), identities...))))
		Must(all.ReadFrom(unpacked))
		unpacked.Close()
	}
	return all.String()
}

// files returns the content of the files below a folder, by their paths from it.
func files(folder string) map[string]string {
	found := map[string]string{}
	for _, path := range Must(filepath.Glob(filepath.Join(folder, "*", "*"))) {
		found[Must(filepath.Rel(folder, path))] = string(Must(os.ReadFile(path)))
	}
	return found
}

// restore makes a folder hold some files and no others.
func (m *machine) restore(folder string, content map[string]string) {
	m.OK(errors.Join(os.RemoveAll(folder), os.Mkdir(folder, 0o700)))
	for _, name := range slices.Sorted(maps.Keys(content)) {
		m.Write(filepath.Join(folder, name), content[name])
	}
}

// backUp copies the machine's CCE home, and returns where to.
func (m *machine) backUp() string {
	m.Shut()
	defer m.Open()
	backup := m.T.TempDir()
	m.OK(os.CopyFS(backup, os.DirFS(m.HomeDir)))
	return backup
}

func (m *machine) restoreFrom(backup string) {
	m.Shut()
	m.OK(errors.Join(os.RemoveAll(m.HomeDir), os.CopyFS(m.HomeDir, os.DirFS(backup))))
	m.Open()
}

type watchedStore struct {
	objects.Store
	m *machine
}

func (s watchedStore) do(request string, make func() error) error {
	ask := func(made bool) error {
		s.m.mu.Lock()
		defer s.m.mu.Unlock()
		if !made {
			s.m.requests = append(s.m.requests, request)
		}
		if s.m.intercept == nil {
			return nil
		}
		return s.m.intercept(request, made)
	}
	if err := ask(false); err != nil {
		return err
	}
	if err := make(); err != nil {
		return err
	}
	return ask(true)
}

func (s watchedStore) List(ctx context.Context, dir, after string) (listed []objects.Object, err error) {
	err = s.do("list "+dir+" "+after, func() (err error) {
		listed, err = s.Store.List(ctx, dir, after)
		return err
	})
	return listed, err
}

func (s watchedStore) Get(ctx context.Context, name string, to io.Writer) error {
	return s.do("get "+name, func() error { return s.Store.Get(ctx, name, to) })
}

func (s watchedStore) Put(ctx context.Context, name string, content *io.SectionReader) error {
	return s.do("put "+name, func() error { return s.Store.Put(ctx, name, content) })
}

func (s watchedStore) Delete(ctx context.Context, name string) error {
	return s.do("delete "+name, func() error { return s.Store.Delete(ctx, name) })
}
