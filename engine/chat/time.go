package chat

import (
	"fmt"
	"strconv"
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

// Earliest returns the earlier of the times that are known.
func Earliest(a, b Time) Time {
	if !a.Known() || !b.Known() {
		return max(a, b)
	}
	return min(a, b)
}
