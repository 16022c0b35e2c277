package usage_test

import (
	"crypto/sha256"
	"encoding/csv"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"cce/engine/chat"
	. "cce/engine/enginetest"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/engine/search"
	"cce/engine/usage"
)

func noon(day string) chat.Time {
	return chat.TimeOf(Must(time.ParseInLocation(time.DateOnly, day, time.Local)).Add(12 * time.Hour))
}

func tokens(in, out int64) chat.Usage { return chat.Usage{InputTokens: &in, OutputTokens: &out} }

// add stores a session of some turns, each with an id and a prompt of its own.
func add(w *World, id, title string, turns ...chat.Turn) {
	w.T.Helper()
	for i := range turns {
		turns[i].ID, turns[i].State = fmt.Sprint(id, i), chat.Complete
		turns[i].Prompt = "prompt " + turns[i].ID
	}
	session := chat.Session{ID: id, Title: title, Agent: "codex", Format: chat.FormatExport, Turns: turns}
	path := w.Write(w.Path(id+".json"), Line(session.Exported()))
	w.Equal("errors", len(Must(w.Importer.Import(w.T.Context(), []string{path}, false)).Errors), 0)
}

func report(w *World, request usage.Request) result.Usage {
	w.T.Helper()
	return Must(w.Usage.Report(w.T.Context(), request))
}

func money(row result.UsageRow) string {
	spell := func(amount *float64) string {
		if amount == nil {
			return "?"
		}
		return fmt.Sprintf("%.4f", *amount)
	}
	return fmt.Sprintf("%s %s ~%s, %d unknown", row.Key, spell(row.StatedDollars), spell(row.EstimatedDollars), row.Unknown)
}

const ownPrices = `model,input,output,cache_read,cache_write,cache_write_1h,above,from
big,10,20,1,12,20
big,100,200,,,,200k
big,5,10,,,,,2026-04-01
small*,1,2
`

func TestMoneyIsStatedOrEstimatedOrUnknown(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	Must(w.Usage.SavePrices(ownPrices))
	at := noon("2026-03-10")
	turn := func(model string, shares ...chat.Share) chat.Turn {
		at += 1000
		turn := chat.Turn{Time: at, Model: model}
		turn.Spend(shares...)
		return turn
	}
	cached := tokens(14_000, 500).WithCached(10_000, 3000)
	credited, paid := turn("big", chat.Share{Usage: tokens(1e6, 1e6)}, chat.Share{Model: "small-1", Usage: tokens(1e6, 0)}), turn("big")
	credited.Usage.Credits, paid.Usage = new(150.0), tokens(1e6, 1e6).Plus(chat.Usage{Dollars: new(0.25)})
	covered := turn("big", chat.Share{Usage: tokens(1e6, 1e6)})
	covered.Billing.Later = true
	later := turn("big", chat.Share{Usage: tokens(1e6, 0)})
	later.Time = noon("2026-04-01")
	add(w, "cached", "", turn("big", chat.Share{Usage: cached, HourWrites: 1000}))
	add(w, "credits", "", covered, credited)
	add(w, "dollars", "", paid)
	add(w, "split", "", turn("big", chat.RequestShare("", tokens(300_000, 0)), chat.Share{Model: "small-1", Usage: tokens(1e6, 1e6)}))
	add(w, "later", "", later)
	add(w, "listed", "", turn("anthropic/Claude-4.5-Sonnet-thinking", chat.Share{Usage: tokens(1e5, 1e5)}))
	add(w, "unpriced", "", turn("gpt-5-homemade", chat.Share{Usage: tokens(1e6, 1e6)}), turn("big"))

	got := report(w, usage.Request{By: "Session"})
	w.Equal("sessions", Each(got.Rows, money), []string{
		"split ? ~33.0000, 0 unknown", "later ? ~5.0000, 0 unknown", "listed ? ~1.8000, 0 unknown", "credits 1.5000 ~?, 0 unknown",
		"dollars 0.2500 ~?, 0 unknown", "cached ? ~0.0740, 0 unknown", "unpriced ? ~?, 2 unknown",
	})
	w.SameSet("models", Each(got.Models, money), []string{
		"big 1.7500 ~35.0740, 1 unknown", "small-1 ? ~3.0000, 0 unknown", "gpt-5-homemade ? ~?, 1 unknown",
		"anthropic/Claude-4.5-Sonnet-thinking ? ~1.8000, 0 unknown",
	})
	w.Equal("total", got.Total.MoneyText(), "$1.75 and about $39.87 or more (estimated)")
	w.Equal("unpriced", got.Unpriced, []string{"gpt-5-homemade"})

	w.Write(w.Usage.PricesPath(), "model,input,output\nbig,cheap,2\n")
	got = report(w, usage.Request{})
	w.Equal("with a bad table", money(got.Total), "total 1.7500 ~?, 6 unknown")
	w.Holds("problem", got.Prices.Problem, "prices.csv", `line 2: input is "cheap"`)
	w.Refused(reply.BadRequest, ErrOf(w.Usage.SavePrices("big,1,2")), "no line is a header")
}

func TestARangeTakesBothOfItsLocalDays(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	const half = 12 * time.Hour
	add(w, "s", "", chat.Turn{Time: noon("2026-01-31").Add(half - time.Millisecond)}, chat.Turn{Time: noon("2026-02-01").Add(-half)},
		chat.Turn{Time: noon("2026-02-28").Add(half - time.Millisecond)}, chat.Turn{Time: noon("2026-03-01").Add(-half)})
	for request, want := range map[usage.Request]string{
		{}: "2026-01:1 2026-02:2 2026-03:1", {From: "2026-02-01", To: "2026-02-28"}: "2026-02:2", {From: "2026-2", To: "2026-02"}: "2026-02:2",
		{To: "2026-02-01"}: "2026-01:1 2026-02:1", {From: "2026/3/1", To: "2026"}: "2026-03:1", {To: "2025"}: "",
	} {
		months := Each(report(w, request).Months, func(row result.UsageRow) string { return fmt.Sprint(row.Key, ":", row.Turns) })
		w.Equal(fmt.Sprint(request), strings.Join(months, " "), want)
	}
	for request, want := range map[usage.Request]string{
		{From: "2026-03", To: "2026-02"}: "is after the last", {From: "01/02/2026"}: "year first", {To: "2026-02-30"}: "last day",
		{Days: 3, To: "today"}: "either", {By: "week"}: "month, day, model",
	} {
		w.Refused(reply.BadRequest, ErrOf(w.Usage.Report(t.Context(), request)), want)
	}
}

func TestAReplacedTurnWasPaidForOnce(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	paid := func(prompt string, credits float64) Obj { return With(w.Turn(prompt), "copilotCredits", credits) }
	first, rewound, free := paid("apple", 1), paid("banana", 10), w.Turn("cherry")
	for _, requests := range [][]Obj{
		{first, rewound, free}, {first, Answered(rewound, "The same request, reworded by hand.")},
		{first, With(paid("date", 100), "sessionCopilotCredits", 1111)},
	} {
		w.Write(w.LogPath("s"), Opening("s", requests...))
		w.Pass(time.Second)
		w.Sync()
	}
	w.Always(func() {
		total := report(w, usage.Request{}).Total
		w.Equal("superseded", len(w.Show("s").Superseded), 3)
		w.Equal("turns, replaced", []int{total.Turns, total.Replaced}, []int{2, 1})
		w.Equal("credits, with those that only the session states", *total.Credits, 1111.0)
	})
}

func TestCSVKeepsTextAsText(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	token := "ghp_" + strings.Repeat("a1B2c3", 6)
	titles := map[string]string{
		`=HYPERLINK("x")`: `'=HYPERLINK("x")`, "a;@SUM(1)": "a;'@SUM(1)", "-1+2": "'-1+2", "3-4": "'3-4", "007": "'007", "March 1": "'March 1",
		"say \"hi\", 日本\r\nnow": `say "hi", 日本 now`, "2 bugs": "2 bugs",
	}
	want := []string{"title"}
	for title, cell := range titles {
		want = append(want, cell)
		add(w, fmt.Sprint("s", len(want)), title, chat.Turn{Time: noon("2026-03-10")})
	}
	add(w, "secret", "use "+token, chat.Turn{Time: noon("2026-03-10"), Model: "gpt-5", Usage: tokens(1000, 100)})
	text, marked := strings.CutPrefix(report(w, usage.Request{By: result.BySession, CSV: true}).CSV, "\ufeff")
	records := Must(csv.NewReader(strings.NewReader(text)).ReadAll())
	if !marked || strings.Contains(text, token) || strings.Count(text, "\r\n") != len(records) {
		t.Errorf("the CSV is %q", text)
	}
	w.Equal("figures", strings.Join(records[1][4:], ","), "1,0,1000,,,100,false,,,0.00225,false,0")
	w.SameSet("titles", Each(append(records[:1], records[2:]...), func(record []string) string { return record[1] }), want)
}

func TestALoopIsOneCommandThatKeepsFailing(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	at := noon("2026-03-10")
	ran := func(command string, exits ...int) chat.Turn {
		at += 1000
		turn := chat.Turn{Time: at}
		for _, exit := range exits {
			turn.Parts = append(turn.Parts, chat.Part{Type: chat.ToolPart, Kind: chat.KindTerminal, Command: command, ExitCode: &exit})
		}
		return turn
	}
	add(w, "across", "", ran("go test ./cart", 1), ran("ls", 0), ran("cd shop && go test ./cart 2>&1", 1, 1), ran("go test ./...", 0))
	add(w, "within", "", ran("./deploy.sh", 1, 1, 1, 1))
	add(w, "mended", "", ran("make test", 2, 2), ran("make test", 0), ran("make test", 2), ran("grep -r pear .", 1, 1, 1))
	w.Equal("loops", Each(report(w, usage.Request{}).Loops, func(loop result.Loop) string {
		return fmt.Sprint(loop.Command, ": ", loop.Verdict(), " ", Each(loop.Turns, func(ref result.TurnRef) string { return ref.TurnID }))
	}), []string{"./deploy.sh: failed 4 times [within0]", "go test ./cart: failed 3 times, then passed [across0 across2]"})
	hits := Must(w.Search.Find(t.Context(), "is:failed session:across", search.Options{})).Hits
	w.SameSet("failed", Each(hits, func(hit result.Hit) string { return hit.TurnID }), []string{"across0", "across2"})
}

// cliLog writes a Copilot CLI session of some events, each a type and its data. One with #07 in its data is at that second.
func cliLog(w *World, events ...string) {
	var log strings.Builder
	for _, event := range append([]string{`session.start {"sessionId":"s","producer":"copilot-agent","selectedModel":"gpt-5"}`}, events...) {
		kind, data, _ := strings.Cut(event, " ")
		id, second := fmt.Sprintf("%x", sha256.Sum256([]byte(event)))[:12], regexp.MustCompile(`#(\d+)`).FindStringSubmatch(data + "#00")[1]
		fmt.Fprintf(&log, `{"type":%q,"data":%s,"id":%q,"timestamp":"2026-03-10T12:00:%sZ"}`+"\n", kind, data, id, second)
	}
	w.Write(filepath.Join(w.User, ".copilot", "session-state", "s", "events.jsonl"), log.String())
}

func TestRunningTotalsOfCreditsPayForEachTurnOnce(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	turn := func(second, total string) []string {
		events := []string{
			`user.message {"content":"go #` + second + `"}`, `assistant.message {"content":"done #` + second + `","outputTokens":1000000}`,
		}
		if total != "" {
			events = append(events, `session.usage_checkpoint {"totalNanoAiu":`+total+`e9}`)
		}
		return events
	}
	start := slices.Concat(turn("01", ""), turn("02", "1"))
	for _, end := range [][]string{turn("03", "11"), turn("04", "111"), turn("05", "1111")} {
		cliLog(w, slices.Concat(start, end)...)
		w.Pass(time.Second)
		w.Sync()
	}
	total := report(w, usage.Request{}).Total
	w.Equal("total", []any{money(total), total.Turns, total.Replaced}, []any{"total 11.1100 ~?, 0 unknown", 3, 2})
}

func TestATurnIsSplitAsItsSourceStates(t *testing.T) {
	t.Parallel()
	w := New(t, nil)
	cliLog(w, `user.message {"content":"go #01"}`, `assistant.message {"content":"done #02"}`,
		`session.usage_record {"usage":{"model":"gpt-5","inputTokens":10,"outputTokens":1,"copilotUsage":{"totalNanoAiu":3e9}}}`,
		`session.usage_record {"usage":{"model":"helper","inputTokens":20,"outputTokens":2,"copilotUsage":{"totalNanoAiu":1e9}}}`)
	w.Write(w.LogPath("v"), Opening("v", With(With(w.Turn("apple"), "modelId", "copilot/o3"), "modelTotals", []Obj{
		{"model": "o3", "inputTokens": 1_000_000, "outputTokens": 0}, {"model": "gpt-5-mini", "inputTokens": 0, "outputTokens": 500_000},
	})))
	w.Sync()
	w.SameSet("models", Each(report(w, usage.Request{}).Models, money), []string{
		"gpt-5 0.0300 ~?, 0 unknown", "helper 0.0100 ~?, 0 unknown", "o3 ? ~2.0000, 0 unknown", "gpt-5-mini ? ~1.0000, 0 unknown",
	})
}

// The figures are those that ccusage 20.0.24 gives for the same files, which have subagents and cache writes of both kinds.
func TestClaudeCodeInTheCorpusCostsWhatCcusageSays(t *testing.T) {
	t.Parallel()
	w, folder := New(t, nil), Must(filepath.Abs("../../../shared/corpus/claude-code"))
	if _, err := os.Stat(folder); err != nil {
		t.Skip("there is no corpus beside the repository")
	}
	Must(w.Importer.Import(t.Context(), []string{folder}, false))
	got := report(w, usage.Request{})
	w.Equal("total", money(got.Total), "total ? ~7.0372, 0 unknown")
	w.Holds("models", strings.Join(Each(got.Models, money), "\n"), "claude-haiku-4-5-20251001 ? ~0.0941", "claude-opus-4-7 ? ~0.3354")
}
