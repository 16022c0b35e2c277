package merge

import (
	"flag"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"cce/engine/chat"
	"cce/engine/source"
)

// TestMain fixes the seed; -rapid.seed overrides it.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// input has a turn for each letter, asked at that letter's minute. A transcript
// has ids of its own, and a capital there is a turn whose prompt was not logged.
func input(format chat.Format, session, path string, generation int, letters string) Input {
	in := Input{
		Reading: chat.Reading{Format: format, SessionID: session}, Session: session, Archive: session, Path: path, Generation: generation,
	}
	in.Traits = source.Describe(format).Traits
	if format == chat.FormatExport {
		in.SessionID = ""
	}
	for _, letter := range letters {
		name := strings.ToLower(string(letter))
		turn := chat.Turn{
			ID: name, Prompt: "ask " + name, Time: 1770000000000 + chat.Time(name[0])*60_000, State: chat.Complete,
			Parts: []chat.Part{{Type: chat.TextPart, Text: "answer " + name}},
		}
		if format == chat.FormatTranscript {
			turn.ID, turn.Time = "event-"+name, turn.Time+500
		}
		if name != string(letter) {
			turn.Prompt = ""
		}
		in.Turns = append(in.Turns, turn)
	}
	chat.Identify(in.Turns)
	return in
}

func logOf(path string, generation int, letters string) Input {
	return input(chat.FormatLog, "s", path, generation, letters)
}

func transcriptOf(letters string) Input {
	return input(chat.FormatTranscript, "s", "transcript", 1, letters)
}

func cliOf(generation int, letters string) Input {
	return input(chat.FormatCLI, "s", "events", generation, letters)
}

func torn(in Input) Input {
	in.Torn = true
	return in
}

func naming(conversation string, in Input) Input {
	in.Conversations = []string{conversation}
	return in
}

const derived = "chat-00000000000000000000"

func outline(sessions []chat.Session) string {
	var words []string
	for _, session := range sessions {
		words = append(words, strings.Join(append([]string{session.ID}, session.Aliases...), "=")+":")
		for _, turn := range session.Turns {
			words = append(words, strings.Join(append([]string{turn.ID}, turn.Aliases...), "="))
		}
		for _, turn := range session.Superseded {
			words = append(words, "("+turn.ID+")")
		}
		if session.Recovered {
			words = append(words, "recovered")
		}
	}
	return strings.Join(words, " ")
}

func TestRules(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		inputs []Input
		want   string
	}{
		"blanked file":           {[]Input{logOf("x", 1, "ab"), logOf("x", 2, "")}, "s: a b"},
		"edited, then compacted": {[]Input{logOf("x", 1, "ab"), logOf("x", 2, "ac")}, "s: a c (b)"},
		"one id in two folders":  {[]Input{logOf("x", 1, "ac"), logOf("y", 1, "ab")}, "s: a c (b)"},
		"log and snapshot":       {[]Input{logOf("x", 1, "ab"), input(chat.FormatSnapshot, "s", "y", 1, "a")}, "s: a b"},
		"stub and transcript":    {[]Input{logOf("x", 1, ""), transcriptOf("ab")}, "s: event-a event-b recovered"},
		"promptless segment":     {[]Input{logOf("x", 1, "ab"), transcriptOf("Ab")}, "s: a=event-a b=event-b"},
		"transcript is ahead":    {[]Input{logOf("x", 1, "a"), transcriptOf("ab")}, "s: a=event-a event-b"},
		"abandoned segment":      {[]Input{logOf("x", 1, "ac"), transcriptOf("abc")}, "s: a=event-a c=event-c (event-b)"},
		"export shares ids": {
			[]Input{logOf("x", 1, "ab"), input(chat.FormatExport, derived, "y", 1, "a")}, "s=" + derived + ": a b",
		},
		"unrelated export":        {[]Input{logOf("x", 1, "a"), input(chat.FormatExport, derived, "y", 1, "z")}, derived + ": z s: a"},
		"blanked, then continued": {[]Input{logOf("x", 1, "ab"), logOf("x", 2, ""), logOf("x", 3, "c")}, "s: a b c"},
		"blanked, then restored":  {[]Input{logOf("x", 1, "ab"), logOf("x", 2, "c"), logOf("x", 3, "abd")}, "s: a b c d"},
		"lost its start twice":    {[]Input{logOf("x", 1, "abc"), logOf("x", 2, "cd"), logOf("x", 3, "de")}, "s: a b c d e"},
		"lost its start, edited":  {[]Input{logOf("x", 1, "abc"), logOf("x", 2, "bc"), logOf("x", 3, "bd")}, "s: a b d (c)"},
		"lost both of its ends":   {[]Input{logOf("x", 1, "abc"), logOf("x", 2, "b")}, "s: a b c"},
		"a copy of a CLI session": {[]Input{cliOf(1, "ab"), input(chat.FormatCLI, "s", "copy", 1, "ac")}, "s: a b c"},
		"transcript trimmed": {
			[]Input{transcriptOf("abc"), input(chat.FormatTranscript, "s", "transcript", 2, "ad")},
			"s: event-a event-b event-c event-d recovered",
		},
		"replaced stays replaced":   {[]Input{logOf("x", 1, "ab"), logOf("x", 2, "ac"), logOf("x", 3, "d")}, "s: a c d (b)"},
		"rewind":                    {[]Input{cliOf(1, "ab"), cliOf(2, "a")}, "s: a (b)"},
		"torn is no rewind":         {[]Input{cliOf(1, "ab"), torn(cliOf(2, "a"))}, "s: a b"},
		"events lost in the middle": {[]Input{cliOf(1, "abc"), cliOf(2, "ac")}, "s: a b c"},
		"blanked beside a snapshot": {[]Input{logOf("x", 1, "c"), input(chat.FormatSnapshot, "s", "y", 1, "ab")}, "s: a b c"},
		"transcript has the start":  {[]Input{logOf("x", 1, "e"), transcriptOf("abe")}, "s: event-a event-b e=event-e"},
		"transcript fills a blank": {
			[]Input{logOf("x", 1, "a"), logOf("x", 2, "e"), transcriptOf("abe")}, "s: a=event-a event-b e=event-e",
		},
		"edited before any save": {[]Input{logOf("x", 1, "b"), transcriptOf("ab")}, "s: b=event-b (event-a)"},
		"transcript lost its start": {
			[]Input{transcriptOf("ab"), input(chat.FormatTranscript, "s", "transcript", 2, "bc")}, "s: event-a event-b event-c recovered",
		},
		"transcript's id differs": {
			[]Input{naming("t", logOf("x", 1, "a")), input(chat.FormatTranscript, "t", "y", 1, "a")}, "s=t: a=event-a",
		},
		"only empty": {[]Input{logOf("x", 1, "")}, ""},
	} {
		if got := outline(Sessions(c.inputs, nil)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestMergeIgnoresOrderAndRepeatsAndLosesNothing(t *testing.T) {
	t.Parallel()
	rapid.Check(t, func(t *rapid.T) {
		var inputs []Input
		for i := range rapid.IntRange(1, 5).Draw(t, "files") {
			format := rapid.SampledFrom([]chat.Format{chat.FormatLog, chat.FormatSnapshot, chat.FormatTranscript}).Draw(t, "format")
			path := fmt.Sprint(format, rapid.IntRange(0, 1).Draw(t, "folder"))
			inputs = append(inputs, input(format, "s", path, i+1, rapid.StringMatching(`a?b?c?d?e?`).Draw(t, "turns")))
		}
		want := Sessions(inputs, nil)
		if got := Sessions(rapid.Permutation(inputs).Draw(t, "order"), nil); !reflect.DeepEqual(got, want) {
			t.Fatalf("reordered: %s, want %s", outline(got), outline(want))
		}
		if got := Sessions(slices.Concat(inputs, inputs), nil); outline(got) != outline(want) {
			t.Fatalf("repeated: %s, want %s", outline(got), outline(want))
		}
		for _, in := range inputs {
			for _, turn := range in.Turns {
				if !slices.ContainsFunc(want[0].AllTurns(), func(kept chat.Turn) bool {
					return kept.ID == turn.ID || slices.Contains(kept.Aliases, turn.ID)
				}) {
					t.Fatalf("%s does not resolve in %s", turn.ID, outline(want))
				}
			}
		}
	})
}

func TestATranscriptThatLostTurnsIsSaidToHaveShrunk(t *testing.T) {
	t.Parallel()
	for letters, want := range map[string]bool{"bc": true, "abc": false} {
		got := Sessions([]Input{transcriptOf("ab"), input(chat.FormatTranscript, "s", "transcript", 2, letters)}, nil)[0]
		if got.Sources[0].Shrank != want {
			t.Errorf("%s: got %+v", letters, got.Sources)
		}
	}
}

func TestForkStaysSeparate(t *testing.T) {
	t.Parallel()
	fork := input(chat.FormatLog, "t", "y", 1, "c")
	fork.Title, fork.Conversations = "Forked: ask a", []string{"s"}
	if got, want := outline(Sessions([]Input{logOf("x", 1, "a"), fork, transcriptOf("ac")}, nil)), "s: a=event-a t: c"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestExportWithoutIDsJoinsByFingerprint(t *testing.T) {
	t.Parallel()
	export := input(chat.FormatExport, derived, "y", 1, "a")
	export.Turns[0].ID = ""
	chat.Identify(export.Turns)
	if got, want := outline(Sessions([]Input{logOf("x", 1, "ab"), export}, nil)), "s="+derived+": a="+export.Turns[0].ID+" b"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCovers(t *testing.T) {
	t.Parallel()
	reading := func(letters, digest string, state chat.State) chat.Reading {
		in := logOf("x", 1, letters)
		for i := range in.Turns {
			in.Turns[i].Trace.Digest, in.Turns[i].State = digest, state
		}
		return in.Reading
	}
	newer := reading("ab", "new", chat.Complete)
	for name, c := range map[string]struct {
		older chat.Reading
		want  bool
	}{
		"equal JSON":     {reading("a", "new", chat.Complete), true},
		"since finished": {reading("a", "old", chat.Running), true},
		"changed":        {reading("a", "old", chat.Complete), false},
		"removed":        {reading("c", "new", chat.Complete), false},
		"replaced":       {chat.Reading{Dropped: reading("c", "new", chat.Complete).Turns}, false},
		"partly unread":  {chat.Reading{Warnings: []string{"line 2"}}, false},
	} {
		if got := Covers(newer, c.older); got != c.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
}
