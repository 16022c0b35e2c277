package chat

import (
	"slices"
	"strings"
)

// Redaction recognises a secret without holding it, on any machine.
type Redaction struct {
	Salt string `json:"salt"`
	// Labelled means that the value is an ordinary word or number, which counts only where it stands as a secret.
	Labelled bool `json:"labelled,omitzero"`
	// Pieces has the whole value first, then the parts of it that count by themselves.
	Pieces []Piece `json:"pieces"`
}

// Piece is a text that is known by its size and its salted hash.
type Piece struct {
	Size int    `json:"size"`
	Hash string `json:"hash"`
	// Probe is a few bits of a hash of the four bytes from At on. They tell where Hash is worth working out.
	Probe string `json:"probe"`
	At    int    `json:"at"`
	// Start means that the piece is the start of the value, and counts where the rest was cut off.
	Start bool `json:"start,omitzero"`
}

// FormerIDs maps the ids and versions that a session's turns would get from their changed texts to those that they had.
func FormerIDs(before, after []Turn) map[string]string {
	former := map[string]string{}
	was, now := FingerprintIDs(before), FingerprintIDs(after)
	for i := range before {
		if now[i] != was[i] {
			former[now[i]] = was[i]
		}
		if after[i].Version() != before[i].Version() {
			former[after[i].Version()] = before[i].Version()
		}
	}
	return former
}

// KeepIDs gives the turns the ids that they had before any redaction. Marks are the TurnIDsMarks of all sessions, in order.
func (s *Session) KeepIDs(marks []Mark) {
	for _, mark := range slices.Backward(marks) {
		if mark.Session != s.ID && !slices.Contains(s.Aliases, mark.Session) {
			continue
		}
		s.Turns, s.Superseded = slices.Clone(s.Turns), slices.Clone(s.Superseded)
		used := map[string]bool{}
		for _, turn := range s.AllTurns() {
			used[turn.ID] = true
		}
		restore := func(id string) string {
			parts := strings.Split(id, VersionID("", ""))
			for i, part := range parts {
				if former, changed := mark.FormerIDs[part]; changed {
					parts[i] = former
				}
			}
			if former := strings.Join(parts, VersionID("", "")); !used[former] {
				return former
			}
			return id
		}
		for _, turns := range [][]Turn{s.Turns, s.Superseded} {
			for i := range turns {
				turn := &turns[i]
				turn.ID, turn.Follows, turn.Aliases = restore(turn.ID), restore(turn.Follows), slices.Clone(turn.Aliases)
				for j, alias := range turn.Aliases {
					turn.Aliases[j] = restore(alias)
				}
			}
		}
	}
}
