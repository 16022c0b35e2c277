package engine_test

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
	"cce/engine/knowledge"
	"cce/engine/query"
	"cce/engine/repair"
	"cce/engine/result"
	"cce/engine/source/raven"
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
func busyWorld(t *testing.T) (w *world, older map[string][]byte) {
	w, ctx := newWorld(t), t.Context()
	base := w.Engine.Knowledge
	must(w.Journal.Token(ctx))
	w.ok(w.Home.SaveSettings(config.Change{Exclude: []string{"diary", "payroll"}}))
	w.save("other", "olive")
	w.sync()
	window := w.startWindow("")
	for i, fruit := range []string{"apple", "banana", "cherry", "damson", "elder", "fig"} {
		for _, id := range []string{"only", "kept"} {
			if turn := w.turn(id + fruit + " *tag: " + fruit + "*"); i == 0 {
				w.write(w.log(id), opening(id, turn))
			} else {
				w.extend(w.log(id), push(turn))
			}
		}
		w.sync()
		if i%3 != 2 {
			continue
		}
		w.saveCLI("hidden"+fruit, w.project([]string{"diary", "payroll"}[i/3]))
		must(w.Marks.Tag(ctx, query.Ref{Session: "other", Turn: "1"}, fruit, false))
		must(w.Marks.Bookmark(ctx, query.Ref{Session: "kept", Turn: fmt.Sprint(i)}, new("note on "+fruit), false))
		must(base.Contexts.Set(ctx, "shop", knowledge.ContextChange{Goals: new("sell " + fruit)}))
		w.ok(w.OwnChats.Record(ctx, askID, chat.Workspace{}, raven.TurnEvent(chat.Turn{ID: "t" + fruit, Prompt: "ask " + fruit}, 0)))
		w.ok(w.Journal.HookQueue.Enqueue(ctx, chat.HookEvent{Event: "Stop", Session: "kept", At: w.Home.Now()}))
		if w.sync(); older == nil {
			w.closeWindow()
			older = filesIn(w.journal())
			must(w.Windows.Edit(ctx, window, new("Fruit"), nil))
			must(w.Marks.Rename(ctx, "kept", "Still there"))
			w.pass(time.Hour)
			w.startWindow("")
		}
	}
	w.ok(os.Remove(w.log("only")))
	w.sync()
	return w, older
}

func filesIn(dir string) map[string][]byte {
	files := map[string][]byte{}
	must(0, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasSuffix(name, ".lock") && !strings.HasPrefix(name, "cache/") {
			files[name], err = os.ReadFile(filepath.Join(dir, name))
		}
		return err
	}))
	return files
}

// holdings is all that the user has in the journal, by what it belongs to.
func (w *world) holdings(base *knowledge.Base) map[string]string {
	ctx, all := w.t.Context(), map[string]string{}
	for _, session := range must(w.Sessions.List(ctx, query.SessionFilter{}, query.Page{})).Sessions {
		all["title of "+session.ID] = session.Title
		for _, turn := range w.show(session.ID).AllTurns() {
			all["turns of "+session.ID] += line([]any{turn.Number, turn.Prompt, turn.Answer, turn.Superseded})
			all["marks of "+session.ID] += line([]any{turn.Tags, turn.Note})
		}
	}
	for _, window := range must(w.Windows.List(ctx)).Windows {
		all["window "+window.ID] = line([]any{window.Name, window.Started, window.Closed, window.TurnCount})
	}
	if context, err := base.Contexts.Get(ctx, "shop"); err == nil {
		all["context"] = context.Context.Goals
	}
	if excluded, err := w.Journal.Excluded(); err == nil {
		all["excluded"] = line(excluded)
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
	want := original.holdings(original.Engine.Knowledge)
	original.shut()
	files, trials := filesIn(original.journal()), 0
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
				if trials++; raced && trials%11 != 0 {
					continue
				}
				t.Run(fmt.Sprintf("%s %s, cache %t", strings.ReplaceAll(name, "/", " "), harm, keepCache), trial.run)
			}
		}
	}
	t.Logf("%d trials", trials)
}

type damageTrial struct {
	original  *world
	want      map[string]string
	name      string
	content   []byte
	keepCache bool
	random    *rand.Rand
}

func (d damageTrial) run(t *testing.T) {
	t.Parallel()
	w, ctx := &world{t: t, user: d.original.user, home: t.TempDir()}, t.Context()
	w.millis.Store(d.original.millis.Load())
	w.ok(os.CopyFS(w.home, os.DirFS(d.original.home)))
	path := w.journal(d.name)
	if w.ok(os.Remove(path)); d.content != nil {
		w.ok(os.WriteFile(path, d.content, 0o600))
	}
	if !d.keepCache {
		w.ok(os.RemoveAll(w.journal("cache")))
	}
	var err error
	if w.Engine, err = engine.Open(ctx, w.config()); d.name == "journal.json" && err != nil {
		w.contains("the refusal of a format that seems newer", err.Error(), path, "upgrade CCE")
		return
	}
	w.ok(err)
	t.Cleanup(w.shut)
	w.ok(w.Store.CatchUp(ctx))
	base := w.Engine.Knowledge

	damage := must(w.Repair.Verify(ctx)).Damage
	named := slices.ContainsFunc(damage, func(found result.Problem) bool { return found.Path == path })
	w.equal("the damage in the status", fmt.Sprint(must(w.Status.Get(ctx)).Damage), fmt.Sprint(damage))
	must(w.Repair.Rebuild(ctx))
	missing := lost(d.want, w.holdings(base))
	if !named && (len(missing) > 0 || !remade.MatchString(d.name)) {
		t.Fatalf("verify says %v, and %v changed", damage, missing)
	}
	for _, what := range missing {
		if session, ofTurns := strings.CutPrefix(what, "turns of "); ofTurns && !strings.HasPrefix(d.name, "archive/"+session+"/0") {
			t.Errorf("the %s changed", what)
		}
	}
	if d.keepCache && !strings.HasSuffix(d.name, ".zst") {
		w.equal("lost in spite of the cache", strings.Join(missing, ", "), "")
	}

	// Without a backup, only the cache or the source can make up for a loss.
	report := must(w.Repair.Run(ctx, repair.Options{}))
	if missing = lost(d.want, w.holdings(base)); d.keepCache || strings.HasPrefix(d.name, "archive/kept/0") {
		w.equal("lost after a repair", strings.Join(missing, ", "), "")
		w.equal("left after a repair", fmt.Sprint(report.Damage), "[]")
	} else if len(missing) > 0 && len(report.Damage) == 0 {
		t.Errorf("a repair calls the journal sound without %v", missing)
	}
	if len(report.Damage) > 0 && d.random.IntN(3) == 0 {
		w.equal("left after the loss is accepted", fmt.Sprint(must(w.Repair.Run(ctx, repair.Options{AcceptLoss: true})).Damage), "[]")
	} else if len(report.Damage) > 0 {
		w.equal("left after a repair from a backup", fmt.Sprint(must(w.Repair.Run(ctx, repair.Options{From: d.original.home})).Damage), "[]")
		w.equal("lost after a repair from a backup", strings.Join(lost(d.want, w.holdings(base)), ", "), "")
	}
	kept := slices.ContainsFunc(slices.Collect(maps.Values(filesIn(w.journal()))), func(file []byte) bool { return bytes.HasPrefix(file, d.content) })
	if !kept && !remade.MatchString(d.name) {
		t.Error("the damaged bytes were deleted")
	}
}
