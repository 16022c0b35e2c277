package chat_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"cce/engine/chat"
)

// said is a turn. Its time is in seconds.
type said struct {
	id, prompt, response string
	time                 chat.Time
}

func TestFindCopies(t *testing.T) {
	const uuid = "request_3f0c1d52-8f6e-4a37-9b1e-5d2a7c904e61"
	for name, test := range map[string]struct {
		sessions map[string][]said
		want     string
	}{
		"a fork, and a fork of that": {map[string][]said{
			"z": {{"1", "plan", "A", 10}},
			"y": {{"2", "plan", "A", 20}, {"3", "build", "B", 30}},
			"x": {{"4", "plan", "A", 40}, {"5", "build", "B", 40}},
		}, "x/4=z/1 x/5=y/3 y/2=z/1"},
		"the same prompt typed again": {map[string][]said{
			"a": {{"1", "plan", "A", 10}}, "b": {{"2", "plan", "B", 20}}, "c": {{"3", "plan", "", 30}},
		}, ""},
		"an import, which lacks the response id": {map[string][]said{
			"z": {{"1", "plan", "A", 10}}, "a": {{"1", "plan", "", 10}, {"2", "build", "B", 20}},
		}, "a/1=z/1"},
		"an import with a masked prompt": {map[string][]said{
			"z": {{uuid, "use hunter2", "A", 10}}, "a": {{uuid, "use [masked]", "", 10}},
		}, "a/" + uuid + "=z/" + uuid},
		"short ids that only happen to agree": {map[string][]said{
			"a": {{"1", "plan", "A", 10}}, "b": {{"1", "plan", "B", 10}}, "c": {{"1", "other", "", 10}},
			"d": {{"1", "timeless", "", 0}}, "e": {{"1", "timeless", "", 0}},
		}, ""},
		"a fork of an import": {map[string][]said{
			"z": {{"1", "plan", "A", 10}},
			"y": {{"1", "plan", "", 10}, {"2", "build", "B", 20}},
			"x": {{"3", "plan", "", 30}, {"4", "build", "B", 30}},
		}, "x/3=z/1 x/4=y/2 y/1=z/1"},
		"cancelled turns around a copy": {map[string][]said{
			"a": {{"1", "first", "", 10}, {"2", "second", "", 20}, {"3", "plan", "A", 30}, {"4", "last", "", 40}},
			"b": {{"5", "first", "", 50}, {"6", "second", "", 50}, {"7", "plan", "A", 50}, {"8", "last", "", 50}},
		}, "b/5=a/1 b/6=a/2 b/7=a/3 b/8=a/4"},
		"a cancelled prompt typed again in the fork": {map[string][]said{
			"a": {{"1", "plan", "A", 10}, {"2", "build", "", 20}},
			"b": {{"3", "plan", "A", 30}, {"4", "build", "", 40}},
		}, "b/3=a/1"},
		"a fork that keeps every time": {map[string][]said{
			"z": {{"1", "plan", "A", 10}, {"2", "tables", "B", 20}},
			"a": {{"1", "plan", "A", 10}, {"3", "cards", "C", 30}},
		}, "a/1=z/1"},
		"an original with no times": {map[string][]said{
			"z": {{"1", "plan", "A", 0}}, "a": {{"2", "plan", "A", 20}},
		}, "a/2=z/1"},
		"one response id twice in a session": {map[string][]said{"a": {{"1", "go on", "A", 10}, {"2", "go on", "A", 20}}}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			var sessions []*chat.SessionSummary
			names := []string{""}
			for _, id := range slices.Sorted(maps.Keys(test.sessions)) {
				session, follows := &chat.SessionSummary{ID: id, Created: test.sessions[id][0].time * 1000}, ""
				for _, turn := range test.sessions[id] {
					session.Turns = append(session.Turns, chat.TurnSummary{
						Row: int64(len(names)), ID: turn.id, Follows: follows, Headline: turn.prompt,
						Response: turn.response, Time: turn.time * 1000,
					})
					names, follows = append(names, id+"/"+turn.id), turn.id
				}
				sessions = append(sessions, session)
			}
			for range 2 {
				var got []string
				for row, original := range chat.FindCopies(sessions) {
					got = append(got, fmt.Sprintf("%s=%s", names[row], names[original]))
				}
				slices.Sort(got)
				if strings.Join(got, " ") != test.want {
					t.Errorf("copies = %q, want %q", got, test.want)
				}
				slices.Reverse(sessions)
			}
		})
	}
}
