package secrets

import (
	_ "embed"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
)

// gitleaksConfig is a copy of the module's, whose package brings a dozen others that every command would have to initialise.
//
//go:embed gitleaks/gitleaks.toml
var gitleaksConfig string

// gitleaksRule is a rule of gitleaks' configuration. Its own loader compiles
// every pattern at once, and its detector brings git, archives and templates.
type gitleaksRule struct {
	ID, Regex, Path string
	Entropy         float64
	SecretGroup     int
	Keywords        []string
	Allowlists      []struct {
		RegexTarget        string
		Regexes, Stopwords []string
	}
}

const (
	// anyLabel starts the patterns that go by a label. Matching it is most of their cost.
	anyLabel = `[\w.-]{0,50}?`
	// codeEnd is what ends a secret in source code, and proseEnd in a chat too.
	codeEnd  = `(?:[\x60'"\s;]|\\[nr]|$)`
	proseEnd = `(?:[^\w/+-]|$)`
	// genericID is the rule for any random value with a label such as key.
	genericID = "generic-api-key"
)

// replacedRules are covered by ownRules, which mask no more than the secret.
var replacedRules = []string{"curl-auth-header", "curl-auth-user", "jwt", "private-key"}

// namedRules have their vendor's name as a keyword, which stands before the token.
var namedRules = []string{"airtable-personnal-access-token", "facebook-access-token"}

// wholeMatchRules have groups that are only a piece of the secret.
var wholeMatchRules = []string{"microsoft-teams-webhook", "jwt-base64"}

func gitleaksRules() (converted []rule) {
	var file struct{ Rules []gitleaksRule }
	if err := toml.Unmarshal([]byte(gitleaksConfig), &file); err != nil {
		panic(fmt.Errorf("the rules built into gitleaks: %w", err))
	}
	for _, r := range file.Rules {
		// A rule with a path is meant for one kind of file, and a chat has no file name.
		if r.Path == "" && !slices.Contains(replacedRules, r.ID) {
			converted = append(converted, r.rule())
		}
	}
	return converted
}

func (r gitleaksRule) rule() rule {
	pattern := strings.ReplaceAll(r.Regex, anyLabel, "")
	labelled := pattern != r.Regex
	if r.ID != genericID {
		pattern = strings.ReplaceAll(pattern, codeEnd, proseEnd)
	}
	reach := wordReach
	if labelled || slices.Contains(namedRules, r.ID) {
		reach = 3 * minRun
	}
	group := r.SecretGroup
	if slices.Contains(wholeMatchRules, r.ID) {
		pattern, group = "("+pattern+")", 1
	}
	allowed := r.allowed()
	find := matching(pattern, group, func(text string, match, secret span) bool {
		// A token with its vendor's prefix is masked however regular it looks.
		if labelled && (entropy(secret.of(text)) <= r.Entropy || isReference(secret.of(text))) {
			return false
		}
		match.start = nameStart(text, match.start)
		return !allowed(match.of(text), secret.of(text))
	})
	converted := rule{keywords: r.Keywords, reach: reach, likely: hasRun(r.ID == genericID), find: find, shaped: reach == wordReach}
	if r.ID != genericID {
		converted.kind = r.ID
	}
	return converted
}

// allowed returns the test for the rule's known false alarms.
func (r gitleaksRule) allowed() func(match, secret string) bool {
	var ofMatch, ofSecret []func() *regexp.Regexp
	var stopwords []string
	for _, list := range r.Allowlists {
		stopwords = append(stopwords, list.Stopwords...)
		for _, pattern := range list.Regexes {
			if list.RegexTarget == "" {
				ofSecret = append(ofSecret, lazy(pattern))
			} else {
				ofMatch = append(ofMatch, lazy(pattern))
			}
		}
	}
	anyMatches := func(patterns []func() *regexp.Regexp, text string) bool {
		return slices.ContainsFunc(patterns, func(pattern func() *regexp.Regexp) bool { return pattern().MatchString(text) })
	}
	return func(match, secret string) bool {
		lower := strings.ToLower(secret)
		return anyMatches(ofSecret, secret) || anyMatches(ofMatch, match) ||
			slices.ContainsFunc(stopwords, func(word string) bool { return strings.Contains(lower, word) })
	}
}

// entropy is Shannon's, in bits for each byte.
func entropy(text string) (bits float64) {
	var counts [256]int
	for i := range len(text) {
		counts[text[i]]++
	}
	for _, count := range counts {
		if count > 0 {
			share := float64(count) / float64(len(text))
			bits -= share * math.Log2(share)
		}
	}
	return bits
}
