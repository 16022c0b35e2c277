package store_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"cce/engine/capture"
	"cce/engine/chat"
	. "cce/engine/enginetest"
	"cce/engine/exporter"
	"cce/engine/journal"
	"cce/engine/merge"
	"cce/engine/repair"
	"cce/engine/source"
	"cce/engine/store"
)

const chatID = "33333333-3333-4333-8333-333333333333"

// exchange is a turn in no agent's format.
type exchange struct {
	id, prompt, answer string
	at                 time.Time
}

// rewriter is a format whose file is written anew.
type rewriter struct {
	path  func(w *World) string
	spell func(turns []exchange) string
}

func requestsOf(turns []exchange) (requests []Obj) {
	for _, e := range turns {
		image := Obj{"kind": "image", "name": "shot.png", "value": Obj{"$base64": base64.StdEncoding.EncodeToString([]byte("\x89PNG" + e.id))}}
		requests = append(requests, Obj{
			"requestId": e.id, "timestamp": e.at.UnixMilli(), "message": Obj{"text": e.prompt}, "response": []Obj{{"value": e.answer}},
			"modelState": Obj{"value": 1}, "variableData": Obj{"variables": []Obj{image}}, "copilotCredits": 0,
		})
	}
	return requests
}

func taskOf(extension string) rewriter {
	path := func(w *World) string {
		return w.Path(".config/Code/User/globalStorage/" + extension + "/tasks/" + chatID + "/ui_messages.json")
	}
	return rewriter{path, func(turns []exchange) string {
		records, kind := []Obj{}, "task"
		for _, e := range turns {
			for i, said := range [][2]string{{kind, e.prompt}, {"api_req_started", `{"cost":0.25}`}, {"completion_result", e.answer}} {
				records = append(records, Obj{"ts": e.at.UnixMilli() + int64(i), "type": "say", "say": said[0], "text": said[1]})
			}
			kind = "user_feedback"
		}
		return Line(records)
	}}
}

var snapshots = rewriter{
	func(w *World) string { return w.Storage("shop", "chatSessions", chatID+".json") },
	func(turns []exchange) string { return Line(Snapshot(chatID, requestsOf(turns)...)) },
}

var rewriters = map[string]rewriter{
	"snapshot": snapshots,
	"compacted log": {
		func(w *World) string { return w.LogPath(chatID) },
		func(turns []exchange) string { return Opening(chatID, requestsOf(turns)...) },
	},
	"gemini": {
		func(w *World) string { return w.Path(".gemini/tmp/shop/chats/session-2026-03-01T10-00-33333333.json") },
		func(turns []exchange) string {
			messages := []Obj{}
			for _, e := range turns {
				messages = append(messages, Obj{"id": e.id, "timestamp": e.at, "type": "user", "content": e.prompt},
					Obj{"id": "a" + e.id, "timestamp": e.at, "type": "gemini", "content": e.answer})
			}
			document := Obj{"sessionId": chatID, "projectHash": "ab", "lastUpdated": len(turns) * len(turns), "messages": messages}
			return string(Must(json.MarshalIndent(document, "", "  ")))
		},
	},
	"cline": taskOf("saoudrizwan.claude-dev"),
	"roo":   taskOf("rooveterinaryinc.roo-cline"),
}

// talk is a chat that is being held.
type talk struct {
	*World
	rewriter
	random *rand.Rand
	turns  []exchange
	count  int
	// texts holds what the file has been.
	texts []string
}

func newTalk(t *testing.T, format rewriter, seed uint64, turns int) *talk {
	c := &talk{World: New(t, nil), rewriter: format, random: rand.New(rand.NewPCG(seed, 3))}
	for range turns {
		c.turns = append(c.turns, c.exchange())
	}
	return c
}

// exchange has an answer of 1 KB that does not compress well.
func (c *talk) exchange() exchange {
	c.count++
	answer := ""
	for range 110 {
		answer += fmt.Sprintf("%08x-", c.random.Uint32())
	}
	return exchange{fmt.Sprint("r", c.count), fmt.Sprint("prompt", c.count), answer + ".", c.Pass(time.Minute).UTC()}
}

func (c *talk) write(text string) {
	c.texts = append(c.texts, text)
	c.Write(c.path(c.World), text)
}

func (c *talk) save() {
	c.write(c.spell(c.turns))
	c.Sync()
}

func (c *talk) retry(times int) {
	for range times {
		c.turns[len(c.turns)-1] = c.exchange()
		c.save()
	}
}

// change does one of the things that happen to a chat's file.
func (c *talk) change() {
	last := len(c.turns) - 1
	switch c.random.IntN(10) {
	case 0, 1:
		c.turns = append(c.turns, c.exchange())
	case 2:
		c.turns[last].answer = c.exchange().answer
	case 3:
		c.turns = append(c.turns[:max(6, last-2)], c.exchange())
	case 4:
		c.turns = append(slices.Delete(c.turns, 2, 3), c.exchange())
	case 5:
		text := c.spell(c.turns)
		c.write(text[:len(text)*3/4])
		Must(c.Syncer.Sync(c.T.Context()))
	case 6:
		if c.path(c.World) == c.LogPath(chatID) {
			c.turns = append(c.turns, c.exchange())
			c.write(c.texts[len(c.texts)-1] + Push(requestsOf(c.turns[last+1:])...))
			c.Sync()
		}
		fallthrough
	default:
		c.turns[len(c.turns)-1] = c.exchange()
	}
	c.save()
}

func (c *talk) archive() journal.Archive { return Must(c.Journal.Archives.Get(chatID)) }

func (c *talk) textOf(generation journal.Generation) string {
	var text bytes.Buffer
	c.OK(c.Journal.Frames.Read(chatID, generation, func(from io.Reader) error { return ErrOf(text.ReadFrom(from)) }))
	return text.String()
}

func (c *talk) allTexts() []string { return Each(c.archive().Generations, c.textOf) }

func (c *talk) thinCount() int {
	return len(slices.DeleteFunc(c.archive().Generations, func(g journal.Generation) bool { return !g.IsThin() }))
}

func (c *talk) archivedBytes() (size int) {
	for _, file := range c.Generations(chatID) {
		size += len(c.Read(file))
	}
	return size
}

// storeWhole archives a text as a generation, and does no more.
func (c *talk) storeWhole(text string) {
	path := c.Write(c.path(c.World), text)
	copied := Must(capture.Whole(c.Journal, capture.Source{ReaderAt: strings.NewReader(text), Path: path, Size: int64(len(text))}))
	entry := &journal.Entry{Staged: copied.Staged, Record: journal.Record{
		Event: journal.FrameEvent, At: c.Home.Now(), Session: chatID, Origin: journal.Origin{Path: path}, Frame: copied.Frame,
	}}
	if head, found := c.archive().Head(path); found {
		entry.After = head.Last().Hash
	}
	entry.Size = int64(len(text))
	c.OK(c.Journal.Locked(c.T.Context(), func() error { return c.Journal.Frames.Commit([]*journal.Entry{entry}) }))
}

func (c *talk) shown() string {
	session := c.Show(chatID)
	return Line([]any{session.Turns, session.Superseded})
}

// wantAsWhole compares what the archive gives with a parse of the texts that the file has had.
func (c *talk) wantAsWhole() {
	c.T.Helper()
	archive := c.archive()
	var whole []merge.Input
	for i, generation := range archive.Generations {
		text := c.textOf(generation)
		if text != "" && !slices.Contains(c.texts, text) {
			c.T.Fatalf("%s has a text that the source never had", generation.File)
		}
		reading, err := source.Read(strings.NewReader(text), source.Options{Path: generation.Path, Folder: generation.Workspace.Folder()})
		whole = append(whole, store.InputOf(archive, i, store.Parsed{Reading: reading, Err: err}))
	}
	inputs := Must(c.Archives.InputsOfSessions([]string{chatID}))
	if !reflect.DeepEqual(merge.Sessions(inputs, nil), merge.Sessions(whole, nil)) {
		c.T.Fatal("the session is not the one that whole generations give")
	}
	for i := range inputs {
		if len(whole[i].Turns) > 0 && !reflect.DeepEqual(inputs[i].Turns, whole[i].Turns) {
			c.T.Fatalf("%s has other turns than its text", archive.Generations[i].File)
		}
	}
}

func TestThinGenerationsGiveWhatWholeOnesDo(t *testing.T) {
	t.Parallel()
	for seed, name := range []string{"snapshot", "compacted log", "gemini", "cline", "roo"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newTalk(t, rewriters[name], uint64(seed), 9)
			c.save()
			for range 12 {
				c.change()
			}
			c.wantAsWhole()
			// Each exchange is there twice at most, and a generation takes a label and what a run could not cover.
			if size, limit := c.archivedBytes(), c.count*1300+len(c.archive().Generations)*700; size > limit || c.thinCount() < 5 {
				t.Errorf("%d generations are thin, and all take %d bytes, want at most %d", c.thinCount(), size, limit)
			}
			c.Equal("raw export", c.ExportText(exporter.Request{Sessions: []string{chatID}, Format: "raw"}), c.texts[len(c.texts)-1])
			session, wanted, found := c.Show(chatID), map[string]bool{}, map[string][]byte{}
			for _, turn := range session.AllTurns() {
				for _, attachment := range turn.Attachments {
					wanted[attachment.Image] = true
				}
			}
			c.OK(c.Archives.FindImages(session.Sources, wanted, found))
			c.Equal("images that are missing", len(wanted), 0)

			whole := newTalk(t, rewriters[name], 0, 0)
			for _, text := range c.texts {
				whole.storeWhole(text)
			}
			whole.Restart()
			c.Equal("thin generations of the other journal", whole.thinCount(), 0)
			c.Equal("turns", c.shown(), whole.shown())
		})
	}
}

func TestAThinGenerationIsADocumentOfWhatWasReplaced(t *testing.T) {
	t.Parallel()
	c := newTalk(t, snapshots, 1, 8)
	c.save()
	replaced := c.turns[7]
	c.retry(1)
	c.turns = append(c.turns, c.exchange())
	c.save()
	c.Equal("files", Each(c.Generations(chatID), filepath.Base), []string{"0001.minus-0003.json.zst", "0003.json.zst"})
	stored := c.StoredFiles()
	c.Equal("the newest", stored[c.Generations(chatID)[1]], c.texts[2])
	reading := Must(source.Read(strings.NewReader(stored[c.Generations(chatID)[0]]), source.Options{}))
	c.Equal("the older", Each(reading.Turns, func(turn chat.Turn) string { return turn.Answer }), []string{replaced.answer})
}

func TestOlderGenerationsAreNotParsedAgain(t *testing.T) {
	c := newTalk(t, snapshots, 1, 60)
	c.save()
	allocations := func() float64 {
		return testing.AllocsPerRun(1, func() { Must(c.Archives.InputsOfSessions([]string{chatID})) })
	}
	one := allocations()
	c.retry(8)
	if nine := allocations(); nine > 3*one {
		t.Errorf("reading nine generations takes %.0f allocations, and one %.0f", nine, one)
	}
	c.Flip(c.InJournal("cache", "readings", chatID, "3"), 200)
	c.wantAsWhole()
}

func TestWholeGenerationsOfFormat1ShrinkWhenNextTouched(t *testing.T) {
	t.Parallel()
	c := newTalk(t, rewriters["compacted log"], 1, 20)
	for range 6 {
		c.turns[19] = c.exchange()
		c.write(c.spell(c.turns))
		c.storeWhole(c.texts[len(c.texts)-1])
	}
	c.RestartAsFormat1()
	before := c.archivedBytes()
	c.Equal("replaced turns", len(c.Show(chatID).Superseded), 5)
	c.write(c.texts[5] + Push(requestsOf([]exchange{c.exchange()})...))
	c.Sync()
	c.wantAsWhole()
	c.Equal("replaced turns and thin generations", []int{len(c.Show(chatID).Superseded), c.thinCount()}, []int{5, 5})
	if after := c.archivedBytes(); after > before/3 {
		t.Errorf("the archive went from %d to %d bytes", before, after)
	}
}

func TestAGenerationWithNothingInCommonIsComparedOnce(t *testing.T) {
	t.Parallel()
	c := newTalk(t, rewriters["compacted log"], 1, 12)
	all := c.turns
	for _, c.turns = range [][]exchange{all[:6], all[6:]} {
		c.save()
	}
	c.Extend(c.LogPath(chatID), Push(c.Turn("more")))
	c.Sync()
	c.Equal("comparisons", strings.Count(c.Read(c.InJournal("archive", chatID, "seen.jsonl")), journal.ComparedEvent), 1)
	c.Equal("thin generations", c.thinCount(), 0)
}

func TestThinGenerationsAreRedactedForgottenAndImported(t *testing.T) {
	t.Parallel()
	const shared, replaced = "Tr0ub4dor-k7q", "Xk39fjq-Lm2zP"
	c := newTalk(t, snapshots, 1, 8)
	c.turns[1].answer += " DB_PASSWORD=" + shared
	c.save()
	c.turns[7].answer = c.exchange().answer + " DB_PASSWORD=" + replaced
	c.save()
	c.retry(2)
	for _, finding := range Must(c.Credentials.List(t.Context())).Findings {
		Must(c.Credentials.Redact(t.Context(), []string{finding.ID}, true))
	}
	c.WantNowhere(shared)
	c.WantNowhere(replaced)
	redacted := Each(c.texts, strings.NewReplacer(shared, "[REDACTED]", replaced, "[REDACTED]").Replace)
	c.Equal("texts", c.allTexts(), redacted)
	c.Equal("thin generations and files", []int{c.thinCount(), len(c.Generations(chatID))}, []int{3, 4})
	for _, generation := range c.archive().Generations {
		c.Equal("a revision that the remote takes for new", generation.Last().Revision > 0, true)
	}

	other := newTalk(t, snapshots, 0, 0)
	other.ImportTwice(c.InJournal())
	other.Equal("imported texts", other.allTexts(), redacted)
	other.Equal("imported turns and thin generations", []any{other.shown(), other.thinCount()}, []any{c.shown(), 3})

	gone := c.Show(chatID).Superseded[0].Answer[:30]
	Must(c.Forget.Session(t.Context(), chatID, true))
	c.WantNowhere(gone)
}

func TestDamageAmongThinGenerationsIsFoundAndMended(t *testing.T) {
	t.Parallel()
	newest := func(c *talk) string { return c.Generations(chatID)[3] }
	for name, trial := range map[string]struct {
		damage func(c *talk)
		backup bool
	}{
		"the newest, from its source": {damage: func(c *talk) { c.Flip(newest(c), 900) }},
		"the newest, from its grown source": {damage: func(c *talk) {
			c.OK(os.Remove(newest(c)))
			c.write(c.texts[3] + Push(requestsOf([]exchange{c.exchange()})...))
			c.texts = slices.Delete(c.texts, 3, 4)
		}},
		"the newest, from a backup": {func(c *talk) { c.OK(os.Truncate(newest(c), 900)) }, true},
		"a thin one, from a backup": {func(c *talk) { c.Flip(c.Generations(chatID)[1], 90) }, true},
		"the records":               {damage: func(c *talk) { c.OK(os.Remove(c.InJournal("archive", chatID, "seen.jsonl"))) }},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newTalk(t, rewriters["compacted log"], 1, 8)
			c.save()
			c.retry(3)
			var options repair.Options
			if c.Shut(); trial.backup {
				options.From = t.TempDir()
				c.OK(os.CopyFS(options.From, os.DirFS(c.InJournal())))
				c.OK(os.Remove(c.LogPath(chatID)))
			}
			trial.damage(c)
			c.DropCache()
			answers := Each(c.Show(chatID).AllTurns(), func(turn chat.Turn) string { return turn.ID })
			c.Equal("the first retry can still be read", slices.Contains(answers, "r8"), true)
			c.Holds("damage that is left", c.RunRepair(options), "!archive")
			c.Equal("texts", c.allTexts(), c.texts)
			c.Equal("replaced turns", len(c.Show(chatID).Superseded), 3)
		})
	}
}

func TestAReaderOutlastsTheThinningOfABase(t *testing.T) {
	t.Parallel()
	c := newTalk(t, snapshots, 1, 8)
	c.save()
	c.retry(1)
	first := c.archive().Generations[0]
	c.retry(1)
	c.Equal("text", c.textOf(first), c.texts[0])
	c.OK(c.Journal.Frames.Inspect(chatID, first).Fault)
}
