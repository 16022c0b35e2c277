package secrets

import (
	"cmp"
	"slices"
	"strings"
)

// Found is a secret in a text.
type Found struct {
	Start, End int
	// Kind is what it is, such as github-token or password.
	Kind string
	// Shaped means that the value tells this by itself, as a token with its vendor's prefix does.
	Shaped bool
	// rule is the place of the one that found it.
	rule int
}

// Find returns the secrets in text, in order and apart. Where rules disagree on one's extent, its shape decides, and else the longest.
func Find(text string) (apart []Found) {
	var all []Found
	each(text, func(r *rule, secret span) {
		all = append(all, Found{secret.start, secret.end, r.kind, r.shaped, r.place})
	})
	slices.SortFunc(all, func(a, b Found) int { return cmp.Or(cmp.Compare(a.Start, b.Start), compareFound(a, b)) })
	for _, next := range all {
		switch last := len(apart) - 1; {
		case last < 0 || next.Start >= apart[last].End:
			apart = append(apart, next)
		case compareFound(next, apart[last]) < 0:
			apart[last] = next
		}
	}
	for i, found := range apart {
		switch {
		case found.Kind != "":
		case found.Shaped:
			apart[i].Kind = "api-key"
		default:
			apart[i].Kind = kindOfLabel(text[max(0, found.Start-lead):found.Start])
		}
	}
	return apart
}

// compareFound puts the better account of a secret first.
func compareFound(a, b Found) int {
	flag := func(set bool) int {
		if set {
			return 0
		}
		return 1
	}
	return cmp.Or(flag(a.Shaped)-flag(b.Shaped), (b.End-b.Start)-(a.End-a.Start), flag(a.Kind != "")-flag(b.Kind != ""), a.rule-b.rule)
}

var labelBefore = lazy(`(?:^|\\[nrt]|[^\w.-])(?:[\w-]*\.|--?)*([A-Za-z_][A-Za-z_-]{1,59}\d{0,2})` +
	`(?:[\\"'\]\x60*]* *(?::=|=>|[:=>|,])| +is\b:?| )[ \t\\"'\x60*]*$`)

// Label returns the name that says of the value at an offset that it is secret, such as DB_PASSWORD, or "".
func Label(text string, start int) string {
	match := labelBefore().FindStringSubmatch(text[max(0, start-maxName):start])
	if match == nil || !mayBeLabel(match[1]) {
		return ""
	}
	return match[1]
}

// kindOfLabel goes by the last keyword before a value. Those of other languages all mean a password.
func kindOfLabel(before string) string {
	before = strings.ToLower(strings.TrimSpace(before))
	before = before[strings.LastIndexByte(before, '\n')+1:]
	kind, last := "password", -1
	for keyword, meant := range map[string]string{
		"pass": "password", "pw": "password", "key": "api-key", "api": "api-key", "access": "token", "token": "token", "auth": "token",
		"secret": "secret", "cred": "secret",
	} {
		if at := strings.LastIndex(before, keyword); at > last {
			kind, last = meant, at
		}
	}
	return kind
}
