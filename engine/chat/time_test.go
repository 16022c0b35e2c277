package chat

import (
	"testing"
	"time"
)

func TestParseTime(t *testing.T) {
	t.Parallel()
	zone := time.FixedZone("east", 2*60*60)
	now := time.Date(2026, 3, 10, 15, 30, 0, 0, zone)
	for typed, want := range map[string]string{
		"2026-01-31": "2026-01-31 00:00", " 2026/1/31 ": "2026-01-31 00:00", "31 jan 2026": "2026-01-31 00:00", "January 31, 2026": "2026-01-31 00:00",
		"2026-01-31t14:05": "2026-01-31 14:05", "2026-01-31 14:05": "2026-01-31 14:05", "2026-01-31T12:05:00Z": "2026-01-31 14:05",
		"9:15": "2026-03-10 09:15", "Yesterday": "2026-03-09 00:00", "2h": "2026-03-10 13:30", "1w": "2026-03-03 15:30", "2026-02": "2026-02-01 00:00",
		"01/02/2026": "", "2026-02-30": "", "soon": "", "": "",
	} {
		parsed, err := ParseTime(typed, now)
		if got := parsed.Local().In(zone).Format("2006-01-02 15:04"); (err != nil) != (want == "") || (err == nil && got != want) {
			t.Errorf("%q gave %s, %v; want %q", typed, got, err, want)
		}
	}
}
