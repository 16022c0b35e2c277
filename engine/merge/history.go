package merge

import (
	"slices"

	"cce/engine/chat"
)

// version is a chat's list of turns as some source had it at one time.
type version struct {
	entries []entry
	// cut holds the ids of the turns that the source shows the user replacing.
	cut    map[string]bool
	traits chat.Traits
	// damaged means that turns may lie in what could not be read.
	damaged bool
	// appends, torn and firstLines are set where a version is compared with its own
	// file's past. appends means that the file grows by lines; for the others see Input.
	appends, torn bool
	firstLines    int
}

// versionsOf returns the lists that a generation has held: those that it went on
// to overwrite, and its last.
func versionsOf(in Input, damaged bool) []version {
	blank := func() version {
		return version{cut: map[string]bool{}, traits: in.Traits, damaged: damaged, appends: in.Appends}
	}
	var versions []version
	next := blank()
	for i := range in.Dropped {
		turn := &in.Dropped[i]
		if turn.Trace.Overwritten == 0 {
			next.cut[turn.ID] = true
			continue
		}
		next.entries = append(next.entries, entry{Turn: turn, file: in.file()})
		if i+1 == len(in.Dropped) || in.Dropped[i+1].Trace.Overwritten != turn.Trace.Overwritten {
			versions, next = append(versions, next), blank()
		}
	}
	if !in.Emptied {
		next.entries = entriesOf(in)
	}
	if versions == nil {
		next.torn, next.firstLines = in.Torn, in.FirstLines
	}
	return append(versions, next)
}

func entriesOf(in Input) []entry {
	entries, file := make([]entry, len(in.Turns)), in.file()
	for i := range in.Turns {
		entries[i] = entry{Turn: &in.Turns[i], file: file}
	}
	return entries
}

// history is what the generations of one file add up to.
type history struct {
	conversation
	// newest is the last generation that has turns.
	newest Input
	// headless means that no generation has the start of the chat.
	headless bool
	// seen holds the id of every turn that the file has had.
	seen map[string]bool
}

// historyOf takes the generations of one file, newest first.
func historyOf(generations []Input) *history {
	h := &history{headless: true, seen: make(map[string]bool, mostTurns(generations))}
	for _, in := range slices.Backward(generations) {
		if len(in.Turns) == 0 {
			continue
		}
		// Damage that the last generation had too hides nothing that it showed.
		damaged := in.Headless || (len(in.Warnings) > 0 && !slices.Equal(in.Warnings, h.newest.Warnings))
		for _, next := range versionsOf(in, damaged || in.partial()) {
			h.apply(next)
		}
		for turn := range in.all {
			h.seen[turn.ID] = true
		}
		h.newest, h.headless = in, h.headless && in.Headless
	}
	if len(h.entries) == 0 {
		// A log that was cut to nothing shows its last turns until it has others.
		h.apply(version{entries: entriesOf(h.newest)})
	}
	return h
}

// version returns the file's conversation, to compare with other files'.
func (h *history) version() version {
	standing := placesOf(h.entries)
	cut := map[string]bool{}
	for id := range h.seen {
		_, stands := standing[id]
		cut[id] = !stands
	}
	return version{entries: h.entries, cut: cut, traits: h.newest.Traits, damaged: len(h.newest.Warnings) > 0 || h.newest.partial()}
}

// conversationOf takes inputs sorted by precedence. It applies their files from
// the weakest claim to the strongest, but a headless log after what it continues.
// It also returns the files that have lost some of their turns.
func conversationOf(inputs []Input) (entries []entry, shrank map[string]bool) {
	var whole, headless []*history
	shrank = map[string]bool{}
	for len(inputs) > 0 {
		file := inputs[0].file()
		count := slices.IndexFunc(inputs, func(in Input) bool { return in.file() != file })
		if count < 0 {
			count = len(inputs)
		}
		h := historyOf(inputs[:count])
		inputs, shrank[file] = inputs[count:], h.shrank()
		if h.headless {
			headless = append(headless, h)
		} else {
			whole = append(whole, h)
		}
	}
	if only := slices.Concat(headless, whole); len(only) == 1 {
		return only[0].entries, shrank
	}
	var all conversation
	for _, h := range slices.Backward(slices.Concat(headless, whole)) {
		all.apply(h.version())
	}
	return all.entries, shrank
}
