package form

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"cce/engine/chat"
	"cce/engine/config"
	"cce/engine/result"
	"cce/engine/source"
)

// labels names the fields that people fill in, or that a conflict is shown for, in the order of a form.
var labels = Fields{
	{"title", "Title"}, {"name", "Name"}, {"details", "Details"}, {"note", "Note"}, {"content", "Text"}, {"text", "Text"}, {"tags", "Tags"},
	{"priority", "Priority"}, {"status", "Status"}, {"category", "Category"},
	{"folder", "Folder"}, {"pinned", "Pinned"}, {"global", "Global"},
	{"goals", "Goals"}, {"stack", "Stack"}, {"conventions", "Conventions"},
	{"instructions", "Keep a block"}, {"sync_cards", "Keep the cards in step"},
	{"question", "Question"}, {"from", "From"}, {"to", "To"}, {"project", "Project"}, {"open", "Open windows"},
	{"capture", "What to store"}, {"roots", "More folders to look in"}, {"exclude", "Workspaces never to read"},
	{"knownChatRecorderExtensions", "Other chat recorders"},
	{"model.url", "The model's URL"}, {"model.name", "The model's name"}, {"model.timeoutSeconds", "Seconds for a task's request"},
	{"model.contextTokens", "Context, in tokens"},
	{"ask.maxRounds", "Rounds"}, {"ask.maxSeconds", "Seconds"},
	{"ask.maxResultBytes", "Bytes of a tool's result"}, {"ask.maxOutputTokens", "Output tokens"},
	{"knowledge.proposeCards", "Propose cards"}, {"knowledge.autoLearn", "Propose conventions"},
	{"knowledge.extractOnCompact", "Extract before compacting"},
	{"knowledge.contextBytes", "Bytes given to a new chat"},
}

// Label returns what people call a field. It is empty for one that they never see.
func Label(name string) string {
	if at := placeOf(name); at >= 0 {
		return labels[at].Value
	}
	if id, ok := strings.CutPrefix(name, AgentField("")); ok {
		return "Read " + source.AgentName(id)
	}
	return ""
}

// Compare orders the names of fields as a form does.
func Compare(a, b string) int { return cmp.Or(placeOf(a)-placeOf(b), strings.Compare(a, b)) }

func placeOf(name string) int {
	return slices.IndexFunc(labels, func(label Field) bool { return label.Name == name })
}

// One returns the fields of something that has a single one.
func One(name, value string) Fields { return Fields{{name, value}} }

// OfAction returns an action's fields.
func OfAction(a chat.Action) Fields {
	return Fields{
		{"title", a.Title}, {"details", a.Details}, {"tags", strings.Join(a.Tags, ", ")}, {"priority", a.Priority}, {"status", a.Status},
	}
}

// OfWindow returns a window's fields.
func OfWindow(w chat.Window) Fields {
	return Fields{{"name", w.Name}, {"note", w.Note}, {"from", Minute(w.Started)}, {"to", Minute(w.Closed)}}
}

// Minute spells a time as a field of date and time does. It is empty for one that is unknown.
func Minute(t chat.Time) string {
	if !t.Known() {
		return ""
	}
	return t.Local().Format("2006-01-02T15:04")
}

// OfOpenWindows returns what starting a window relies on, since that closes the one that is open in its place.
func OfOpenWindows(open []result.Window) Fields {
	var lines []string
	for _, w := range open {
		lines = append(lines, w.Title()+" in "+w.Workspace.Name+", since "+w.Started.Local().Format("2 Jan 15:04:05"))
	}
	return One("open", strings.Join(lines, "\n"))
}

// OfTags returns what renaming a tag relies on, since a name that is taken makes it a merge.
func OfTags(tags []result.Tally) Fields {
	var names []string
	for _, tag := range tags {
		names = append(names, tag.Value)
	}
	slices.Sort(names)
	return One("tags", strings.Join(names, ", "))
}

// OfCard returns a card's fields.
func OfCard(c result.Card) Fields {
	return Fields{
		{"title", c.Title}, {"project", c.Project}, {"category", c.Category}, {"folder", c.Folder}, {"tags", strings.Join(c.Tags, ", ")},
		{"content", c.Content}, {"pinned", strconv.FormatBool(c.Pinned)}, {"global", strconv.FormatBool(c.Global)}, {"version", c.Version},
	}
}

// OfContext returns the fields of a project's context.
func OfContext(c result.ProjectContext) Fields {
	return Fields{
		{"goals", c.Context.Goals}, {"stack", c.Context.Stack}, {"conventions", c.Context.Conventions},
		{"instructions", strconv.FormatBool(c.Context.Instructions)},
		{"sync_cards", strconv.FormatBool(c.Context.SyncCards)}, {"version", c.Version},
	}
}

// AgentField names the box that turns an agent on.
func AgentField(id string) string { return "agents." + id }

// ChangedAgents returns the agents whose box in a form differs from the settings, so that the file names no others.
func ChangedAgents(s config.Settings, formValue func(name string) string) map[string]bool {
	changed := map[string]bool{}
	for _, id := range source.FindAgents("") {
		if on, err := strconv.ParseBool(formValue(AgentField(id))); err == nil && on != s.Reads(id) {
			changed[id] = on
		}
	}
	return changed
}

// OfSettings returns the fields of the settings, without the model's key.
func OfSettings(s config.Settings) Fields {
	var agents Fields
	for _, id := range source.FindAgents("") {
		agents = append(agents, Field{AgentField(id), strconv.FormatBool(s.Reads(id))})
	}
	return slices.Concat(agents, Fields{
		{"capture", s.Capture}, {"roots", strings.Join(s.Roots, "\n")}, {"exclude", strings.Join(s.Exclude, "\n")},
		{"knownChatRecorderExtensions", strings.Join(s.Recorders, "\n")},
		{"ask.maxRounds", strconv.Itoa(s.Ask.MaxRounds)}, {"ask.maxSeconds", strconv.Itoa(s.Ask.MaxSeconds)},
		{"ask.maxResultBytes", strconv.Itoa(s.Ask.MaxResultBytes)}, {"ask.maxOutputTokens", strconv.Itoa(s.Ask.MaxOutputTokens)},
	}, OfKnowledgeSettings(s))
}

// OfKnowledgeSettings returns those that bear on knowledge.
func OfKnowledgeSettings(s config.Settings) Fields {
	return Fields{
		{"model.url", s.Model.URL}, {"model.name", s.Model.Name}, {"model.timeoutSeconds", strconv.Itoa(s.Model.TimeoutSeconds)},
		{"model.contextTokens", strconv.Itoa(s.Model.ContextTokens)},
		{"knowledge.proposeCards", strconv.FormatBool(s.Knowledge.ProposeCards)},
		{"knowledge.autoLearn", strconv.FormatBool(s.Knowledge.AutoLearn)},
		{"knowledge.extractOnCompact", strconv.FormatBool(s.Knowledge.ExtractOnCompact)},
		{"knowledge.contextBytes", strconv.Itoa(s.Knowledge.ContextBytes)},
	}
}
