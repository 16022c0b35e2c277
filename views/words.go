package views

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"cce/engine/chat"
	"cce/engine/result"
)

// facts joins the items that are not empty with dots.
func facts(items ...string) string {
	return strings.Join(slices.DeleteFunc(items, func(item string) bool { return item == "" }), " · ")
}

func number(n int) string { return result.Number(int64(n)) }

// counted is empty for none.
func counted(n int, thing string) string { return when(n > 0, result.Count(n, thing)) }

func clock(t chat.Time) string { return when(t.Known(), t.Local().Format("15:04")) }

func fullTime(t chat.Time) string {
	return when(t.Known(), t.Local().Format("Monday, 2 January 2006, 15:04:05 MST"))
}

// day names a time's date, briefly.
func (f Frame) day(t chat.Time) string {
	switch {
	case !t.Known():
		return ""
	case t.Day() == f.Now.Day():
		return "today"
	case t.Day() == f.Now.DayAfter(-1):
		return "yesterday"
	case t.Local().Year() == f.Now.Local().Year():
		return t.Local().Format("Jan 2")
	}
	return t.Local().Format("Jan 2, 2006")
}

func (f Frame) moment(t chat.Time) string { return strings.TrimSpace(f.day(t) + " " + clock(t)) }

// dayHeading names a date spelled 2006-01-02.
func (f Frame) dayHeading(date string) string {
	noon, err := time.ParseInLocation(time.DateTime, date+" 12:00:00", time.Local)
	if err != nil {
		return date
	}
	name := f.day(chat.TimeOf(noon))
	if name == "today" || name == "yesterday" {
		return capitalised(name)
	}
	return noon.Format("Monday, ") + name
}

func capitalised(word string) string {
	_, size := utf8.DecodeRuneInString(word)
	return strings.ToUpper(word[:size]) + strings.ReplaceAll(word[size:], "_", " ")
}

// span words a length of time, as coarsely as people say it.
func span(d time.Duration) string {
	switch {
	case d < 10*time.Second:
		return strconv.FormatFloat(d.Seconds(), 'f', 1, 64) + " s"
	case d < time.Minute:
		return fmt.Sprintf("%d s", int(d.Seconds()))
	case d < time.Hour:
		return fmt.Sprintf("%d min", int(d.Minutes()))
	case d < 48*time.Hour:
		return fmt.Sprintf("%d h %d min", int(d.Hours()), int(d.Minutes())%60)
	}
	return fmt.Sprintf("%d days", int(d.Hours()/24))
}

// took is empty for a time that is unknown or too short to matter.
func took(ms int64) string { return when(ms >= 50, span(time.Duration(ms)*time.Millisecond)) }

func (f Frame) windowFacts(w result.Window) string {
	length := span(w.Closed.Sub(w.Started))
	if w.Open() {
		length = "open " + when(f.Now.Sub(w.Started) >= time.Minute, span(f.Now.Sub(w.Started)))
	}
	return facts(strings.TrimSpace(length), counted(w.SessionCount, "session"), result.Count(w.TurnCount, "turn"), when(len(w.Edited) > 0, result.Count(len(w.Edited), "file")+" edited"))
}

var formatNames = map[chat.Format]string{
	chat.FormatLog: "Chat log", chat.FormatSnapshot: "Chat file", chat.FormatLegacy: "Legacy store",
	chat.FormatExport: "Export", chat.FormatTranscript: "Transcript", chat.FormatCLI: "Copilot CLI", chat.FormatRaven: "ck3raven chat",
}

// origin says what is unusual about where a session comes from.
func origin(s *chat.SessionSummary) string {
	return facts(when(s.Format == chat.FormatCLI || s.Format == chat.FormatRaven, formatNames[s.Format]), when(s.Recovered, "recovered from its transcript"), when(s.ArchiveOnly, "only in the archive"))
}

// sourceRole says what a session's source at index gives it.
func sourceRole(s *chat.SessionSummary, index int) string {
	switch source := s.Stored.Sources[index]; {
	case source.Shrank:
		return "shrank"
	case source.Empty:
		return "holds no turns"
	case source.Format == chat.FormatTranscript && !s.Recovered:
		return "adds tool times"
	case s.ArchiveOnly:
		return "archived"
	case source.Format == s.Format && !slices.ContainsFunc(s.Stored.Sources[:index], func(other chat.Source) bool { return other.Format == s.Format }):
		return either(len(s.Stored.Warnings) == 0, "complete", "has the conversation")
	}
	return "a copy"
}

func shortTitle(title string) string { return chat.Excerpt(title, 40) }

func turnName(ref result.TurnRef) string {
	if ref.TurnID == "" {
		return "Whole session"
	}
	return fmt.Sprintf("Turn %d", ref.Number) + when(ref.Superseded, " · replaced")
}

func turnNumbers(turns []result.TurnRef) string {
	numbers := make([]string, 0, len(turns))
	for _, turn := range first(turns, 3) {
		numbers = append(numbers, strconv.Itoa(turn.Number))
	}
	return either(len(turns) == 1, "turn ", "turns ") + strings.Join(numbers, ", ") + when(len(turns) > 3, "…")
}
