package merge

import (
	"cmp"
	"fmt"
	"slices"

	"cce/engine/chat"
)

func (g *group) session(titles map[string]string) chat.Session {
	children := byPrecedence(g.children)
	inputs, metadata := withoutMetadata(slices.Concat(g.chats, g.transcripts))
	lead, hasTurns := leader(inputs)
	if !hasTurns {
		lead, _ = leader(children)
	}
	session := chat.Session{
		ID: g.id, Aliases: slices.Sorted(slices.Values(g.aliases)),
		Agent: lead.Agent, Format: lead.Format, Recovered: lead.Supplement, Tags: lead.Tags, Actions: lead.Actions,
	}
	if lead.Origin != nil {
		session.Origin, session.Branch = lead.Origin, lead.Origin.Branch
	}
	session.Turns, session.Superseded = g.turns.finish()
	if children != nil {
		nestChildren(&session, children)
	}
	for _, turns := range [][]chat.Turn{session.Turns, session.Superseded} {
		for i := range turns {
			if len(turns[i].Billing.Shares) > 0 {
				turns[i].Billing = turns[i].PlainBilling()
			}
		}
	}

	for _, in := range inputs {
		session.Created, session.Repository = chat.Earliest(session.Created, in.Created), cmp.Or(session.Repository, in.Repository)
	}
	derived := chat.TitleFrom(session.Turns)
	session.Title = cmp.Or(givenTitle(titles[g.id], append([]Input{lead}, inputs...)), derived)
	session.Named = session.Title != derived

	for i := range session.Turns {
		turn := &session.Turns[i]
		session.Created = chat.Earliest(session.Created, turn.Time)
		session.Usage, session.Branch = session.Usage.Plus(turn.Usage), cmp.Or(turn.Branch, session.Branch)
	}
	session.Created = cmp.Or(session.Created, lead.Modified)
	session.Updated = max(latestTime(session.Turns), session.Created)
	if total := lead.Credits; total != nil && (session.Usage.Credits == nil || *total > *session.Usage.Credits) {
		session.Usage.Credits = total
	}

	session.Workspaces = workspacesOf(append([]Input{lead}, inputs...))
	session.Workspace = session.Workspaces[0]
	session.Sources, session.Warnings = sourcesOf(append(inputs, children...), g.turns.shrank)
	addMetadata(&session, metadata)
	return session
}

// givenTitle returns the title kept outside the files, or else the first in them.
// It passes over one that is only the first prompt of some input, which is what an
// editor calls a chat that has no name, also one that has lost its start.
func givenTitle(outside string, inputs []Input) string {
	titles := []string{outside}
	derived := map[string]bool{"": true}
	for _, in := range inputs {
		titles = append(titles, in.Title)
		if len(in.Turns) > 0 {
			prompt := in.Turns[0].Prompt
			derived[promptKey(prompt)], derived[promptKey(chat.FirstLine(prompt))] = true, true
		}
	}
	for _, title := range titles {
		if inputs[0].InjectedTitle {
			title = chat.TypedTitle(title)
		}
		if derived[promptKey(title)] {
			continue
		}
		if title = chat.UntaggedTitle(title); title != "" {
			return title
		}
	}
	return ""
}

// workspacesOf lists the workspaces of inputs. One that only stands in for an
// unknown folder is left out if a real one is known.
func workspacesOf(inputs []Input) []chat.Workspace {
	var known []chat.Workspace
	standIn := chat.Imported()
	for _, in := range inputs {
		switch key := in.Workspace.Key; {
		case key == chat.NoFolderKey:
			standIn = in.Workspace
		case key != chat.ImportedKey && key != "" && !slices.ContainsFunc(known, func(w chat.Workspace) bool { return w.Key == key }):
			known = append(known, in.Workspace)
		}
	}
	if known == nil {
		return []chat.Workspace{standIn}
	}
	return known
}

// sourcesOf lists each file once, from inputs sorted by precedence.
func sourcesOf(inputs []Input, shrank map[string]bool) (sources []chat.Source, warnings []string) {
	warn := func(in Input, text string) {
		if text = fmt.Sprintf("%s: %s", chat.BaseName(in.Path), text); !slices.Contains(warnings, text) {
			warnings = append(warnings, text)
		}
	}
	for i, in := range inputs {
		for _, warning := range in.Warnings {
			warn(in, warning)
		}
		if i > 0 && inputs[i-1].file() == in.file() {
			continue
		}
		source := chat.Source{
			Path: in.Path, Format: in.Format, Archive: in.Archive, Machine: in.Machine,
			Child: in.IsChild(), Empty: in.Emptied, Shrank: in.Emptied,
		}
		if len(in.Turns) == 0 {
			if older, ok := leader(inputs[i:]); ok && older.file() == in.file() {
				source.Format, source.Shrank = older.Format, !in.Unreadable
			}
			source.Empty = true
		}
		source.Damaged = slices.ContainsFunc(inputs[i:], func(other Input) bool { return other.Damaged && other.file() == in.file() })
		switch {
		case source.Shrank:
			warn(in, "the source shrank and now holds no turns; these come from the archive")
		case shrank[in.file()] && !in.Unreadable:
			source.Shrank = true
			warn(in, "the source shrank; the turns that it lost come from the archive")
		}
		sources = append(sources, source)
	}
	return sources, warnings
}
