package result

import (
	"slices"
	"strings"
	"testing"

	"cce/engine/chat"
)

func TestNumber(t *testing.T) {
	t.Parallel()
	for n, want := range map[int64]string{0: "0", 999: "999", 1000: "1,000", -100: "-100", -123456: "-123,456", 1234567: "1,234,567"} {
		if got := Number(n); got != want {
			t.Errorf("%d: got %s", n, got)
		}
	}
}

func TestUnknownUsageIsNotZero(t *testing.T) {
	t.Parallel()
	var row UsageRow
	row.Add(Charge{Usage: chat.Usage{InputTokens: new(int64(1500)), OutputTokens: new(int64(0))}})
	row.Add(Charge{Usage: chat.Usage{OutputTokens: new(int64(0))}})
	whole := row
	whole.Add(Charge{Usage: chat.Usage{CachedTokens: new(int64(9)), Dollars: new(0.001)}, Stated: new(0.001)})
	for got, want := range map[string]string{
		spelled(row, row):    "turns 2; tokens_in 1,500 from 1 of 2 turns; tokens_out 0",
		spelled(row, whole):  "stated_cost –; turns 2; tokens_in 1,500 from 1 of 2 turns; cache_reads unknown; tokens_out 0",
		Cost(whole.Usage)[1]: "9 from the cache",
		Cost(whole.Usage)[3]: "under $0.01",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func spelled(row, whole UsageRow) string {
	var texts []string
	for _, figure := range row.Figures(whole) {
		texts = append(texts, strings.TrimSpace(figure.Measure+" "+figure.Text+" "+figure.Coverage))
	}
	return strings.Join(texts, "; ")
}

func TestASumWithAFloorIsAFloor(t *testing.T) {
	t.Parallel()
	var row UsageRow
	row.Add(Charge{Usage: chat.Usage{InputTokens: new(int64(1000)), AtLeast: true}})
	row.Add(Charge{Usage: chat.Usage{InputTokens: new(int64(500)), Credits: new(2.0)}})
	if got := append(Cost(row.Usage), spelled(row, row)); !slices.Equal(got,
		[]string{"at least 1,500 tokens in", "2.0 credits", "turns 2; tokens_in at least 1,500; tokens_out unknown; credits 2.0 from 1 of 2 turns"}) {
		t.Errorf("got %q", got)
	}
}

func TestProjectsOfOneNameAreToldApart(t *testing.T) {
	t.Parallel()
	want := map[string]string{"/a/src/shop": "shop · a", "/b/src/shop": "shop · b", `C:\work\shop`: "shop · work"}
	var projects []Project
	for path := range want {
		projects = append(projects, Project{Workspace: chat.Workspace{Key: path, Name: "shop", Path: path}})
	}
	for _, project := range projects {
		if got := DistinctName(project.Workspace, projects); got != want[project.Path] {
			t.Errorf("%s is called %q", project.Path, got)
		}
	}
}
