package credentials

import (
	"cmp"
	"context"
	"slices"

	"cce/engine/chat"
	"cce/engine/export"
	"cce/engine/redact"
	"cce/engine/result"
)

// finding is a result.Finding with what recognises its value.
type finding struct {
	result.Finding
	digest    string
	redaction chat.Redaction
}

// findAll returns the findings in the order of the list, dismissed ones too.
func (s *Service) findAll(ctx context.Context) ([]finding, error) {
	overview, scans, err := s.scan(ctx)
	if err != nil {
		return nil, err
	}
	dismissals, err := s.Catalog.Marks.OfKind(ctx, chat.DismissMark)
	if err != nil {
		return nil, err
	}
	// The user's own titles and notes are few, and change without their sessions, so they are looked through each time.
	noted, values := map[string]*sessionScan{}, map[string]value{}
	for _, session := range overview.Sessions {
		noted[session.ID] = &sessionScan{}
		for text := range markedTexts(session) {
			noted[session.ID].detect(text)
		}
		scans.Sessions[session.ID].addValuesTo(values)
		noted[session.ID].addValuesTo(values)
	}
	repeats, places := newRepeats(values), map[string][]result.SecretPlace{}
	for _, session := range overview.Sessions {
		for text := range markedTexts(session) {
			repeats.find(noted[session.ID], text)
		}
		addPlaces(places, session, scans.Sessions[session.ID], noted[session.ID])
	}
	var found []finding
	hide := hiding(values)
	for digest, v := range values {
		if len(places[digest]) > 0 {
			found = append(found, s.findingOf(digest, v, places[digest], hide))
			found[len(found)-1].Dismissal = dismissalOf(digest, dismissals)
		}
	}
	slices.SortFunc(found, func(a, b finding) int {
		return cmp.Or(cmp.Compare(doubtRank(a.Doubt), doubtRank(b.Doubt)),
			cmp.Compare(b.Places[0].Time, a.Places[0].Time), cmp.Compare(a.ID, b.ID))
	})
	return found, nil
}

func addPlaces(places map[string][]result.SecretPlace, session *chat.SessionSummary, scans ...*sessionScan) {
	var findTurn func(id, version string) *chat.TurnSummary
	added := map[[2]string]bool{}
	for _, scan := range scans {
		for digest, seen := range scan.Seen {
			if findTurn == nil {
				findTurn = session.TurnFinder()
			}
			for turnID, in := range seen {
				if key := [2]string{digest, turnID}; !added[key] {
					ref := result.RefOf(session, findTurn(turnID, ""))
					added[key], places[digest] = true, append(places[digest], result.SecretPlace{
						SessionID: ref.SessionID, TurnID: ref.TurnID, Number: ref.Number, Time: ref.Time, Title: ref.Title,
						Project: ref.Workspace.Name, Superseded: ref.Superseded, In: in,
					})
				}
			}
		}
	}
}

func (s *Service) findingOf(digest string, v value, places []result.SecretPlace, hide func(string) string) finding {
	slices.SortFunc(places, func(a, b result.SecretPlace) int {
		return cmp.Or(cmp.Compare(b.Time, a.Time), cmp.Compare(a.SessionID, b.SessionID),
			cmp.Compare(b.Number, a.Number), cmp.Compare(a.TurnID, b.TurnID))
	})
	for i := range places {
		places[i].Title = hide(places[i].Title)
	}
	if hide(v.Label) != v.Label {
		v.Label = ""
	}
	return finding{digest: digest, redaction: v.Redaction, Finding: result.Finding{
		ID: s.idOf(digest), Kind: v.Kind, Label: v.Label, Hint: v.Hint, Length: v.Length, Doubt: v.Doubt, Ordinary: v.Redaction.Labelled,
		Places: places,
	}}
}

// hiding returns a function that takes the values out of a title, also where it has one without its label.
func hiding(values map[string]value) func(string) string {
	var redactions []chat.Redaction
	for _, v := range values {
		v.Redaction.Labelled = v.Redaction.Labelled && v.Doubt != ""
		redactions = append(redactions, v.Redaction)
	}
	redactor, hidden := redact.Of(redactions...), map[string]string{}
	return func(title string) string {
		if _, known := hidden[title]; !known {
			hidden[title] = redactor.Mask(export.MaskedTitle(title))
		}
		return hidden[title]
	}
}

// dismissalOf returns the reason that the latest of marks gives for a value.
func dismissalOf(digest string, marks []chat.Mark) string {
	for _, mark := range slices.Backward(marks) {
		if mark.Redaction != nil && redact.Is(*mark.Redaction, digest) {
			return mark.Name
		}
	}
	return ""
}
