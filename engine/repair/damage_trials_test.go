package repair_test

import (
	"bytes"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"cce/engine"
	"cce/engine/chat"
	"cce/engine/config"
	. "cce/engine/enginetest"
	"cce/engine/enginetest/thorough"
	"cce/engine/knowledge"
	"cce/engine/query"
	"cce/engine/repair"
	"cce/engine/result"
	"cce/engine/source/raven"
	"cce/engine/window"
)

// harms are the ways in which a file is damaged. Nil stands for no file.
var harms = map[string]func(now, older []byte, random *rand.Rand) []byte{
	"deleted":     func(_, _ []byte, _ *rand.Rand) []byte { return nil },
	"emptied":     func(_, _ []byte, _ *rand.Rand) []byte { return []byte{} },
	"cut":         func(now, _ []byte, random *rand.Rand) []byte { return now[:1+random.IntN(len(now)-2)] },
	"zero-filled": func(now, _ []byte, _ *rand.Rand) []byte { return make([]byte, len(now)) },
	"rolled back": func(_, older []byte, _ *rand.Rand) []byte { return older },
	"flipped": func(now, _ []byte, random *rand.Rand) []byte {
		now = slices.Clone(now)
		now[random.IntN(len(now))] ^= 1 << random.IntN(8)
		return now
	},
}

// remade matches the files that hold nothing of the user's, or nothing that is not made anew from the rest.
var remade = regexp.MustCompile(`^(checksums\.txt|token|hook-queue\..*|knowledge/briefings\.json|.*/windows/.*/kept\.(md|json))$`)

const damageSeed = 1

const askID = "ck3raven-20260310-0badcafe"

// busyWorld has a journal with every kind of file. It returns an older state of that too.
func busyWorld(t *testing.T) (w *World, older map[string][]byte) {
	w, ctx := New(t, nil), t.Context()
	base := w.Knowledge
	Must(w.Journal.Token(ctx))
	w.OK(w.Home.SaveSettings(config.Change{Exclude: []string{"diary", "payroll"}}))
	w.Save("other", "olive")
	w.Sync()
	window := w.StartWindow("")
	for i, fruit := range []string{"apple", "banana", "cherry", "damson", "elder", "fig"} {
		for _, id := range []string{"only", "kept"} {
			if turn := w.Turn(id + fruit + " *tag: " + fruit + "*"); i == 0 {
				w.Write(w.LogPath(id), Opening(id, turn))
			} else {
				w.Extend(w.LogPath(id), Push(turn))
			}
		}
		w.Sync()
		if i%3 != 2 {
			continue
		}
		w.SaveCLI("hidden"+fruit, w.ProjectDir([]string{"diary", "payroll"}[i/3]))
		Must(w.Marks.Tag(ctx, query.Ref{Session: "other", Turn: "1"}, fruit, false))
		Must(w.Marks.Bookmark(ctx, query.Ref{Session: "kept", Turn: fmt.Sprint(i)}, new("note on "+fruit), false))
		Must(base.Contexts.Set(ctx, "shop", knowledge.ContextChange{Goals: new("sell " + fruit)}))
		w.OK(w.OwnChats.Record(ctx, askID, chat.Workspace{}, raven.TurnEvent(chat.Turn{ID: "t" + fruit, Prompt: "ask " + fruit}, 0)))
		w.OK(w.Journal.HookQueue.Enqueue(ctx, chat.HookEvent{Event: "Stop", Session: "kept", At: w.Home.Now()}))
		if w.Sync(); older == nil {
			w.CloseWindow()
			older = filesIn(w.InJournal())
			Must(w.Windows.Edit(ctx, window, named))
			Must(w.Marks.Rename(ctx, "kept", "Still there"))
			w.Pass(time.Hour)
			w.StartWindow("")
		}
	}
	w.OK(os.Remove(w.LogPath("only")))
	w.Sync()
	return w, older
}

func filesIn(dir string) map[string][]byte {
	files := map[string][]byte{}
	Must(0, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasSuffix(name, ".lock") && !strings.HasPrefix(name, "cache/") {
			files[name], err = os.ReadFile(filepath.Join(dir, name))
		}
		return err
	}))
	return files
}

// holdings is all that the user has in the journal, by what it belongs to.
func holdings(w *World, base *knowledge.Base) map[string]string {
	ctx, all := w.T.Context(), map[string]string{}
	for _, session := range Must(w.Sessions.List(ctx, query.SessionFilter{}, query.Page{})).Sessions {
		all["title of "+session.ID] = session.Title
		for _, turn := range w.Show(session.ID).AllTurns() {
			all["turns of "+session.ID] += Line([]any{turn.Number, turn.Prompt, turn.Answer, turn.Superseded})
			all["marks of "+session.ID] += Line([]any{turn.Tags, turn.Note})
		}
	}
	for _, window := range Must(w.Windows.List(ctx)).Windows {
		all["window "+window.ID] = Line([]any{window.Name, window.Started, window.Closed, window.TurnCount})
	}
	if context, err := base.Contexts.Get(ctx, "shop"); err == nil {
		all["context"] = context.Context.Goals
	}
	if excluded, err := w.Journal.Excluded(); err == nil {
		all["excluded"] = Line(excluded)
	}
	return all
}

func lost(want, got map[string]string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(want)), func(key string) bool { return got[key] == want[key] })
}

// TestEveryDamageIsFoundOrCostsNothing damages each file in each way, with the cache and without.
func TestEveryDamageIsFoundOrCostsNothing(t *testing.T) {
	t.Parallel()
	original, older := busyWorld(t)
	want := holdings(original, original.Knowledge)
	original.Shut()
	files, trials := filesIn(original.InJournal()), 0
	for _, name := range slices.Sorted(maps.Keys(files)) {
		// These are of the same kinds as the files of the sessions "only" and "kept".
		if strings.HasPrefix(name, "archive/other") || strings.HasPrefix(name, "archive/"+askID) || strings.Contains(name, "/only.") {
			continue
		}
		for _, harm := range slices.Sorted(maps.Keys(harms)) {
			for _, keepCache := range []bool{true, false} {
				trial := damageTrial{original: original, want: want, name: name, keepCache: keepCache, random: rand.New(rand.NewPCG(damageSeed, uint64(trials)))}
				if trial.content = harms[harm](files[name], older[name], trial.random); bytes.Equal(trial.content, files[name]) || (harm == "rolled back" && older[name] == nil) {
					continue
				}
				if trials++; trials%thorough.Stride(11) != 0 {
					continue
				}
				t.Run(fmt.Sprintf("%s %s, cache %t", strings.ReplaceAll(name, "/", " "), harm, keepCache), trial.run)
			}
		}
	}
	t.Logf("%d trials", trials)
}

type damageTrial struct {
	original  *World
	want      map[string]string
	name      string
	content   []byte
	keepCache bool
	random    *rand.Rand
}

func (d damageTrial) run(t *testing.T) {
	t.Parallel()
	w, ctx := &World{T: t, User: d.original.User, HomeDir: t.TempDir()}, t.Context()
	w.Millis.Store(d.original.Millis.Load())
	w.OK(os.CopyFS(w.HomeDir, os.DirFS(d.original.HomeDir)))
	path := w.InJournal(d.name)
	if w.OK(os.Remove(path)); d.content != nil {
		w.OK(os.WriteFile(path, d.content, 0o600))
	}
	if !d.keepCache {
		w.OK(os.RemoveAll(w.InJournal("cache")))
	}
	var err error
	if w.Engine, err = engine.Open(ctx, w.Config()); d.name == "journal.json" && err != nil {
		w.Holds("the refusal of a format that seems newer", err.Error(), path, "upgrade CCE")
		return
	}
	w.OK(err)
	t.Cleanup(w.Shut)
	w.OK(w.Store.CatchUp(ctx))
	base := w.Knowledge

	damage := Must(w.Repair.Verify(ctx)).Damage
	named := slices.ContainsFunc(damage, func(found result.Problem) bool { return found.Path == path })
	w.Equal("the damage in the status", fmt.Sprint(Must(w.Status.Get(ctx)).Damage), fmt.Sprint(damage))
	Must(w.Repair.Rebuild(ctx))
	missing := lost(d.want, holdings(w, base))
	if !named && (len(missing) > 0 || !remade.MatchString(d.name)) {
		t.Fatalf("verify says %v, and %v changed", damage, missing)
	}
	for _, what := range missing {
		if session, ofTurns := strings.CutPrefix(what, "turns of "); ofTurns && !strings.HasPrefix(d.name, "archive/"+session+"/0") {
			t.Errorf("the %s changed", what)
		}
	}
	if d.keepCache && !strings.HasSuffix(d.name, ".zst") {
		w.Equal("lost in spite of the cache", strings.Join(missing, ", "), "")
	}

	// Without a backup, only the cache or the source can make up for a loss.
	report := Must(w.Repair.Run(ctx, repair.Options{}))
	if missing = lost(d.want, holdings(w, base)); d.keepCache || strings.HasPrefix(d.name, "archive/kept/0") {
		w.Equal("lost after a repair", strings.Join(missing, ", "), "")
		w.Equal("left after a repair", fmt.Sprint(report.Damage), "[]")
	} else if len(missing) > 0 && len(report.Damage) == 0 {
		t.Errorf("a repair calls the journal sound without %v", missing)
	}
	if len(report.Damage) > 0 && d.random.IntN(3) == 0 {
		w.Equal("left after the loss is accepted", fmt.Sprint(Must(w.Repair.Run(ctx, repair.Options{AcceptLoss: true})).Damage), "[]")
	} else if len(report.Damage) > 0 {
		w.Equal("left after a repair from a backup", fmt.Sprint(Must(w.Repair.Run(ctx, repair.Options{From: d.original.HomeDir})).Damage), "[]")
		w.Equal("lost after a repair from a backup", strings.Join(lost(d.want, holdings(w, base)), ", "), "")
	}
	kept := slices.ContainsFunc(slices.Collect(maps.Values(filesIn(w.InJournal()))), func(file []byte) bool { return bytes.HasPrefix(file, d.content) })
	if !kept && !remade.MatchString(d.name) {
		t.Error("the damaged bytes were deleted")
	}
}

var named = window.Changes{Name: new("Fruit")}
