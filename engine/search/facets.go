package search

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"cce/engine/chat"
	"cce/engine/query"
	"cce/engine/result"
	"cce/index"
)

var recentDays = [...]int{7, 30, 90}

// value is something that a search can be narrowed to: a filter and what it is given.
type value struct{ filter, text string }

// counter counts matches by the values that they have.
type counter struct {
	projects query.ProjectNames
	now      chat.Time
	counts   map[value]int
	labels   map[value]string
	// named remembers each project's value.
	named map[*result.Project]value
}

// facets counts, for each value, the turns that the search lists once it is narrowed to it. It is
// given the matches with their copies, as a copy is listed where its original is filtered out.
func (s *searching) facets(ctx context.Context, matches []ranked) (facets result.Facets, err error) {
	c := counter{query.NewProjectNames(s.snapshot), s.service.Home.Now(), map[value]int{}, map[value]string{}, map[*result.Project]value{}}
	single, twins := partTwins(matches)
	for run := range sessionRuns(single) {
		c.add(c.counts, run)
	}
	for _, group := range twins {
		ofAny := map[value]int{}
		for i := range group {
			c.add(ofAny, group[i:i+1])
		}
		for v := range ofAny {
			c.counts[v]++
		}
	}
	lists := map[string][]result.Facet{}
	for v, count := range c.counts {
		facet := result.Facet{Tally: result.Tally{Value: v.text, Label: cmp.Or(c.labels[v], v.text), Count: count}}
		switch v.filter {
		case index.FilterWindow:
			facet.Label = s.snapshot.WindowsByID[v.text].Title()
		case index.FilterAfter:
			facet.Label = "Last " + strings.TrimSuffix(v.text, "d") + " days"
		}
		offered, err := s.offer(ctx, v, &facet, matches)
		if err != nil {
			return facets, err
		}
		if offered {
			lists[v.filter] = append(lists[v.filter], facet)
		}
	}
	for filter, list := range lists {
		slices.SortFunc(list, func(a, b result.Facet) int {
			if filter == index.FilterAfter || filter == index.FilterIn {
				return cmp.Compare(slices.Index(fixedOrder, a.Value), slices.Index(fixedOrder, b.Value))
			}
			return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Label, b.Label), cmp.Compare(a.Value, b.Value))
		})
	}
	return result.Facets{
		Projects: lists[index.FilterProject], Agents: lists[index.FilterAgent], Tags: lists[index.FilterTag],
		Windows: lists[index.FilterWindow],
		Types:   lists[index.FilterType], Fields: lists[index.FilterIn], When: lists[index.FilterAfter], Machines: lists[index.FilterMachine],
	}, nil
}

// fixedOrder has the fields and the spans of time, which are not sorted by their counts.
var fixedOrder = func() (values []string) {
	for field := range chat.FieldCount {
		values = append(values, field.String())
	}
	for _, days := range recentDays {
		values = append(values, fmt.Sprintf("%dd", days))
	}
	return values
}()

// partTwins parts the matches that stand alone from the groups of a turn and its copies.
func partTwins(matches []ranked) (single []ranked, twins map[int64][]ranked) {
	twins = map[int64][]ranked{}
	for _, match := range matches {
		if match.Turn.IsCopy() {
			twins[match.Turn.Original] = append(twins[match.Turn.Original], match)
		}
	}
	if len(twins) == 0 {
		return matches, nil
	}
	single = make([]ranked, 0, len(matches))
	for _, match := range matches {
		if group := twins[match.Row]; group != nil {
			twins[match.Row] = append(group, match)
		} else if !match.Turn.IsCopy() {
			single = append(single, match)
		}
	}
	return single, twins
}

// add counts a run of matches that lie in one session.
func (c counter) add(counts map[value]int, run []ranked) {
	session := run[0].Session
	for _, project := range c.projects.ProjectsOf(session) {
		if _, known := c.named[project]; !known {
			text, label := c.projects.Of(project)
			c.named[project] = value{index.FilterProject, text}
			c.labels[c.named[project]] = label
		}
		counts[c.named[project]] += len(run)
	}
	agent := value{index.FilterAgent, session.Agent}
	counts[agent], c.labels[agent] = counts[agent]+len(run), session.Stored.AgentName
	for _, machine := range session.Machines {
		counts[value{index.FilterMachine, machine}] += len(run)
	}
	var tags []string
	addTag := func(name string, count int) {
		if name = norm.NFKC.String(name); !slices.Contains(tags, name) {
			tags = append(tags, name)
			counts[value{index.FilterTag, name}] += count
		}
	}
	for _, tag := range session.Tags {
		addTag(tag, len(run))
	}
	ofSession := len(tags)
	var inField [chat.FieldCount]int
	var recent [len(recentDays)]int
	for _, match := range run {
		counts[value{index.FilterType, match.Turn.Type}]++
		tags = tags[:ofSession]
		for _, tag := range match.Turn.Tags {
			addTag(tag.Name, 1)
		}
		for _, id := range match.Turn.Windows {
			counts[value{index.FilterWindow, id}]++
		}
		for field := range chat.FieldCount {
			if match.Alone.Has(field) {
				inField[field]++
			}
		}
		for i, days := range recentDays {
			if c.now.Sub(match.time) <= time.Duration(days)*24*time.Hour {
				recent[i]++
			}
		}
	}
	for field, count := range inField {
		if count > 0 {
			counts[value{index.FilterIn, fixedOrder[field]}] += count
		}
	}
	for i, count := range recent {
		if count > 0 {
			counts[value{index.FilterAfter, fixedOrder[len(inField)+i]}] += count
		}
	}
}
