package credentials

import (
	"slices"
	"strings"

	"cce/engine/lazyregexp"
	"cce/engine/redact"
	"cce/engine/secrets"
)

// Masking errs towards hiding, which costs little. A list that cries wolf is not read, so these go last, in this order.
const (
	doubtWord    = "an ordinary word"
	doubtShort   = "too short for a token"
	doubtPublic  = "looks like a public key or a hash"
	doubtExample = "looks like an example"
	doubtCode    = "looks like code"
)

func doubtRank(doubt string) int {
	return slices.Index([]string{"", doubtWord, doubtShort, doubtPublic, doubtExample, doubtCode}, doubt)
}

var (
	// example matches what people write in a secret's place, and no random value has by chance.
	example = lazyregexp.New(`(?i)example|sample|dummy|placeholder|change.?(?:me|this|it)|replace.?(?:me|with)|xxxxx|\*\*\*|\.\.\.|` +
		`123456|abcdef|abc123|00000000|deadbeef|(?:^|[^a-z0-9])(?:your|my|fake|mock|foo|bar|here|todo|invalid|wrong|demo)(?:[^a-z0-9]|$)`)
	// testWord does not count in a token with a shape, as vendors' keys for testing are real.
	testWord = lazyregexp.New(`(?i)(?:^|[^a-z0-9])(?:test|dev|local)(?:ing)?(?:[^a-z0-9]|pass|key|token|secret|\d{0,4}$)`)
	// ownName matches a value that only says what it is.
	ownName = lazyregexp.New(`(?i)^(?:(?:my|the|a|some|new|old|super|top|very|secure|strong|` +
		`db|user|admin|root|api|access|auth|refresh|jwt|bearer)[ _-]?)*` +
		`(?:(?:pass(?:w(?:or)?d)?|secret|token|key|value)[ _-]?)+\d{0,3}!?$|^(?:[a-z]+[_-])+(?:pass|password)$`)
	code = lazyregexp.New(`\$\{|\{\{|\$\(|\(\?:|\]\(|%[dsv]$|\x60|^\+[\w.]+\)?$|^-?0x[\da-f_]{1,16}$|` +
		`^\.[A-Z][a-z]+$|^[A-Za-z_]+=[a-z]{2}|^[\w.$]+[(\[<]|^\$?[A-Za-z_]+(?:(?:\.|->|::)[A-Za-z_]+)+$|` +
		`^[A-Z]+(?:_[A-Z]+)+$|^<.*>$|^\W+$|\s.*[=;{}()<>|]`)
	// numberedWords matches a name such as valid-token-2.
	numberedWords = lazyregexp.New(`^[a-z]{2,}(?:[_./-][a-z]{2,})+[_-]?\d{0,3}$`)
	// madeUp and public match what stands before a value on its line.
	madeUp = lazyregexp.New(`(?i)(?:dummy|fake|mock|example|sample)[a-z_]*[^a-z0-9]*(?:\[\]byte[^a-z]*)?$`)
	public = lazyregexp.New(`(?i)(?:public.?key|pub.?key|publishable.?key|sha-?(?:1|256|512)|md5|digest|checksum|fingerprint|hash|` +
		`(?:key|secret|token).?id)\W*$`)
	// words matches a name or a phrase.
	words = lazyregexp.New(`^_*(?:[A-Z]?[a-z]{2,}|[A-Z]{2,})(?:(?:[ _./:-]+[A-Za-z]|[A-Z])[a-z]+|[ _./:-]+[A-Z]{2,})*[.:!]?$`)
)

// Sizes, in bytes: of the shortest real token and private key, and of the name before a value.
const (
	minToken  = 12
	minKey    = 100
	nameReach = 48
)

// doubtOf says why a value that the detectors found is probably no credential, or returns "".
func doubtOf(plain string, found secrets.Found, text string) string {
	isPassword := strings.Contains(found.Kind, "password")
	before := text[max(0, found.Start-nameReach):found.Start]
	before = before[strings.LastIndexByte(before, '\n')+1:]
	switch {
	case found.Kind == "private-key":
		if len(plain) < minKey || strings.Contains(plain, "...") || madeUp.MatchString(before) {
			return doubtExample
		}
		return ""
	case example.MatchString(plain) || isMonotonous(plain) || madeUp.MatchString(before):
		return doubtExample
	case !isPassword && isIdentifier(plain):
		return doubtCode
	case found.Shaped:
		return ""
	case testWord.MatchString(plain) || ownName.MatchString(plain) || strings.EqualFold(plain, secrets.Label(text, found.Start)):
		return doubtExample
	case code.MatchString(plain):
		return doubtCode
	case public.MatchString(before):
		return doubtPublic
	case isPassword && redact.IsOrdinary(plain), !isPassword && (words.MatchString(plain) || numberedWords.MatchString(plain)):
		return doubtWord
	case !isPassword && len(plain) < minToken:
		return doubtShort
	}
	return ""
}

var (
	identifier     = lazyregexp.New(`^(?:[a-z]+\.)?[a-z]*(?:[A-Z][a-z]+|[A-Z]+|\d+)+$`)
	identifierWord = lazyregexp.New(`(?:^|[A-Z])[a-z]*[aeiouy][a-z]*`)
)

// isIdentifier reports whether a value is mostly words that are joined as in code, such as testRSA2048PrivateKey.
func isIdentifier(plain string) bool {
	found := slices.DeleteFunc(identifierWord.FindAllString(plain, -1), func(word string) bool { return len(word) < 3 })
	return len(found) > 1 && identifier.MatchString(plain) && 3*len(strings.Join(found, "")) >= 2*len(plain)
}

// isMonotonous reports whether one character makes up half of a value.
func isMonotonous(plain string) bool {
	var counts [256]int
	for i := range len(plain) {
		counts[plain[i]]++
	}
	return 2*slices.Max(counts[:]) > len(plain)
}
