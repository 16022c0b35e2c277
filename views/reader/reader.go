// Package reader renders a session's turns, for the dashboard and for the HTML export.
package reader

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"cce/engine/chat"
	"cce/engine/result"
	"cce/views/ui"
)

// Page is a passage of a session.
type Page struct {
	ui.Frame
	result.Passage
	// Focus shows only prompts and final answers.
	Focus bool
	// Highlight holds words to land on. The turn asked for then comes with all its text.
	Highlight []string
	Find      string
	Found     result.Search
}

// turnView is a turn with where and how it is shown.
type turnView struct {
	chat.Turn
	frame   ui.Frame
	session string
	// speaker is the name of the agent that answered.
	speaker string
	// workspace shortens the paths of edits.
	workspace chat.Workspace
	// versions are the turns that have stood in this one's place, oldest first.
	versions     []chat.TurnSummary
	focus, eager bool
	stamp        Stamp
	// images is set in an export, which has no server to ask or to write to.
	images map[string][]byte
}

func (p Page) view(turn chat.Turn) turnView {
	view := turnView{
		Turn: turn, frame: p.Frame, session: p.Session.ID, workspace: p.Session.Workspace, focus: p.Focus,
		speaker: p.Session.Stored.AgentName, eager: len(p.Highlight) > 0 && turn.ID == p.Target,
	}
	if at := slices.IndexFunc(p.Session.Turns[p.From:p.To], func(other chat.TurnSummary) bool { return other.ID == turn.ID }); at >= 0 {
		view.stamp = stampOf(&p.Session.Turns[p.From+at])
	}
	if p.Session.SupersededCount > 0 && !slices.Contains(turn.Labels, chat.LabelDeleted) {
		for _, other := range slices.Concat(p.Session.Turns[p.Session.TurnCount:], p.Session.Conversation()) {
			if other.Follows == turn.Follows && !other.Deleted {
				view.versions = append(view.versions, other)
			}
		}
	}
	return view
}

func (p Page) focusText() string { return ui.When(p.Focus, "true") }

func (p Page) link(turn string) string {
	return ui.TurnLink(p.Session.ID, turn, "focus", p.focusText())
}

// passageLink fetches the turns from, or up to, the one at index.
func (p Page) passageLink(direction string, index int) string {
	return ui.Link(ui.TurnPath(p.Session.ID, p.Session.Turns[index].ID), "direction", direction, "focus", p.focusText())
}

// hitLink opens a hit of Find, with the other hits still listed.
func hitLink(hit result.Hit, text string) string {
	address, anchor, _ := strings.Cut(ui.HitLink(hit), "#")
	return address + ui.Either(strings.Contains(address, "?"), "&", "?") + "find=" + url.QueryEscape(text) + "#" + anchor
}

func (p Page) replaced() bool { return p.From >= p.Session.TurnCount }

func (p Page) hasEarlier() bool { return p.From > 0 && p.From != p.Session.TurnCount }
func (p Page) hasLater() bool {
	return p.To < len(p.Session.Turns) && p.To != p.Session.TurnCount
}

func (p Page) facts() string {
	var models []string
	usage := p.Session.Stored.Usage
	for _, turn := range p.Session.Conversation() {
		if turn.Model != "" && !slices.Contains(models, turn.Model) {
			models = append(models, turn.Model)
		}
	}
	return ui.Facts(p.Moment(p.Session.Created), result.Count(p.Session.TurnCount, "turn"), strings.Join(ui.First(models, 3), ", "),
		strings.Join(result.Cost(chat.Usage{Credits: usage.Credits, Dollars: usage.Dollars}), ", "), ui.Origin(p.Session))
}

func (t turnView) exported() bool { return t.images != nil }

func (t turnView) marked() ui.Marked {
	return ui.Marked{Session: t.session, Turn: t.ID, Note: t.Note, Bookmarked: t.Bookmarked, Tags: t.Tags}
}

func (t turnView) time() string {
	if t.exported() {
		return ui.When(t.Time.Known(), t.Time.Local().Format("2006-01-02 15:04 MST"))
	}
	return t.frame.Moment(t.Time)
}

func (t turnView) version() int {
	return slices.IndexFunc(t.versions, func(other chat.TurnSummary) bool { return other.ID == t.ID })
}

var stateNotes = map[chat.State]string{chat.Running: "unfinished", chat.Cancelled: "cancelled", chat.Waiting: "waiting for input"}

func (t turnView) footer() string {
	return ui.Facts(append([]string{t.speaker, stateNotes[t.State], t.Model, t.Mode, ui.Took(t.DurationMS)}, result.Cost(t.Usage)...)...)
}

// finalAnswer is what Focus shows: the last text.
func (t turnView) finalAnswer() string {
	for _, part := range slices.Backward(t.Parts) {
		if part.Type == chat.TextPart {
			return part.Text
		}
	}
	return ""
}

// ImageType returns the media type of a picture that is safe to show, or "".
// SVG is not one: it can carry scripts.
func ImageType(data []byte) string {
	mediaType := http.DetectContentType(data)
	return ui.When(slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp", "image/bmp"}, mediaType), mediaType)
}

func (t turnView) imageSource(id string) string {
	if !t.exported() {
		return ui.SessionPath(t.session) + "/images/" + url.PathEscape(id)
	}
	mediaType := ImageType(t.images[id])
	return ui.When(mediaType != "", "data:"+mediaType+";base64,"+base64.StdEncoding.EncodeToString(t.images[id]))
}

// step is a part, with its place in the turn as indexes parted by dots.
type step struct {
	chat.Part
	path string
}

// runsOf groups parts for showing: each run of routine tool calls together, and
// every other part alone.
func runsOf(parts []chat.Part, prefix string) (runs [][]step) {
	for i, part := range chat.Shown(parts) {
		next := step{part, prefix + strconv.Itoa(i)}
		if last := len(runs) - 1; last >= 0 && isRoutine(part) && isRoutine(runs[last][0].Part) {
			runs[last] = append(runs[last], next)
		} else {
			runs = append(runs, []step{next})
		}
	}
	return runs
}

func isRoutine(part chat.Part) bool {
	return part.Type == chat.ToolPart && part.Outcome == "" && slices.Contains([]string{"", chat.KindRead, chat.KindSearch}, part.Kind)
}

// runTitle sums up routine calls: "Read 3 files, searched twice".
func runTitle(run []step) string {
	byKind := map[string][]step{}
	for _, call := range run {
		byKind[call.Kind] = append(byKind[call.Kind], call)
	}
	var phrases []string
	for _, kind := range [][2]string{{chat.KindRead, "Read %d files"}, {chat.KindSearch, "Searched %d times"}, {"", "Used %d tools"}} {
		phrase := fmt.Sprintf(kind[1], len(byKind[kind[0]]))
		switch calls := byKind[kind[0]]; {
		case len(calls) == 0:
			continue
		case len(calls) == 1:
			phrase = cmp.Or(calls[0].Title, phrase)
		}
		phrases = append(phrases, phrase)
	}
	return strings.Join(phrases, " · ")
}

func runFacts(run []step) string {
	var total int64
	for _, call := range run {
		total += call.DurationMS
	}
	return ui.Facts(result.Count(len(run), "call"), ui.Took(total))
}

// PartAt returns the part at a path that a page gave out.
func PartAt(turn chat.Turn, path string) (part chat.Part, ok bool) {
	part.Parts = turn.Parts
	for piece := range strings.SplitSeq(path, ".") {
		index, err := strconv.Atoi(piece)
		if err != nil || index < 0 || index >= len(part.Parts) {
			return chat.Part{}, false
		}
		part = part.Parts[index]
	}
	return part, true
}

// Sizes of a part's body, in bytes.
const (
	// inlineBytes is the most that comes with the page; more is fetched when opened.
	inlineBytes = 2500
	// shortBytes is the most that is shown without being asked for.
	shortBytes = 900
)

func (s step) size() int {
	size := len(s.Input) + len(s.Output) + len(s.Text) + inlineBytes*len(s.Parts)
	for _, change := range s.Changes {
		size += len(change.Old) + len(change.New)
	}
	return size
}

func (t turnView) onDemand(s step) bool {
	return !t.eager && !t.exported() && (s.size() > inlineBytes || s.Kind == chat.KindRead)
}

func (t turnView) startsOpen(s step) bool {
	short := s.Kind == chat.KindTerminal && s.Output != "" && len(s.Output) <= shortBytes
	return s.size() <= inlineBytes && (short || s.Kind == chat.KindTodo || (s.Type == chat.EditPart && s.size() > 0))
}

// Weight is about how much of a page a turn takes, in bytes of text.
func Weight(turn chat.Turn) int {
	weight := len(turn.Prompt) + len(turn.Answer)
	for _, part := range turn.Parts {
		weight += min(step{Part: part}.size(), inlineBytes) / 4
	}
	return weight
}

func turnNumbers(turns []result.TurnRef) string {
	numbers := make([]string, 0, len(turns))
	for _, turn := range ui.First(turns, 3) {
		numbers = append(numbers, strconv.Itoa(turn.Number))
	}
	return ui.Either(len(turns) == 1, "turn ", "turns ") + strings.Join(numbers, ", ") + ui.When(len(turns) > 3, "…")
}
