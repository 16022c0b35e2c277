package journal

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"

	"github.com/cespare/xxhash/v2"

	"cce/engine/journal/internal/overlap"
)

// Thin says what a generation's first frame leaves out, as that of a later generation has it. Later frames are what a
// log gained, so they are never thin. Reading gives the text back whole.
type Thin struct {
	// Base is the later generation's number. It may be thin in turn; the offsets are those of the whole texts.
	Base  int           `json:"base"`
	Omits []overlap.Run `json:"omits,omitempty"`
	// Hash is the XXH64 of the bytes that are left out.
	Hash string `json:"xxh64,omitempty"`
}

const (
	// maxThinned is the size of the largest text that is thinned, or thinned against. Both are held in memory.
	maxThinned = 512 << 20
	// maxPlaces bounds the work of putting one text together.
	maxPlaces = 1 << 22
)

// IsThin reports whether a generation is stored without what a later one has.
func (g Generation) IsThin() bool { return g.Frames[0].Thin != nil }

// Base returns the generation that has what a thin one leaves out.
func (g Generation) Base() (base Generation, found bool) {
	if g.base == nil || !g.IsThin() {
		return base, false
	}
	return *g.base, true
}

// Number returns the number in a generation's name, which thinning keeps.
func (g Generation) Number() int { return generationNumber(g.File) }

// bare returns the first frame as it is stored, with its placeholders.
func (g Generation) bare() Generation {
	first := g.slice(0, 1)
	first.Frames[0].Thin = nil
	return first
}

// linkBases gives each thin generation its base, unless that is gone or leads back to it.
func (a *Archive) linkBases() {
	if !slices.ContainsFunc(a.Generations, Generation.IsThin) {
		return
	}
	// Callers reorder the archive's list.
	linked, byNumber := slices.Clone(a.Generations), map[int]*Generation{}
	for i := range linked {
		byNumber[linked[i].Number()], linked[i].base = &linked[i], nil
	}
	for i := range linked {
		if thin := linked[i].Frames[0].Thin; thin != nil && overlap.Valid(thin.Omits, maxThinned) {
			end := byNumber[thin.Base]
			for end != nil && end.base != nil {
				end = end.base
			}
			if end != &linked[i] {
				linked[i].base = byNumber[thin.Base]
			}
		}
	}
	copy(a.Generations, linked)
}

// holding is some bytes of the text of a first frame, as that is stored.
type holding struct {
	holder       *Generation
	offset, size int64
}

var errNoBase = errors.New("it leaves out what a later generation had, which is gone")

// holdings returns where the bytes are that a thin generation leaves out, in order.
func (g Generation) holdings() (found []holding, err error) {
	left := maxPlaces
	var follow func(base *Generation, offset, size int64)
	follow = func(base *Generation, offset, size int64) {
		if left--; base == nil || left < 0 {
			err = errNoBase
			return
		}
		var omits []overlap.Run
		if base.IsThin() {
			omits = base.Frames[0].Thin.Omits
		}
		if !overlap.Valid(omits, maxThinned) {
			err = errNoBase
			return
		}
		for _, place := range overlap.Locate(omits, offset, size) {
			if place.Later {
				follow(base.base, place.Offset, place.Size)
			} else {
				found = append(found, holding{base, place.Offset, place.Size})
			}
		}
	}
	if g.base == nil {
		return nil, errNoBase
	}
	for _, run := range g.Frames[0].Thin.Omits {
		follow(g.base, run.From, run.Size)
	}
	return found, err
}

// withHoldings calls use with a thin generation's holdings. If that fails it tries again with the archive as it now is,
// since a reader has no lock, and a writer may have thinned the holders in turn.
func (s *Frames) withHoldings(folder string, generation Generation, use func([]holding) error) error {
	for {
		found, err := generation.holdings()
		if err == nil {
			err = use(found)
		}
		if err == nil {
			return nil
		}
		archive, getErr := s.archives.Get(folder)
		at := slices.IndexFunc(archive.Generations, func(g Generation) bool { return g.File == generation.File })
		if getErr != nil || at < 0 || sameFiles(archive.Generations[at].base, generation.base) {
			return errors.Join(err, getErr)
		}
		generation.base = archive.Generations[at].base
	}
}

func sameFiles(a, b *Generation) bool {
	for a != nil && b != nil && a.File == b.File {
		a, b = a.base, b.base
	}
	return a == nil && b == nil
}

func holderFault(holder *Generation) error {
	return fmt.Errorf("it leaves out what %s has, which cannot be read", holder.File)
}

// checkHolders compares the frames that have what a thin generation leaves out with their hashes.
func (s *Frames) checkHolders(folder string, generation Generation) error {
	return s.withHoldings(folder, generation, func(found []holding) error {
		checked := map[*Generation]bool{}
		for _, h := range found {
			if !checked[h.holder] && !s.Intact(folder, h.holder.slice(0, 1)) {
				return holderFault(h.holder)
			}
			checked[h.holder] = true
		}
		return nil
	})
}

// Intact reports whether a generation's own file is as it was written, whatever has become of its base.
func (s *Frames) Intact(folder string, generation Generation) bool {
	var bad []int
	_, err := s.checkFrames(path.Join(ArchivePath(folder), generation.File), generation.Frames, &bad)
	return err == nil && bad == nil
}

// omitted returns the bytes that a generation leaves out.
func (s *Frames) omitted(folder string, generation Generation) (pieces [][]byte, err error) {
	if !generation.IsThin() {
		return nil, nil
	}
	err = s.withHoldings(folder, generation, func(found []holding) error {
		texts := map[*Generation][]byte{}
		pieces = nil
		for _, h := range found {
			text, known := texts[h.holder]
			var err error
			if !known {
				text, err = s.bareText(folder, *h.holder)
			}
			if err != nil || h.offset+h.size > int64(len(text)) {
				return holderFault(h.holder)
			}
			texts[h.holder], pieces = text, append(pieces, text[h.offset:h.offset+h.size])
		}
		if hashOf(pieces) != generation.Frames[0].Thin.Hash {
			return errors.New("what it leaves out is no longer the same in the later generation")
		}
		return nil
	})
	if err != nil {
		return nil, &BrokenError{err}
	}
	return pieces, nil
}

func hashOf(pieces [][]byte) string {
	hash := xxhash.New()
	for _, piece := range pieces {
		_, _ = hash.Write(piece) // it cannot fail
	}
	return fmt.Sprintf("%016x", hash.Sum64())
}

// firstText returns the text of a generation's first frame, or ErrOversize if that is too large to be thinned.
func (s *Frames) firstText(folder string, generation Generation) ([]byte, error) {
	return s.textOf(folder, generation.slice(0, 1), generation.Frames[0].To)
}

// bareText is firstText with the placeholders.
func (s *Frames) bareText(folder string, generation Generation) ([]byte, error) {
	if !generation.IsThin() {
		return s.firstText(folder, generation)
	}
	return s.textOf(folder, generation.bare(), 0)
}

func (s *Frames) textOf(folder string, frame Generation, likelySize int64) ([]byte, error) {
	var text bytes.Buffer
	err := s.Read(folder, frame, func(from io.Reader) error {
		text.Grow(int(max(0, min(likelySize, maxThinned))) + bytes.MinRead)
		size, err := text.ReadFrom(io.LimitReader(from, maxThinned+1))
		if size > maxThinned {
			return ErrOversize
		}
		return err
	})
	return text.Bytes(), err
}

// readRepacked is ReadStored for a thin generation.
func (s *Frames) readRepacked(folder string, generation Generation, use func(io.Reader) error) error {
	var whole packed
	first := generation.slice(0, 1)
	err := whole.add(first.bare().Frames[0], func(to io.Writer) error {
		return s.Read(folder, first, func(text io.Reader) error {
			_, err := io.Copy(to, text)
			return err
		})
	})
	if err != nil {
		return err
	}
	if len(generation.Frames) == 1 {
		return use(bytes.NewReader(whole.data))
	}
	return s.readFile(folder, generation.slice(1, len(generation.Frames)), func(rest io.Reader) error {
		return use(io.MultiReader(bytes.NewReader(whole.data), rest))
	})
}
