package chat

import (
	"testing"
	"time"
	_ "time/tzdata"
)

func TestParseTime(t *testing.T) {
	t.Parallel()
	zone := time.FixedZone("east", 2*60*60)
	now := time.Date(2026, 3, 10, 15, 30, 0, 0, zone)
	for typed, want := range map[string]string{
		// The manual and the help give these.
		"2026-01-31": "2026-01-31 00:00", "2026-01-31t14:05": "2026-01-31 14:05", "9:15": "2026-03-10 09:15",
		"Yesterday": "2026-03-09 00:00", "2h": "2026-03-10 13:30", "1w": "2026-03-03 15:30",
		// Replies and cards hold the first; exports show the second; a card's YAML may have the third.
		"2026-01-31T12:05:00Z": "2026-01-31 14:05", "2026-01-31 14:05": "2026-01-31 14:05", "2026-01-31 14:05:09": "2026-01-31 14:05",
		// People write these in a card's front matter.
		"2026/01/31": "2026-01-31 00:00", "31 jan 2026": "2026-01-31 00:00", "January 31, 2026": "2026-01-31 00:00",
		// A search for a month or a year.
		"2026-02": "2026-02-01 00:00", " 2026 ": "2026-01-01 00:00",
		"01/02/2026": "", "2026-02-30": "", "soon": "", "": "",
	} {
		parsed, err := ParseTime(typed, now)
		if got := parsed.Local().In(zone).Format("2006-01-02 15:04"); (err != nil) != (want == "") || (err == nil && got != want) {
			t.Errorf("%q gave %s, %v; want %q", typed, got, err, want)
		}
	}
}

func TestDaysWhoseMidnightIsSkippedOrRepeated(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ zone, now, typed, want string }{
		{"America/Santiago", "2026-09-06T15:00:00Z", "2026-09-06", "2026-09-06T04:00"},
		{"America/Santiago", "2026-09-06T15:00:00Z", "today", "2026-09-06T04:00"},
		{"America/Santiago", "2026-09-06T15:00:00Z", "0:30", "2026-09-06T04:00"},
		{"America/Santiago", "2026-09-06T15:00:00Z", "9:00", "2026-09-06T12:00"},
		{"America/Santiago", "2026-09-06T15:00:00Z", "yesterday", "2026-09-05T04:00"},
		{"America/Santiago", "2026-09-07T03:30:00Z", "yesterday", "2026-09-06T04:00"},
		{"America/Santiago", "2026-04-05T15:00:00Z", "today", "2026-04-05T04:00"},
		{"America/Asuncion", "2026-01-01T00:00:00Z", "2023-10", "2023-10-01T04:00"},
		{"Africa/Cairo", "2026-01-01T00:00:00Z", "2026-04-24", "2026-04-23T22:00"},
		{"America/Havana", "2026-01-01T00:00:00Z", "2026-11-01", "2026-11-01T04:00"},
		{"Asia/Amman", "2026-01-01T00:00:00Z", "2021-10-29", "2021-10-28T21:00"},
		{"Europe/Berlin", "2026-01-01T00:00:00Z", "2026-03-29", "2026-03-28T23:00"},
	} {
		zone, err := time.LoadLocation(c.zone)
		if err != nil {
			t.Fatal(err)
		}
		now, err := time.Parse(time.RFC3339, c.now)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := ParseTime(c.typed, now.In(zone)); err != nil || got.String() != c.want+":00.000Z" {
			t.Errorf("%+v gave %s, %v", c, got, err)
		}
	}
}
