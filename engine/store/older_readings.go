package store

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"reflect"

	"github.com/cespare/xxhash/v2"

	"cce/engine/chat"
	"cce/engine/journal"
	"cce/engine/store/internal/exact"
)

// olderReading is the reading of a thin generation, by how it differs from that of its base. The cache keeps it, so that
// a change to a chat parses the new file and not each one that it has been.
type olderReading struct {
	// Rest is the reading without its turns, and Problem why there is none.
	Rest           chat.Reading
	Problem        string
	Turns, Dropped []stretch
}

// stretch is a turn of the generation's own, or else some neighbours among the turns of its base.
type stretch struct {
	Own         *chat.Turn
	From, Count int
	// Follows is the first one's. Number and Line are added to each one's.
	Follows      string
	Number, Line int
}

// ReadFromBase reports whether Readings.Of takes most of a generation's reading from that of its base. It does not
// while the base is a log that may grow, since each line would change that reading.
func ReadFromBase(generation journal.Generation) bool {
	base, found := generation.Base()
	return found && (base.IsThin() || !base.Last().Appends)
}

// stampOf changes with anything that the readings of a generation and of its base depend on.
func stampOf(generation journal.Generation) uint64 {
	base, _ := generation.Base()
	stamp := fmt.Append(nil, CacheVersion, exact.Shape[olderReading]())
	for _, g := range []journal.Generation{generation, base} {
		revisions := 0
		for _, frame := range g.Frames {
			revisions += frame.Revision
		}
		stamp = fmt.Appendln(stamp, g.Number(), int64(g.Frames[0].At), g.Last().Hash, g.Last().To, revisions, g.Path, g.Workspace.Folder())
	}
	return xxhash.Sum64(stamp)
}

// sealSize is that of the hash which a kept reading starts with. It covers the stamp and the rest of the file.
const sealSize = 8

func sealOf(generation journal.Generation, body []byte) uint64 {
	return stampOf(generation) ^ xxhash.Sum64(body)
}

// kept returns the encoded olderReading of a generation, if the cache has one that is whole and current.
func (a *Archives) kept(folder string, generation journal.Generation) (body []byte, found bool) {
	data, err := a.Journal.Cache.Reading(folder, generation)
	if err != nil || len(data) < sealSize {
		return nil, false
	}
	return data[sealSize:], binary.LittleEndian.Uint64(data) == sealOf(generation, data[sealSize:])
}

// recall returns a generation's reading without parsing it. It hides no damage: the generation's file is checked, as its base's is.
func (r Readings) recall(a *Archives, folder string, generation journal.Generation) (parsed Parsed, found bool) {
	if !ReadFromBase(generation) {
		return parsed, false
	}
	var older olderReading
	body, found := a.kept(folder, generation)
	if !found || exact.Decode(body, &older) != nil || !a.Journal.Frames.Intact(folder, generation) {
		return parsed, false
	}
	base, _ := generation.Base()
	later := r.Of(a, folder, base)
	if later.Err != nil {
		return parsed, false
	}
	parsed.Reading = older.Rest
	if older.Problem != "" {
		parsed.Err = errors.New(older.Problem)
	}
	var turnsFit, droppedFit bool
	parsed.Reading.Turns, turnsFit = turnsOf(older.Turns, later.Reading.Turns)
	parsed.Reading.Dropped, droppedFit = turnsOf(older.Dropped, later.Reading.Dropped)
	return parsed, turnsFit && droppedFit
}

// KeepReadings puts in the cache those readings of an archive's thin generations that it lacks. The caller holds the derive lock.
func (a *Archives) KeepReadings(archive journal.Archive, read Readings) error {
	for _, generation := range archive.Generations {
		if !ReadFromBase(generation) {
			continue
		}
		if _, found := a.kept(archive.Folder, generation); found {
			continue
		}
		base, _ := generation.Base()
		own, later := read.Of(a, archive.Folder, generation), read.Of(a, archive.Folder, base)
		if later.Err != nil || isBroken(own.Err) || errors.Is(own.Err, journal.ErrOversize) {
			continue
		}
		body, err := exact.Encode(differenceOf(own, later.Reading))
		if err == nil {
			sealed := append(binary.LittleEndian.AppendUint64(nil, sealOf(generation, body)), body...)
			err = a.Journal.Cache.KeepReading(archive.Folder, generation, sealed)
		}
		// The cache may be deleted at any time.
		if UnlessRefused(err) != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func differenceOf(own Parsed, later chat.Reading) olderReading {
	older := olderReading{
		Rest: own.Reading, Turns: stretchesOf(own.Reading.Turns, later.Turns), Dropped: stretchesOf(own.Reading.Dropped, later.Dropped),
	}
	older.Rest.Turns, older.Rest.Dropped = nil, nil
	if own.Err != nil {
		older.Problem = own.Err.Error()
	}
	return older
}

func stretchesOf(turns, later []chat.Turn) (stretches []stretch) {
	places := make(map[string]int, len(later))
	for i := range later {
		places[later[i].ID] = i
	}
	for _, turn := range turns {
		turn.Trace.Seen = 0
		if n := len(stretches); n > 0 && stretches[n-1].Own == nil {
			if last := &stretches[n-1]; last.From+last.Count < len(later) && reflect.DeepEqual(last.turn(last.Count, later), turn) {
				last.Count++
				continue
			}
		}
		next := stretch{Own: &turn}
		if at, found := places[turn.ID]; found {
			same := stretch{From: at, Count: 1, Follows: turn.Follows}
			same.Number, same.Line = turn.Number-later[at].Number, turn.Trace.Line-later[at].Trace.Line
			if reflect.DeepEqual(same.turn(0, later), turn) {
				next = same
			}
		}
		stretches = append(stretches, next)
	}
	return stretches
}

// turn returns one of those that a stretch has of the later turns. When it was seen is not part of a reading.
func (s stretch) turn(i int, later []chat.Turn) chat.Turn {
	turn := later[s.From+i]
	turn.Number, turn.Trace.Line, turn.Trace.Seen = turn.Number+s.Number, turn.Trace.Line+s.Line, 0
	if i == 0 {
		turn.Follows = s.Follows
	}
	return turn
}

func turnsOf(stretches []stretch, later []chat.Turn) (turns []chat.Turn, fit bool) {
	if stretches != nil {
		turns = make([]chat.Turn, 0, len(later))
	}
	for _, s := range stretches {
		if s.From < 0 || s.From+s.Count > len(later) {
			return nil, false
		}
		if s.Own != nil {
			turns = append(turns, *s.Own)
		}
		for i := range s.Count {
			turns = append(turns, s.turn(i, later))
		}
	}
	return turns, true
}
