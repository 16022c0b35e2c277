package enginetest

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"cce/engine/query"
	"cce/engine/result"
	"cce/engine/search"
)

// Labelled is a query that describes a turn of the corpus. testdata/search/README.md says how they were made.
type Labelled struct {
	Query string `json:"query"`
	// OtherWords is set if the query has no content word of its turns' prompts and answers.
	OtherWords bool `json:"other_words"`
	// HeldOut is set if nothing may be tuned on the query.
	HeldOut bool `json:"held_out"`
	// Turns holds the turns that answer it, each as SESSION/TURN.
	Turns []string `json:"turns"`
}

// inProject returns a path from the top of the project.
func inProject(path ...string) string {
	top := Must(os.Getwd())
	for ErrOf(os.Stat(filepath.Join(top, "go.mod"))) != nil && top != filepath.Dir(top) {
		top = filepath.Dir(top)
	}
	return filepath.Join(top, filepath.Join(path...))
}

// ImportCorpus imports the chats of all agents from the corpus beside the repository,
// and returns the queries that describe them. It skips the test if there is no corpus.
func (w *World) ImportCorpus() (queries []Labelled) {
	w.T.Helper()
	corpus := inProject("..", "shared", "corpus")
	entries, err := os.ReadDir(corpus)
	if err != nil {
		w.T.Skip("there is no corpus beside the repository")
	}
	var folders []string
	for _, entry := range entries {
		if entry.IsDir() {
			folders = append(folders, filepath.Join(corpus, entry.Name()))
		}
	}
	w.Equal("errors of the import", len(Must(w.Importer.Import(w.T.Context(), folders, false)).Errors), 0)
	for line := range strings.Lines(w.Read(inProject("testdata", "search", "corpus_queries.jsonl"))) {
		var labelled Labelled
		w.OK(json.Unmarshal([]byte(line), &labelled))
		queries = append(queries, labelled)
	}
	return queries
}

// Rates counts queries, and those that had their turn first and among the first five.
type Rates struct{ Queries, First, FirstFive int }

func (r *Rates) add(rank int) {
	r.Queries++
	if rank == 0 {
		r.First++
	}
	if rank >= 0 {
		r.FirstFive++
	}
}

// Relevance is how well search did on labelled queries, in all and by their kinds.
type Relevance struct{ All, OwnWords, OtherWords, Tuning, HeldOut Rates }

// MeasureSearch runs queries through the engine's search as it is set up, and logs the rates.
// It also logs the misses, but for those that are held out.
func (w *World) MeasureSearch(queries []Labelled) (measured Relevance) {
	w.T.Helper()
	for _, labelled := range queries {
		found := Must(w.Search.Find(w.T.Context(), labelled.Query, search.Options{Page: query.Page{Limit: 5}}))
		rank := slices.IndexFunc(found.Hits, func(hit result.Hit) bool {
			return slices.Contains(labelled.Turns, hit.SessionID+"/"+hit.TurnID)
		})
		kind, half := &measured.OwnWords, &measured.Tuning
		if labelled.OtherWords {
			kind = &measured.OtherWords
		}
		if labelled.HeldOut {
			half = &measured.HeldOut
		} else if rank != 0 {
			w.T.Logf("place %d of %d (0 is a miss): %s", rank+1, found.Total, labelled.Query)
		}
		for _, rates := range []*Rates{&measured.All, kind, half} {
			rates.add(rank)
		}
	}
	w.T.Logf("\n%s", measured)
	return measured
}

// String returns the rates as a table.
func (r Relevance) String() string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	row := func(name string, rates Rates) {
		share := func(count int) string {
			return fmt.Sprintf("%d (%.0f%%)", count, 100*float64(count)/float64(max(rates.Queries, 1)))
		}
		_, _ = fmt.Fprintf(table, "%s\t%d\tfirst %s\tfirst five %s\n", name, rates.Queries, share(rates.First), share(rates.FirstFive))
	}
	row("all", r.All)
	row("some of the turn's words", r.OwnWords)
	row("none of the turn's words", r.OtherWords)
	row("for tuning", r.Tuning)
	row("held out", r.HeldOut)
	_ = table.Flush() // A strings.Builder does not fail.
	return text.String()
}
