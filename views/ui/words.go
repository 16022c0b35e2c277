package ui

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"cce/engine/chat"
	"cce/engine/result"
	"cce/engine/source"
)

// Facts joins the items that are not empty with dots.
func Facts(items ...string) string {
	return strings.Join(slices.DeleteFunc(items, func(item string) bool { return item == "" }), " · ")
}

// Number groups the digits of n.
func Number(n int) string { return result.Number(int64(n)) }

// Counted is empty for none.
func Counted(n int, thing string) string { return When(n > 0, result.Count(n, thing)) }

// Clock is the time of day, or empty if that is unknown.
func Clock(t chat.Time) string { return When(t.Known(), t.Local().Format("15:04")) }

// FullTime spells out a time, for a tooltip.
func FullTime(t chat.Time) string {
	return When(t.Known(), t.Local().Format("Monday, 2 January 2006, 15:04:05 MST"))
}

// DayName names a time's date, briefly.
func (f Frame) DayName(t chat.Time) string {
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

// Moment is a time's day and clock.
func (f Frame) Moment(t chat.Time) string { return strings.TrimSpace(f.DayName(t) + " " + Clock(t)) }

// DayHeading names a date spelled 2006-01-02.
func (f Frame) DayHeading(date string) string {
	noon, err := time.ParseInLocation(time.DateTime, date+" 12:00:00", time.Local)
	if err != nil {
		return date
	}
	name := f.DayName(chat.TimeOf(noon))
	if name == "today" || name == "yesterday" {
		return Capitalised(name)
	}
	return noon.Format("Monday, ") + name
}

// Capitalised makes a label of a lower-case name.
func Capitalised(word string) string {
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

// Took is empty for a time that is unknown or too short to matter.
func Took(ms int64) string { return When(ms >= 50, span(time.Duration(ms)*time.Millisecond)) }

// SourceName says what kind of file a source is, or else gives its name.
func SourceName(file chat.Source) string {
	return cmp.Or(source.Describe(file.Format).Name, chat.BaseName(file.Path))
}

// Origin names a session's agent, and says what is unusual about where it comes from.
func Origin(s *chat.SessionSummary) string {
	return Facts(s.Stored.AgentName, When(s.Recovered, "recovered from its transcript"),
		When(s.ArchiveOnly, "only in the archive"))
}

// SourceRole says what a session's source at index gives it.
func SourceRole(s *chat.SessionSummary, index int) string {
	switch file := s.Stored.Sources[index]; {
	case file.Shrank:
		return "shrank"
	case source.Describe(file.Format).Metadata:
		return "adds detail"
	case file.Child:
		return "a subagent's work"
	case file.Empty:
		return "holds no turns"
	case source.Describe(file.Format).Supplement && !s.Recovered:
		return Either(source.Describe(file.Format).Partial, "adds tokens", "adds tool times")
	case s.ArchiveOnly:
		return "archived"
	case file.Format == s.Format &&
		!slices.ContainsFunc(s.Stored.Sources[:index], func(other chat.Source) bool { return other.Format == s.Format }):
		return Either(len(s.Stored.Warnings) == 0, "complete", "has the conversation")
	}
	return "a copy"
}

// ShortTitle cuts a title to fit a chip or an option.
func ShortTitle(title string) string { return chat.Excerpt(title, 40) }

// TurnName names a turn by its number.
func TurnName(ref result.TurnRef) string {
	if ref.TurnID == "" {
		return "Whole session"
	}
	return fmt.Sprintf("Turn %d", ref.Number) + When(ref.Superseded, " · replaced")
}
