package secrets

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"sync"

	ahocorasick "github.com/BobuSumisu/aho-corasick"
)

// rule finds one kind of secret. It is tried only near its keywords.
type rule struct {
	// keywords are in lower case.
	keywords []string
	// reach is how far past a keyword a match can go before its last word, in bytes.
	reach int
	// likely, if set, is a quick test of the text around a keyword. It spares the pattern ordinary code.
	likely func(around string) bool
	// find returns the secrets within a part of text.
	find func(text string, within span) []span
	// kind names them, unless their labels do. Shaped means that they need no label.
	kind   string
	shaped bool
	// place is its own in the set, in which CCE's rules come first.
	place int
}

const (
	// lead is how far before its keyword a match can start, in bytes.
	lead = 64
	// Reaches, for a secret that holds its keyword, follows it, or has lines.
	wordReach  = 0
	labelReach = 160
	blockReach = 16 << 10
)

// ruleSet runs rules, with one pass over a text to find all their keywords.
type ruleSet struct {
	rules    []rule
	keywords *ahocorasick.Trie
	// owners holds the places in rules of those that have each keyword.
	owners [][]int
}

var rules = sync.OnceValue(loadRules)

func loadRules() *ruleSet {
	set := &ruleSet{rules: slices.Concat(ownRules(), gitleaksRules())}
	owners := map[string][]int{}
	for i, r := range set.rules {
		set.rules[i].place = i
		for _, keyword := range r.keywords {
			owners[keyword] = append(owners[keyword], i)
		}
	}
	keywords := slices.Sorted(maps.Keys(owners))
	for _, keyword := range keywords {
		set.owners = append(set.owners, owners[keyword])
	}
	set.keywords = ahocorasick.NewTrieBuilder().AddStrings(keywords).Build()
	return set
}

func (s *ruleSet) each(text string, visit func(*rule, span)) {
	near := map[int][]span{}
	s.keywords.Walk(lowerASCII(text), func(last, size, keyword int64) bool {
		hit := span{int(last + 1 - size), int(last + 1)}
		for _, i := range s.owners[keyword] {
			r := &s.rules[i]
			if r.likely != nil && !r.likely(text[max(hit.start-minRun, 0):min(hit.end+r.reach+2*minRun, len(text))]) {
				continue
			}
			near[i] = widen(near[i], text, span{max(hit.start-lead, 0), min(hit.end+r.reach, len(text))})
		}
		return true
	})
	for i, parts := range near {
		for _, part := range parts {
			for _, secret := range s.rules[i].find(text, part) {
				visit(&s.rules[i], secret)
			}
		}
	}
}

// widen adds next to parts, grown to whole words so that no token is cut.
func widen(parts []span, text string, next span) []span {
	covered := 0
	if len(parts) > 0 {
		covered = parts[len(parts)-1].end
	}
	if next.end <= covered {
		return parts
	}
	for next.start > covered && text[next.start-1] > ' ' {
		next.start--
	}
	for next.end < len(text) && text[next.end] > ' ' {
		next.end++
	}
	return extend(parts, next)
}

// minRun is less than the length of any token that gitleaks knows.
const minRun = 14

// hasRun returns a test for minRun bytes on end that a token could hold.
func hasRun(needsDigit bool) func(string) bool {
	return func(text string) bool {
		size, found := 0, false
		for i := range len(text) {
			c := text[i]
			if !isNameByte(c) && strings.IndexByte("+/=~:", c) < 0 {
				size, found = 0, false
				continue
			}
			size++
			found = found || !needsDigit || '0' <= c && c <= '9'
			if found && size >= minRun {
				return true
			}
		}
		return false
	}
}

// lowerASCII keeps every offset, which strings.ToLower does not.
func lowerASCII(text string) []byte {
	lower := []byte(text)
	for i, c := range lower {
		if 'A' <= c && c <= 'Z' {
			lower[i] = c + 'a' - 'A'
		}
	}
	return lower
}

// lazy compiles a pattern on first use.
func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

// matching makes a rule's find of a pattern. The secret is the first group from
// firstGroup on that matched something, or else the whole match. Accept may refuse it.
func matching(pattern string, firstGroup int, accept func(text string, match, secret span) bool) func(string, span) []span {
	compiled := lazy(pattern)
	return func(text string, within span) (found []span) {
		for _, groups := range compiled().FindAllStringSubmatchIndex(within.of(text), -1) {
			match := span{within.start + groups[0], within.start + groups[1]}
			secret := match
			for i := 2 * max(firstGroup, 1); i < len(groups); i += 2 {
				if groups[i] < groups[i+1] {
					secret = span{within.start + groups[i], within.start + groups[i+1]}
					break
				}
			}
			if accept(text, match, secret) {
				found = append(found, secret)
			}
		}
		return found
	}
}

// ownRules finds what gitleaks does not: tokens of other lengths or cut short,
// and passwords, which have no shape and are told by what stands around them.
func ownRules() []rule {
	shape := func(kind, keywords string, reach int, pattern string) rule {
		find := matching(pattern, 0, func(string, span, span) bool { return true })
		return rule{keywords: strings.Fields(keywords), reach: reach, find: find, kind: kind, shaped: true}
	}
	password := func(kind, keywords string, reach int, pattern string) rule {
		find := matching(pattern, 0, func(text string, _, secret span) bool { return !standsIn(secret.of(text)) })
		return rule{keywords: strings.Fields(keywords), reach: reach, find: find, kind: kind}
	}
	const argument = `(?:"([^"\n]+)"|'([^'\n]+)'|([^\s"'\x60\\-][^\s"'\x60\\]*))`
	const keyStart, keyEnd = `-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----`, `-----END [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----`
	return []rule{
		shape("private-key", "-----begin", blockReach, keyStart+`(?s:.*?)`+keyEnd),
		shape("private-key", "-----begin", blockReach, keyStart+`(?:\s+[A-Z][\w-]+: .*)*(?:\s+[\w+/=]{16,})+`),
		shape("github-token", "ghp_ gho_ ghu_ ghs_ ghr_ github_pat_", wordReach, `gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}`),
		shape("gitlab-token", "glpat-", wordReach, `glpat-[\w-]{20,}`),
		shape("anthropic-key", "sk-ant-", wordReach, `(?:\b|_)(sk-ant-[\w-]{20,})`),
		shape("openai-key", "sk-proj-", wordReach, `(?:\b|_)(sk-proj-[\w-]{20,})`),
		shape("", "sk-", wordReach, `(?:\b|_)(sk-[\w-]*[A-Za-z0-9]{20}[\w-]*)`),
		shape("stripe-key", "k_live_ k_test_ whsec_", wordReach, `(?:\b|_)((?:[sr]k_live|[sr]k_test|whsec)_[A-Za-z0-9]{16,})`),
		shape("slack-token", "xox", wordReach, `xox[abeprs]-[A-Za-z0-9-]{10,}`),
		shape("aws-access-key", "akia asia", wordReach, `(?:\b|_)((?:AKIA|ASIA)[A-Z0-9]{16})\b`),
		shape("google-key", "aiza gocspx- ya29.", wordReach, `(?:\b|_)(AIza[\w-]{35,}|GOCSPX-[\w-]{20,}|ya29\.[\w.-]{20,}[\w-])`),
		shape("npm-token", "npm_", wordReach, `\bnpm_[A-Za-z0-9]{30,}`),
		shape("huggingface-token", "hf_", wordReach, `\bhf_[A-Za-z0-9]{30,}`),
		shape("", "gsk_ xai-", wordReach, `\b(?:gsk_|xai-)[A-Za-z0-9]{30,}`),
		shape("docker-token", "dckr_pat_", wordReach, `\bdckr_pat_[\w-]{20,}`),
		shape("jwt", "eyj", wordReach, `(?:\b|_)(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,})`),
		shape("discord-webhook", "/api/webhooks/", wordReach, `discord(?:app)?\.com/api/webhooks/\d+/([\w-]{20,})`),
		shape("", "…", wordReach,
			`\b((?:gh[pousr]_|github_pat_|glpat-|sk-|[sr]k_(?:live|test)_|xox[abeprs]-|AKIA|ASIA|AIza|npm_|hf_|eyJ)[\w.-]{4,}…)`),

		password("bearer-token", "bearer", labelReach, `\b(?i:bearer) +([\w.~+/=-]{20,})`),
		password("authorization", "authorization", labelReach,
			`(?i:authorization)["']?\]?\s*[:=,]\s*["'\x60]?(?i:basic|bearer|token|bot|apikey|negotiate|ntlm) +([\w.~+/=:-]{8,})`),
		password("cookie", "cookie:", labelReach, `\b(?i:cookie): *[\w.-]+=([^\s"'\\;]{8,}(?:; *[\w.-]+=[^\s"'\\;]+)*)`),
		password("url-password", "://", wordReach, `://[^\s/:"'<>]*:([^\s/"]{3,})@|://[^\s/:@"]*:(\d*[^\s/@"\d…][^\s/@"…]*)…`),
		password("url-password", "://", wordReach,
			`\b(?:postgres(?:ql)?|mysql|mariadb|mongodb(?:\+srv)?|rediss?|amqps?|mssql)://[^\s/:"'@]*:(\d*[^\s/"\d@][^\s"@]*)@[\w.-]+`),
		password("url-token", "://", wordReach, `://([A-Za-z0-9_-]{20,})(?::|:x-oauth-basic)?@`),
		password("url-password", "@tcp(", wordReach, `\w:([^\s:"]{3,})@tcp\(`),
		password("url-signature", "sig= signature=", wordReach, `[?&](?:sig|(?:X-Amz-|X-Goog-)?Signature)=([\w%+/=-]{16,})`),
		password("password", "mysql mariadb", labelReach, `\b(?:mysql|mariadb)\w* (?:[^\n|;&]* )?-p`+argument),
		password("password", "sshpass docker podman sqlcmd redis-cli", labelReach,
			`\b(?:sshpass -p ?|(?:docker|podman) login (?:[^\n|;&]* )?-p |`+
				`sqlcmd (?:[^\n|;&]* )?-P ?|redis-cli (?:[^\n|;&]* )?-a )`+argument),
		password("password", "curl", 4*labelReach,
			`\bcurl (?:(?:[^\n|]|\\\n)* )?(?:-u ?|--user[ =])["']?[^\s:"']*:([^\s"'\x60]{3,})`),
		password("password", "identified", labelReach, `(?i:\bidentified(?: with \w+)? by) +'([^'\n]+)'`),
		password("password", "machine", labelReach, `\bmachine \S+\s+login \S+\s+password (\S+)`),
		password("password", "securestring", labelReach, `ConvertTo-SecureString (?:-String )?`+argument),
		{keywords: labelKeywords, reach: wordReach, find: findLabelled},
		translatedRule(),
	}
}
