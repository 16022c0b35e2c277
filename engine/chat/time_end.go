package chat

import (
	"regexp"
	"strings"
	"time"
)

// ParseEnd is ParseTime for the end of a span. It gives the last instant of what text
// names, so that a span to 14:30 has all of that minute, and one to a date all of that day.
func ParseEnd(text string, now time.Time) (Time, error) {
	start, err := ParseTime(text, now)
	if err != nil {
		return 0, err
	}
	text = strings.ToLower(strings.TrimSpace(text))
	at := start.Local().In(now.Location())
	fits := func(layout string) bool {
		_, err := time.Parse(layout, text)
		return err == nil
	}
	switch clock := regexp.MustCompile(`\d:\d\d(:\d\d)?([.,]\d)?`).FindStringSubmatch(text); {
	case text == "now", regexp.MustCompile(`^\d+[mhdw]$`).MatchString(text), clock != nil && clock[2] != "":
		return start, nil
	case clock != nil && clock[1] != "":
		return start.Add(time.Second) - 1, nil
	case clock != nil:
		return start.Add(time.Minute) - 1, nil
	case fits("2006"):
		return TimeOf(DayStart(at.Add(12*time.Hour).AddDate(1, 0, 0), 0)) - 1, nil
	case fits("2006-1"):
		return TimeOf(DayStart(at.Add(12*time.Hour).AddDate(0, 1, 0), 0)) - 1, nil
	}
	return TimeOf(DayStart(at, 1)) - 1, nil
}
