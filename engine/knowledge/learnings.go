package knowledge

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"cce/engine/chat"
	"cce/engine/home"
	"cce/engine/input"
	"cce/engine/journal"
	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/result"
)

// Learnings keeps the short lessons that are drawn from chats.
type Learnings struct {
	home      *home.Home
	sessions  *query.Sessions
	projects  projectFinder
	publisher *publisher
	dir       journal.Dir
	lock      *journal.Lock
	cards     *Cards

	mu sync.Mutex
	// lessons holds what the rules made of each turn that they have read.
	lessons map[turnKey][]result.Learning
}

const (
	// learnedTurns is how many of the latest turns the rules read.
	learnedTurns = 500
	maxLesson    = 2000
)

// turnKey tells one text of a turn from any other.
type turnKey struct {
	session, turn, version string
	size                   int
}

// learn runs the rules on a project's latest turns. Nothing is waiting for what
// they find, so this is done when it is asked for and costs a sync nothing.
func (s *Learnings) learn(ctx context.Context, project string) error {
	settings, err := s.home.Settings()
	if err != nil || !settings.Knowledge.AutoLearn {
		return err
	}
	return s.lock.Do(ctx, func() error {
		return learningsFile.change(s.dir, func(state *learningState) error {
			return s.eachLesson(ctx, project, func(l result.Learning, of result.Project) { state.admit(l, of) })
		})
	})
}

// eachLesson visits what the rules find in a project's latest turns.
func (s *Learnings) eachLesson(ctx context.Context, project string, visit func(result.Learning, result.Project)) error {
	turns, err := s.turnsOf(ctx, project)
	if err != nil {
		return err
	}
	for _, turn := range turns[:min(len(turns), learnedTurns)] {
		lessons, err := s.lessonsOf(ctx, turn)
		if err != nil {
			return err
		}
		for _, lesson := range lessons {
			visit(lesson, *turn.Project)
		}
	}
	return nil
}

func (s *Learnings) lessonsOf(ctx context.Context, observed query.Observed) ([]result.Learning, error) {
	key := turnKey{observed.Session.ID, observed.Turn.ID, observed.Turn.Version, observed.Turn.AnswerBytes}
	s.mu.Lock()
	lessons, known := s.lessons[key]
	s.mu.Unlock()
	if known {
		return lessons, nil
	}
	turn, err := s.sessions.Text(ctx, observed)
	if err != nil {
		return nil, err
	}
	lessons = applyRules(turn)
	for i := range lessons {
		l := &lessons[i]
		l.Confidence, l.Sources = result.Inferred, []chat.Citation{citationOf(observed)}
		l.Time = observed.Session.When(observed.Turn).Add(time.Duration(turn.DurationMS) * time.Millisecond)
		for j, path := range l.Files {
			l.Files[j] = observed.Session.Workspace.Relative(path)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.lessons[key] = lessons
	return lessons, nil
}

// List lists the conventions, working notes and tool hints of a project, or of all.
func (s *Learnings) List(ctx context.Context, projectText string) (list result.Learnings, err error) {
	project, err := s.projects.named(ctx, projectText)
	if err == nil {
		err = s.learn(ctx, projectText)
	}
	if err != nil {
		return list, err
	}
	state, err := learningsFile.load(s.dir)
	if err != nil {
		return list, err
	}
	ownerOf, err := s.cards.owners(ctx)
	for _, l := range state.shown(ownerOf) {
		if l.Project == "" || belongs(project, l.Project) {
			l.Stale = s.changedSince(l, ownerOf(l.Project))
			list.Learnings = append(list.Learnings, l)
		}
	}
	list.Muted = slices.DeleteFunc(result.LearningKinds(), func(kind string) bool { return !state.muted(kind) })
	return list, err
}

// Get returns the learning with an id, or a unique prefix of one.
func (s *Learnings) Get(_ context.Context, id string) (result.Learning, error) {
	state, err := learningsFile.load(s.dir)
	if err != nil {
		return result.Learning{}, err
	}
	at, err := input.ByPrefix("Learning", id, state.Learnings, func(l result.Learning) string { return l.ID })
	if err != nil {
		return result.Learning{}, err
	}
	return state.Learnings[at], nil
}

// ownEdits is how long after a turn a change to its files may still be that turn's.
const ownEdits = 10 * time.Minute

func (s *Learnings) changedSince(l result.Learning, project result.Project) bool {
	for _, file := range l.Files {
		for _, path := range s.cards.placesOf(file, project) {
			if info, err := os.Stat(path); err == nil && chat.TimeOf(info.ModTime()) > l.Time.Add(ownEdits) {
				return true
			}
		}
	}
	return false
}

// Lesson is a learning that a person or an agent states.
type Lesson struct {
	Kind    string   `json:"kind" form:"kind"`
	Text    string   `json:"text" form:"text"`
	Project string   `json:"project" form:"project"`
	Files   []string `json:"files" form:"files"`
	// From lists turns, each as SESSION/TURN.
	From []string `json:"from" form:"from"`
}

func typedLesson(text string) (string, error) {
	text, err := input.Text("text", text, maxLesson)
	if err == nil && text == "" {
		err = reply.Errorf(reply.BadRequest, "A learning needs a text.")
	}
	return chat.CollapseSpace(text), err
}

// Learn adds a learning. Confidence is Confirmed only if the user stated it.
func (s *Learnings) Learn(ctx context.Context, lesson Lesson, confidence string) (learned result.Learned, err error) {
	l := result.Learning{Confidence: confidence, Time: s.home.Now()}
	if l.Kind, err = input.OneOf("kind", lesson.Kind, result.LearningKinds()); err != nil {
		return learned, err
	}
	if l.Text, err = typedLesson(lesson.Text); err != nil {
		return learned, err
	}
	files, err := input.Text("list of files", strings.Join(lesson.Files, "\n"), maxText)
	if err != nil {
		return learned, err
	}
	l.Files = strings.FieldsFunc(files, func(r rune) bool { return r == '\n' })
	turns, err := s.cards.turnsNamed(ctx, lesson.From)
	if err != nil {
		return learned, err
	}
	for _, turn := range turns {
		l.Sources = append(l.Sources, citationOf(turn))
	}
	err = s.publisher.write(ctx, func() error {
		project, err := s.projects.saved(ctx, lesson.Project)
		if err != nil {
			return err
		}
		return learningsFile.change(s.dir, func(state *learningState) error {
			var ok bool
			learned.Learning, ok = state.admit(l, project)
			switch {
			case !ok:
				learned.Message = fmt.Sprintf("Not saved: the user has discarded this %s, or muted its kind.", l.Kind)
			case learned.Learning.Text != l.Text || learned.Learning.Confidence != l.Confidence:
				learned.Message = fmt.Sprintf("Already known, as %s: %s", learned.Learning.Confidence, learned.Learning.Text)
			default:
				learned.Message = fmt.Sprintf("Saved the %s as %s.", l.Kind, l.Confidence)
			}
			return nil
		})
	})
	return learned, err
}

// Confirm makes a learning the user's own, with another text if one is given.
func (s *Learnings) Confirm(ctx context.Context, id string, text *string) (result.Learned, error) {
	return s.withLearning(ctx, id, "Confirmed", func(state *learningState, l *result.Learning, owner result.Project) (err error) {
		isTwin := twins(*l, owner)
		if l.Text, err = typedLesson(*cmp.Or(text, &l.Text)); err != nil {
			return err
		}
		project, err := s.projects.saved(ctx, l.Project)
		if err == nil && project.Key == "" && l.Project != "" {
			err = reply.Errorf(reply.BadRequest,
				"This comes from a session that is in no project. Put the session in one first, under Knowledge, Projects.")
		}
		l.Confidence = result.Confirmed
		for i, other := range state.Learnings {
			if other.ID == l.ID || (other.Confidence == result.Confirmed && isTwin(other)) {
				state.Learnings[i].Text, state.Learnings[i].Confidence = l.Text, l.Confidence
				state.revive(other)
			}
		}
		delete(state.Discards, l.Kind)
		return err
	})
}

// Discard throws a learning out, so that it is not proposed again. Enough discards in a row mute its kind.
func (s *Learnings) Discard(ctx context.Context, id string) (result.Learned, error) {
	return s.withLearning(ctx, id, "Discarded", func(state *learningState, l *result.Learning, owner result.Project) error {
		var unstored []result.Learning
		err := s.eachLesson(ctx, owner.Key, func(lesson result.Learning, of result.Project) {
			lesson.Project, lesson.ID = of.Key, idIn(of.Key, lesson)
			unstored = append(unstored, lesson)
		})
		state.discard(*l, owner, unstored)
		return err
	})
}

// withLearning hands change a copy of a learning, which is then returned, and its project.
func (s *Learnings) withLearning(ctx context.Context, id, did string,
	change func(*learningState, *result.Learning, result.Project) error) (learned result.Learned, err error) {
	err = s.publisher.write(ctx, func() error {
		ownerOf, err := s.cards.owners(ctx)
		if err != nil {
			return err
		}
		return learningsFile.change(s.dir, func(state *learningState) error {
			at, err := input.ByPrefix("Learning", id, state.Learnings, func(l result.Learning) string { return l.ID })
			if err != nil {
				return err
			}
			learned.Learning = state.Learnings[at]
			err = change(state, &learned.Learning, ownerOf(learned.Learning.Project))
			learned.Message = did + " the " + learned.Learning.Kind + "."
			if state.muted(learned.Learning.Kind) {
				learned.Message += " No more of this kind will be suggested, until you ask for them again."
			}
			return err
		})
	})
	return learned, err
}

// Unmute lets a kind be proposed again.
func (s *Learnings) Unmute(ctx context.Context, kind string) (result.Done, error) {
	kind, err := input.OneOf("kind", kind, result.LearningKinds())
	if err == nil {
		err = s.publisher.write(ctx, func() error {
			return learningsFile.change(s.dir, func(state *learningState) error { delete(state.Discards, kind); return nil })
		})
	}
	return result.Done{Code: reply.KnowledgeSaved, Message: "More " + kind + "s will be proposed."}, err
}

func (s *Learnings) forgetLessons() {
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.lessons)
}
