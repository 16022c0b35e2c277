package enginetest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"cce/engine/chat"
	"cce/engine/config"
	"cce/engine/exporter"
	"cce/engine/ingest"
	"cce/engine/query"
	"cce/engine/result"
	"cce/engine/search"
)

// Exchange is a turn in which the model adds the line Wrote to the file pay.go, and then gives an answer.
type Exchange struct {
	At                    time.Time
	Prompt, Wrote, Answer string
}

// SaveChat writes a whole chat where and how its agent would, with a title that the agent made. It returns the chat's own file.
type SaveChat func(w *World, id, folder, title string, turns ...Exchange) string

// CheckFeatures runs what has to work alike for every agent.
func CheckFeatures(t *testing.T, agent string, save SaveChat) {
	t.Helper()
	for name, check := range map[string]func(featureCheck){
		"tags, why and export": featureCheck.reading, "private": featureCheck.private, "exclude": featureCheck.exclude,
		"forget": featureCheck.forget, "windows": featureCheck.windows, "growth": featureCheck.growth, "import": featureCheck.imports,
		"damage": featureCheck.damage, "outcome": featureCheck.outcome, "secrets": featureCheck.secrets,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			check(featureCheck{New(t, nil), agent, save})
		})
	}
}

type featureCheck struct {
	*World
	agent string
	save  SaveChat
}

func (c featureCheck) turn(prompt string) Exchange {
	at := c.Pass(time.Minute)
	c.Pass(time.Minute)
	return Exchange{At: at, Prompt: prompt, Wrote: "retry(3, chargeTheCard)", Answer: "Done."}
}

func (c featureCheck) chat(id string, turns ...Exchange) string {
	return c.save(c.World, id, c.ProjectDir("shop"), "Paying again", turns...)
}

func (c featureCheck) reading() {
	c.chat("s", c.turn("Retry it *tag:billing*"))
	code := c.Write(filepath.Join(c.ProjectDir("shop"), "pay.go"), "package shop\nretry(3, chargeTheCard)\n")
	c.Sync()
	c.Always(func() {
		session := c.Show("s")
		c.Equal("session", []string{session.Agent, session.Title, session.Workspace.Name}, []string{c.agent, "Paying again", "shop"})
		c.Equal("tags", session.Turns[0].Tags, []string{"billing"})
		c.WantHits("retry tag:billing", session.Turns[0].ID)
		hits := Must(c.Files.Why(c.T.Context(), code+":2")).Hits
		c.Equal("why", Each(hits, func(hit result.TurnRef) string { return hit.TurnID }), []string{session.Turns[0].ID})
		c.Holds("export", c.ExportText(exporter.Request{Session: "s", Format: "md"}), "Retry it", "Done.", "pay.go")
	})
}

func (c featureCheck) outcome() {
	turn := c.turn("Retry it *tag:billing*")
	turn.Answer = "Perfect! I've added **three** retries."
	c.chat("s", turn)
	c.Sync()
	got := Must(c.Timeline.Moments(c.T.Context(), nil, query.Scope{}, query.Page{})).Moments[0].Outcome
	c.Equal("gist", got.Gist, "Added three retries.")
	c.Equal("files", result.FilesLabel(got.Files), "pay.go")
	added, _ := chat.TotalLines(got.Files).Signed()
	c.Equal("lines", added, "+1")
}

func (c featureCheck) private() {
	closed, unclosed := c.turn("Use <private>hushhush</private> here"), c.turn("And <private>secretword\nto the end")
	closed.Wrote, closed.Answer = "key = hushhush", "I used hushhush, as a <private> tag asks."
	c.save(c.World, "s", c.ProjectDir("shop"), "About hushhush", closed)
	c.Sync()
	c.save(c.World, "s", c.ProjectDir("shop"), "About hushhush", closed, unclosed)
	c.save(c.World, "first", c.ProjectDir("shop"), unclosed.Prompt, unclosed)
	c.Sync()
	c.WantNowhere("hushhush")
	c.WantNowhere("secretword")
	c.WantTurns("s", "Use [REDACTED] here", "And [REDACTED]")
	c.Equal("answer", c.Show("s").Turns[0].Answer, "I used [REDACTED], as a <private> tag asks.")
}

func (c featureCheck) exclude() {
	c.OK(c.Home.SaveSettings(config.Change{Exclude: []string{c.ProjectDir("payroll")}}))
	path := c.save(c.World, "out", c.ProjectDir("payroll"), "The walrus", c.turn("walrus"))
	c.chat("s", c.turn("apple"))
	c.Sync()
	Must(c.Importer.Import(c.T.Context(), []string{path, filepath.Dir(filepath.Dir(path))}, false))
	c.WantSessions("s")
	c.WantNowhere("walrus")
}

func (c featureCheck) forget() {
	first := c.turn("walrus")
	c.save(c.World, "s", c.ProjectDir("shop"), "The walrus", first)
	c.Sync()
	Must(c.Forget.Session(c.T.Context(), "s", true))
	c.save(c.World, "s", c.ProjectDir("shop"), "The walrus again", first, c.turn("walrus again"))
	c.Always(func() { c.Sync(); c.WantSessions() })
	c.WantNowhere("walrus")
}

func (c featureCheck) windows() {
	before := c.turn("before")
	c.chat("s", before)
	c.Sync()
	window := Must(c.Windows.Start(c.T.Context(), "work", c.ProjectDir("shop"))).Window
	c.chat("s", before, c.turn("during"))
	Must(c.Windows.Close(c.T.Context(), ""))
	c.Holds("the window", c.ExportText(exporter.Request{Window: window.ID, Format: "md"}), "during", "!before")
}

func (c featureCheck) growth() {
	var turns []Exchange
	for _, prompt := range []string{"one", "two", "three"} {
		turns = append(turns, c.turn(prompt))
		c.chat("s", turns...)
		c.Sync()
	}
	whole := len(c.Generations("s"))
	c.chat("once", c.turn("four"))
	c.Sync()
	c.Equal("archived copies", whole, len(c.Generations("once")))
	c.Always(func() { c.WantTurns("s", "one", "two", "three"); c.WantSuperseded() })
}

func (c featureCheck) imports() {
	text := c.Read(c.chat("s", c.turn("apple")))
	named, uploaded, whole := New(c.T, nil), New(c.T, nil), New(c.T, nil)
	named.ImportTwice(named.Write("renamed.txt", "\ufeff", text))
	Must(uploaded.Importer.ImportUploads(c.T.Context(),
		[]ingest.Upload{{Name: "x", Content: strings.NewReader(text), Size: int64(len(text))}}))
	c.Shut()
	c.OK(os.RemoveAll(c.HomeDir))
	whole.ImportTwice(c.User)
	for _, w := range []*World{named, uploaded, whole} {
		w.Equal("hits", len(Must(w.Search.Find(c.T.Context(), "apple", search.Options{})).Hits), 1)
	}
	whole.WantProject("shop", "s")
	whole.Equal("agent", whole.Show("s").Agent, c.agent)
}

func (c featureCheck) damage() {
	c.chat("s", c.turn("apple"))
	broken := c.Write(c.chat("broken", c.turn("pear")), "<html>\n")
	report := Must(c.Syncer.Sync(c.T.Context()))
	c.Equal("named", Each(report.Errors, func(problem result.Problem) string { return problem.Path }), []string{broken})
	c.WantSessions("s")
}
