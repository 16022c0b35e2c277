package knowledge

import (
	"cmp"
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/result"
)

type learningState struct {
	Learnings []result.Learning `json:"learnings"`
	// Discarded holds hashes of what the user threw out, so that it is not proposed again.
	Discarded []string `json:"discarded"`
	// Discards counts, by kind, those since the user last confirmed one.
	Discards map[string]int `json:"discards"`
	// Extracted is when a hook last set a model to work, by project key.
	Extracted map[string]chat.Time `json:"extracted"`
}

const learningsFile document[learningState] = "learnings.json"

// maxInferred is how many unconfirmed learnings of each kind a project keeps.
var maxInferred = map[string]int{result.Convention: 15, result.WorkingNote: 30, result.ToolHint: 20}

const discardsToMute = 5

func (s *learningState) muted(kind string) bool { return s.Discards[kind] >= discardsToMute }

func hashOf(l result.Learning) string { return digest(l.Kind, strings.ToLower(l.Text)) }

// idIn returns the id that a learning with this text gets in a workspace. It keeps its id when it is reworded.
func idIn(key string, l result.Learning) string { return digest(hashOf(l), key) }

// originHash stands for all that could be learned of one kind from a turn.
func originHash(kind string, turn chat.Citation) string {
	return digest(kind, turn.SessionID, turn.TurnID)
}

// repeats reports whether l says what other does, or did before it was reworded. If l is inferred, nearly will do.
func repeats(l, other result.Learning) bool {
	return l.Kind == other.Kind && (strings.EqualFold(l.Text, other.Text) || (l.Confidence == result.Inferred &&
		(other.ID == idIn(other.Project, l) ||
			(crux(l.Text) == crux(other.Text) && wordsOf(l.Text).overlap(wordsOf(other.Text)) >= sameLesson))))
}

// discarded reports whether the user threw out a learning of a project, here or on another machine.
func (s *learningState) discarded(l result.Learning, project result.Project) bool {
	byText, byID := slices.Contains(s.Discarded, hashOf(l)), slices.Contains(s.Discarded, l.ID)
	if l.Confidence == result.Confirmed {
		return byText && byID
	}
	return byText || byID || slices.ContainsFunc(project.Workspaces, func(w chat.Workspace) bool {
		return slices.Contains(s.Discarded, idIn(w.Key, l))
	})
}

// judged reports whether the user has confirmed or discarded a learning of this kind from one of its turns.
// A model words the same lesson differently each time, so its text does not tell.
func (s *learningState) judged(l result.Learning) bool {
	return slices.ContainsFunc(l.Sources, func(turn chat.Citation) bool {
		return slices.Contains(s.Discarded, originHash(l.Kind, turn)) || slices.ContainsFunc(s.Learnings, func(other result.Learning) bool {
			return other.Confidence == result.Confirmed && other.Kind == l.Kind && slices.Contains(other.Sources, turn)
		})
	})
}

// shown returns the learnings that are not discarded, with one for those that repeat each other in a project, as after a merge.
// The others stay stored, and go with their workspace if it is split off.
func (s *learningState) shown(ownerOf ownerFunc) (shown []result.Learning) {
	// The confirmed go first, and those of every project, as they stand for the others.
	ranked := slices.SortedStableFunc(slices.Values(s.Learnings), func(a, b result.Learning) int {
		return cmp.Or(compareBools(a.Confidence == result.Inferred, b.Confidence == result.Inferred),
			compareBools(a.Project != "", b.Project != ""))
	})
	byProject := map[string][]result.Learning{}
	for _, l := range ranked {
		owner := ownerOf(l.Project)
		key, repeated := cmp.Or(owner.Key, l.Project), func(other result.Learning) bool { return repeats(l, other) }
		if !s.discarded(l, owner) && !slices.ContainsFunc(byProject[key], repeated) && !slices.ContainsFunc(byProject[""], repeated) {
			byProject[key], shown = append(byProject[key], l), append(shown, l)
		}
	}
	slices.SortStableFunc(shown, latestFirst)
	return shown
}

func latestFirst(a, b result.Learning) int { return cmp.Compare(b.Time, a.Time) }

// admit adds a learning to a project, and returns it or the one that already says the same.
// An inferred one is turned away if it was discarded or its kind is muted.
func (s *learningState) admit(l result.Learning, project result.Project) (admitted result.Learning, ok bool) {
	l.Project, l.ID = project.Key, idIn(project.Key, l)
	ofProject := func(other result.Learning) bool {
		return other.Kind == l.Kind && (other.Project == l.Project || project.Has(other.Project))
	}
	if l.Confidence == result.Confirmed {
		s.revive(l)
	}
	for i, other := range s.Learnings {
		if other.ID == l.ID || (ofProject(other) && repeats(l, other)) {
			if l.Confidence == result.Confirmed {
				s.Learnings[i].Confidence = result.Confirmed
				s.revive(other)
			}
			return s.Learnings[i], !s.discarded(s.Learnings[i], project)
		}
	}
	if l.Confidence == result.Inferred && (s.muted(l.Kind) || s.discarded(l, project)) {
		return l, false
	}
	s.Learnings = append(s.Learnings, l)
	slices.SortStableFunc(s.Learnings, latestFirst)
	inferred := 0
	s.Learnings = slices.DeleteFunc(s.Learnings, func(other result.Learning) bool {
		if !ofProject(other) || other.Confidence != result.Inferred {
			return false
		}
		if s.discarded(other, project) {
			return true
		}
		inferred++
		return inferred > maxInferred[l.Kind]
	})
	return l, true
}

// revive lets a learning that was discarded be a confirmed one.
func (s *learningState) revive(l result.Learning) {
	s.Discarded = slices.DeleteFunc(s.Discarded, func(hash string) bool { return hash == l.ID })
}

// twins returns a test for the learnings that l stands for when it is shown, itself included.
func twins(l result.Learning, project result.Project) func(result.Learning) bool {
	return func(other result.Learning) bool {
		inReach := other.Project == l.Project || project.Has(other.Project) || (l.Project == "" && other.Confidence == result.Inferred)
		return other.ID == l.ID || (inReach && repeats(other, l))
	}
}

// discard throws out a learning and its twins. Those among unstored would be proposed in its place.
func (s *learningState) discard(l result.Learning, project result.Project, unstored []result.Learning) {
	if l.Confidence == result.Inferred {
		put(&s.Discards, l.Kind, s.Discards[l.Kind]+1)
	}
	var hashes []string
	for _, other := range slices.Concat(s.Learnings, unstored) {
		if twins(l, project)(other) {
			hashes = append(hashes, hashOf(other), other.ID)
			for _, turn := range other.Sources {
				hashes = append(hashes, originHash(other.Kind, turn))
			}
		}
	}
	s.Discarded, s.Learnings = union(s.Discarded, hashes), slices.DeleteFunc(s.Learnings, twins(l, project))
}
