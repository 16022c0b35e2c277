package ingest

import (
	"cmp"
	"slices"

	"cce/engine/chat"
	"cce/engine/contain"
	"cce/engine/merge"
	"cce/engine/result"
)

// withoutPanics runs work on inputs. If it panics, the inputs that make it do so are
// given a fault and lose their readings, and work runs on the rest.
func (d *derivation) withoutPanics(inputs []merge.Input, work func([]merge.Input) error) error {
	var err error
	try := func(some []merge.Input) error { return contain.Panic(func() error { err = work(some); return nil }) }
	if try(inputs) == nil {
		return err
	}
	// If it takes two to cause it, a transcript is given up before a chat.
	inputs = slices.SortedStableFunc(slices.Values(inputs), func(a, b merge.Input) int {
		return cmp.Compare(supplements(a), supplements(b))
	})
	var harmless []merge.Input
	for _, in := range inputs {
		if panicked := try(append(slices.Clip(harmless), in)); panicked != nil {
			in = d.loaded[in.Archive].giveUp(in, panicked)
		}
		harmless = append(harmless, in)
	}
	return cmp.Or(try(harmless), err)
}

func supplements(in merge.Input) int {
	if in.Supplement {
		return 1
	}
	return 0
}

// giveUp makes one of the archive's inputs unreadable, and returns it.
func (a *loadedArchive) giveUp(in merge.Input, why error) merge.Input {
	in.Reading, in.Traits, in.Unreadable = chat.Reading{Warnings: []string{why.Error()}}, chat.Traits{}, true
	a.inputs[slices.IndexFunc(a.inputs, func(other merge.Input) bool {
		return other.Generation == in.Generation && other.Part == in.Part
	})] = in
	a.faults = append(a.faults, result.Problem{Path: in.Path, Message: why.Error()})
	for i := range a.heads {
		if a.heads[i].Path == in.Path && in.Machine == "" {
			a.heads[i].Problem = why.Error()
		}
	}
	return in
}
