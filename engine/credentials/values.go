package credentials

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"strings"
	"unicode/utf8"

	"cce/engine/chat"
	"cce/engine/redact"
	"cce/engine/secrets"
)

// value is what is kept of a secret, which is never the secret itself.
type value struct {
	Kind      string         `json:"kind"`
	Label     string         `json:"label,omitempty"`
	Hint      string         `json:"hint"`
	Length    int            `json:"length"`
	Doubt     string         `json:"doubt,omitempty"`
	Redaction chat.Redaction `json:"redaction"`
}

// with returns the surer of two accounts of one value, with what the other adds.
func (v value) with(other value) value {
	if cmp.Or(cmp.Compare(doubtRank(other.Doubt), doubtRank(v.Doubt)), cmp.Compare(len(v.Kind), len(other.Kind))) < 0 {
		v, other = other, v
	}
	v.Label = cmp.Or(v.Label, other.Label)
	return v
}

// sessionScan is what some texts of a session hold. Its maps go by the digests of values.
type sessionScan struct {
	Version string `json:"version"`
	// Values are those that the texts give away as secrets.
	Values map[string]value `json:"values,omitempty"`
	// Seen has, by turn, where a value first is. It also has those that only other sessions give away.
	Seen map[string]map[string]string `json:"seen,omitempty"`
}

// detect adds the secrets that a text gives away.
func (s *sessionScan) detect(t text) {
	for _, found := range secrets.Find(t.content) {
		plain := strings.TrimRight(redact.Plain(t.content[found.Start:found.End]), "\\ \t\r\n")
		if !isValue(plain) {
			continue
		}
		digest := fmt.Sprintf("%.16x", sha256.Sum256([]byte(plain)))
		v := value{Kind: found.Kind, Label: secrets.Label(t.content, found.Start)}
		v.Hint, v.Length, v.Doubt = hintOf(plain, found), utf8.RuneCountInString(plain), doubtOf(plain, found, t.content)
		if s.Values == nil {
			s.Values = map[string]value{}
		}
		if known, isKnown := s.Values[digest]; isKnown {
			v.Redaction = known.Redaction
			v = known.with(v)
		} else {
			v.Redaction = redact.Describe(plain)
		}
		s.Values[digest] = v
		s.see(digest, t)
	}
}

func (s *sessionScan) see(digest string, t text) {
	if s.Seen == nil {
		s.Seen = map[string]map[string]string{}
	}
	if s.Seen[digest] == nil {
		s.Seen[digest] = map[string]string{}
	}
	s.Seen[digest][t.turn] = cmp.Or(s.Seen[digest][t.turn], t.in)
}

func (s *sessionScan) addValuesTo(values map[string]value) {
	for digest, v := range s.Values {
		if known, isKnown := values[digest]; isKnown {
			v = known.with(v)
		}
		values[digest] = v
	}
}

// isValue is false of what is left where a secret was hidden or cut short.
func isValue(plain string) bool {
	has := func(placeholder string) bool { return strings.Contains(plain, strings.Trim(placeholder, "[]")) }
	hidden := has(redact.Placeholder) || has(secrets.Placeholder)
	// Redacting a part of the placeholder would never end.
	inPlaceholder := strings.Contains(redact.Placeholder, plain) //nolint:gocritic // the order is meant
	return len(plain) >= redact.MinSize && !hidden && !inPlaceholder && !strings.HasSuffix(plain, "…")
}

// The lengths from which a hint has a value's start, and its end too.
const (
	minHinted  = 16
	minBothEnd = 24
	hintRunes  = 4
)

// hintOf shows as much of a value as its vendor's own pages do, and nothing of a password.
func hintOf(plain string, found secrets.Found) string {
	runes := []rune(plain)
	switch {
	case len(runes) < minHinted || strings.Contains(found.Kind, "password") || strings.ContainsAny(plain, " \n"):
		return "••••••••"
	case len(runes) < minBothEnd:
		return string(runes[:hintRunes]) + "…"
	}
	return string(runes[:hintRunes]) + "…" + string(runes[len(runes)-hintRunes:])
}

// repeats finds values where nothing gives them away.
type repeats struct {
	redactor *redact.Redactor
	// digests has those of the values by their salts.
	digests map[string]string
}

// isSought reports whether a value is one that no text has by chance.
func (v value) isSought() bool { return v.Doubt == "" && !v.Redaction.Labelled }

func newRepeats(values map[string]value) repeats {
	r := repeats{digests: map[string]string{}}
	var redactions []chat.Redaction
	for digest, v := range values {
		if v.isSought() {
			r.digests[v.Redaction.Salt], redactions = digest, append(redactions, v.Redaction)
		}
	}
	r.redactor = redact.Of(redactions...)
	return r
}

func (r repeats) find(scan *sessionScan, t text) {
	r.redactor.Each(t.content, func(met chat.Redaction) { scan.see(r.digests[met.Salt], t) })
}
