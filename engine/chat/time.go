package chat

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

// Time is an instant in Unix milliseconds. Zero means unknown. In JSON it is
// an RFC 3339 string, or null.
type Time int64

// lastTime ends the year 9999, past which RFC 3339 has no spelling.
const lastTime = 253402300799999

// TimeOf converts t.
func TimeOf(t time.Time) Time { return TimeOfMillis(float64(t.UnixMilli())) }

// TimeOfMillis converts a JavaScript timestamp. An impossible one is unknown.
func TimeOfMillis(ms float64) Time {
	if ms > 0 && ms <= lastTime {
		return Time(ms)
	}
	return 0
}

// Known reports whether the source gave a time.
func (t Time) Known() bool { return t > 0 }

// Local returns t in the machine's time zone.
func (t Time) Local() time.Time { return time.UnixMilli(int64(t)) }

// Add returns t moved by d.
func (t Time) Add(d time.Duration) Time { return t + Time(d.Milliseconds()) }

// Sub returns the time from u to t.
func (t Time) Sub(u Time) time.Duration { return time.Duration(t-u) * time.Millisecond }

// Day returns the local date, as 2006-01-02.
func (t Time) Day() string { return t.Local().Format(time.DateOnly) }

// String returns t in RFC 3339, in UTC.
func (t Time) String() string { return t.Local().UTC().Format("2006-01-02T15:04:05.000Z") }

// MarshalJSON implements json.Marshaler.
func (t Time) MarshalJSON() ([]byte, error) {
	if !t.Known() {
		return []byte("null"), nil
	}
	return strconv.AppendQuote(nil, t.String()), nil
}

// UnmarshalJSON implements json.Unmarshaler.
func (t *Time) UnmarshalJSON(data []byte) error {
	var parsed time.Time
	if err := parsed.UnmarshalJSON(data); err != nil {
		return fmt.Errorf("time %s is not RFC 3339: %w", data, err)
	}
	*t = TimeOf(parsed)
	return nil
}

// DayStart returns the first instant of the day that lies so many days after t's, in t's
// zone. time.Date will not do: a change of the clocks can skip midnight, or repeat it.
func DayStart(t time.Time, days int) time.Time {
	t = time.Date(t.Year(), t.Month(), t.Day()+days, 12, 0, 0, 0, t.Location())
	for {
		hour, minute, second := t.Clock()
		midnight := t.Add(-time.Duration(hour*3600+minute*60+second) * time.Second)
		changed, _ := t.ZoneBounds()
		if changed.IsZero() || changed.Before(midnight) {
			return midnight
		}
		before := changed.Add(-time.Second)
		if before.Day() != t.Day() {
			return changed
		}
		t = before
	}
}

// DayAfter returns the local date that lies so many days after t's, as 2006-01-02.
func (t Time) DayAfter(days int) string { return DayStart(t.Local(), days).Format(time.DateOnly) }

// Earliest returns the earlier of the times that are known.
func Earliest(a, b Time) Time {
	if !a.Known() || !b.Known() {
		return max(a, b)
	}
	return min(a, b)
}

var (
	dateLayouts = []string{"2006-1-2T15:04:05", "2006-1-2T15:04", "2006-1-2", "2006-1", "2006"}
	// dayLayouts are the other ways in which people write a day in a card.
	dayLayouts = []string{"2006/1/2", "2006.1.2", "2 Jan 2006", "2 January 2006", "Jan 2, 2006", "January 2, 2006"}
	unitsAgo   = map[byte]time.Duration{'m': time.Minute, 'h': time.Hour, 'd': 24 * time.Hour, 'w': 7 * 24 * time.Hour}
)

// ParseTime reads the start of an ISO 8601 time, a day with the year first or the month in words,
// a time of today, today, yesterday, now, or a span ago such as 7d. One without a zone is in that of now.
func ParseTime(text string, now time.Time) (Time, error) {
	text = strings.TrimSpace(text)
	switch strings.ToLower(text) {
	case "now":
		return TimeOf(now), nil
	case "today":
		return TimeOf(DayStart(now, 0)), nil
	case "yesterday":
		return TimeOf(DayStart(now, -1)), nil
	case "":
		return 0, errors.New("a time is missing")
	}
	if count, err := strconv.ParseUint(text[:len(text)-1], 10, 12); err == nil && unitsAgo[text[len(text)-1]] > 0 {
		return TimeOf(now.Add(-time.Duration(count) * unitsAgo[text[len(text)-1]])), nil
	}
	iso := strings.ToUpper(strings.Replace(text, " ", "T", 1))
	if _, err := time.Parse("15:04", text); err == nil {
		iso = now.Format("2006-01-02T") + text
	}
	if parsed, err := time.Parse(time.RFC3339Nano, iso); err == nil {
		return max(TimeOf(parsed), 1), nil
	}
	for _, layout := range dayLayouts {
		if day, err := time.Parse(layout, text); err == nil {
			iso = day.Format(time.DateOnly)
		}
	}
	for _, layout := range dateLayouts {
		if parsed, err := time.Parse(layout, iso); err == nil {
			return max(TimeOf(onClocksOf(now.Location(), parsed)), 1), nil
		}
	}
	return 0, fmt.Errorf("%q is not a clear date; write it year first, as 2026-01-31 or 2026-01-31T14:30, or as 7d", text)
}

// onClocksOf returns when a zone's clocks show what wall does. It never lies in the day before.
func onClocksOf(zone *time.Location, wall time.Time) time.Time {
	year, month, day := wall.Date()
	hour, minute, second := wall.Clock()
	start := DayStart(time.Date(year, month, day, 12, 0, 0, 0, zone), 0)
	at := time.Date(year, month, day, hour, minute, second, wall.Nanosecond(), zone)
	if hour+minute+second == 0 || at.Before(start) {
		return start
	}
	return at
}
