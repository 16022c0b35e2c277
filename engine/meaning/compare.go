package meaning

import (
	"context"
	"database/sql"
	"errors"
	"math"
	"runtime"
	"strings"
	"sync"
	"unicode"

	"cce/engine/catalog"
	"cce/engine/embed/matrix"
	"cce/index/english"
)

// The places of a turn's vectors. An empty turn has none.
const (
	openingVector = iota
	wholeVector
	firstPassage
)

// entry is a turn's vectors, one after another.
type entry struct {
	row      int64
	hasError bool
	vectors  []byte
}

// table holds a database's vectors in memory.
type table struct {
	mu         sync.RWMutex
	generation string
	lastID     int64
	entries    []entry
	places     map[int64]int
}

// update reads what the database has gained. The entries of removed turns stay until it starts over.
func (t *table) update(ctx context.Context, d *database, width int) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.generation != d.generation {
		t.generation, t.lastID, t.entries, t.places = d.generation, 0, nil, map[int64]int{}
	}
	// What is read here serves later callers too, so one that gives up does not stop it.
	return catalog.Each(context.WithoutCancel(ctx), d, func(rows *sql.Rows) error {
		var e entry
		err := rows.Scan(&t.lastID, &e.row, &e.hasError, &e.vectors)
		if size := len(e.vectors); err != nil || size%width != 0 || (size > 0 && size <= firstPassage*width) {
			return errors.Join(errDamaged, err)
		}
		if place, known := t.places[e.row]; known {
			t.entries[place] = e
		} else {
			t.places[e.row], t.entries = len(t.entries), append(t.entries, e)
		}
		return nil
	}, `SELECT turns.id, row, has_error, vectors FROM turns CROSS JOIN outlines USING (key)
		WHERE turns.id > ? AND (SELECT generation FROM state) = ? ORDER BY turns.id`, t.lastID, d.generation)
}

func (t *table) clear() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.generation, t.entries, t.places = "", nil, nil
}

// cosine returns the function that compares two stored vectors.
func cosine(width int) func(a, b []byte) float32 {
	unit := float32(1 / (scaleOf(width) * scaleOf(width)))
	return func(a, b []byte) float32 { return min(float32(matrix.Dot(a[:width], b))*unit, 1) }
}

// Likeness is how close a turn is in meaning to a query or to another turn.
type Likeness struct {
	Row int64
	// Score is at most 1, and about 0 for texts that have nothing to do with each other.
	Score float32
	// Passage is the place in the turn's outline of its closest passage.
	Passage int
	// Close means that the turn stands out enough to be a hit on that ground alone.
	Close bool

	best float32
}

// Comparison is a query's likeness to every turn that has vectors.
type Comparison struct {
	Turns []Likeness
	// Pending counts the turns that have none yet.
	Pending int
}

// fewTurns are embedded by the search that finds them waiting, if no server is there to do it.
const fewTurns = 8

// Compare compares a text with every turn. It returns nothing if search by meaning is off, or the model knows too few of the words.
func (s *Service) Compare(ctx context.Context, text string) (found Comparison, err error) {
	m, err := s.Embedder.model()
	if errors.Is(err, errOff) {
		return found, nil
	}
	if err != nil {
		return found, err
	}
	words, known := knownWords(m, text)
	if known == 0 || known*2 < words {
		return found, nil
	}
	if found.Pending, err = s.refresh(ctx, m); err != nil {
		return found, err
	}
	vector, err := queryVector(ctx, m, text, words)
	if err != nil {
		return found, err
	}
	found.Turns = s.table.compare(quantise(vector), words)
	return found, nil
}

// Sentence models learn mostly from questions and their answers, so a description finds its turn better when it is put as
// a question. frameShare of the frame's own vector is then taken off, or any text that explains something would gain.
const (
	questionFrame = "how to"
	frameShare    = 0.2
)

// queryVector embeds a query of so many words. One word is no description, and is taken as it is.
func queryVector(ctx context.Context, m *model, text string, words int) ([]float32, error) {
	texts := []string{withoutMarks(text)}
	if words > 1 {
		// A full stop would make a statement of it.
		texts = []string{questionFrame + " " + strings.TrimRight(texts[0], ".!"), questionFrame}
	}
	vectors, err := m.Embed(ctx, texts...)
	if err != nil {
		return nil, err
	}
	for _, frame := range vectors[1:] {
		for i, value := range frame {
			vectors[0][i] -= frameShare * value
		}
	}
	return normalise(vectors[0]), nil
}

// knownWords counts the words of a text, and those that are not gibberish to the model.
// It spells out the words of other scripts letter by letter, so there it cannot tell.
func knownWords(m *model, text string) (words, known int) {
	for word := range strings.FieldsSeq(text) {
		word = strings.TrimFunc(word, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		if !strings.ContainsFunc(word, unicode.IsLetter) {
			continue
		}
		words++
		if m.Knows(word) || english.IsWord(strings.ToLower(word)) ||
			strings.ContainsFunc(word, func(r rune) bool { return unicode.IsLetter(r) && !unicode.Is(unicode.Latin, r) }) {
			known++
		}
	}
	return words, known
}

// refresh brings the table up with the database, and returns how many turns lack their vectors.
func (s *Service) refresh(ctx context.Context, m *model) (pending int, err error) {
	err = s.Embedder.withVectors(ctx, m, func(d *database) error {
		if !s.watching.Load() {
			changes, err := s.Embedder.pending(ctx, d)
			if err == nil && len(changes) > 0 && len(changes) <= fewTurns {
				err = s.Embedder.embed(ctx, d, m, changes, runtime.GOMAXPROCS(0))
			}
			if err != nil {
				return err
			}
		}
		return s.table.update(ctx, d, m.Width)
	})
	if err == nil {
		_, pending, err = s.Embedder.counts(ctx)
	}
	if pending > 0 {
		s.HandOver(ctx)
	}
	return pending, err
}

func (t *table) compare(query []byte, words int) []Likeness {
	t.mu.RLock()
	defer t.mu.RUnlock()
	width, alike := len(query), cosine(len(query))
	found := make([]Likeness, 0, len(t.entries))
	var passages int
	var sum float64
	for _, e := range t.entries {
		if len(e.vectors) == 0 {
			continue
		}
		turn := Likeness{Row: e.row, best: -1}
		for i := range len(e.vectors)/width - firstPassage {
			score := alike(query, e.vectors[(firstPassage+i)*width:])
			if score > turn.best {
				turn.best, turn.Passage = score, i
			}
			passages, sum = passages+1, sum+float64(score)
		}
		opening := alike(query, e.vectors[openingVector*width:])
		turn.Score = (turn.best + opening + alike(query, e.vectors[wholeVector*width:])) / 3
		turn.best = max(turn.best, opening)
		found = append(found, turn)
	}
	markClose(found, floorOf(passages, sum, words))
	return found
}

// What sets a hit apart from chance. They were chosen on the queries for tuning, and on queries about things that no chat has.
const (
	// spread is how far the likeness of unrelated texts strays from its mean.
	spread = 0.055
	// priorPassages, all unrelated, are counted in with the real ones, which in a small journal may all be on the query's subject.
	priorPassages = 500
	// lead is how far above the floor the closest turn has to be for any to count. It is small, since to
	// find nothing for a true description is worse than to list a few turns for a subject that no chat has.
	lead = 0.025
	// oneWordLead is added to the floor for a single word, which is somewhat like any short text.
	oneWordLead = 0.125
)

// floorOf returns the likeness that the closest of so many passages would have by chance, given the sum of their likenesses.
func floorOf(passages int, sum float64, words int) float32 {
	count := float64(passages + priorPassages)
	floor := max(sum/count, 0) + spread*math.Sqrt(2*math.Log(count))
	if words == 1 {
		floor += oneWordLead
	}
	return float32(floor)
}

func markClose(turns []Likeness, floor float32) {
	var best float32
	for _, turn := range turns {
		best = max(best, turn.best)
	}
	for i := range turns {
		turns[i].Close = best >= floor+lead && turns[i].best >= floor
	}
}

// Two turns are related if their openings, or the errors that they met, are this alike.
const (
	sameSubject = 0.65
	sameError   = 0.9
)

// Relatives returns the turns that are about the same thing as the one of a row, and those that met its error.
func (s *Service) Relatives(ctx context.Context, row int64) (bySubject, byError []Likeness, err error) {
	m, err := s.Embedder.model()
	if errors.Is(err, errOff) {
		return nil, nil, nil
	}
	if err == nil {
		_, err = s.refresh(ctx, m)
	}
	t := &s.table
	t.mu.RLock()
	defer t.mu.RUnlock()
	place, known := t.places[row]
	if err != nil || !known || len(t.entries[place].vectors) == 0 {
		return nil, nil, err
	}
	own, alike := t.entries[place], cosine(m.Width)
	for _, other := range t.entries {
		if len(other.vectors) == 0 {
			continue
		}
		if score := alike(own.vectors, other.vectors); score >= sameSubject {
			bySubject = append(bySubject, Likeness{Row: other.row, Score: score})
		}
		if own.hasError && other.hasError {
			if score := alike(own.vectors[firstPassage*m.Width:], other.vectors[firstPassage*m.Width:]); score >= sameError {
				byError = append(byError, Likeness{Row: other.row, Score: score})
			}
		}
	}
	return bySubject, byError, nil
}
