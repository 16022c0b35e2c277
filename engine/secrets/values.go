package secrets

import "strings"

// value is what follows a label. It may be a secret, or code that stands for one.
type value struct {
	span
	quoted bool
	// literal means that it stands where code cannot, as in a header or the environment.
	literal bool
	// prose means that it may just be the next word of a sentence.
	prose bool
	// afterColon means that it is YAML's, unless a bracket shows it to be an object's.
	afterColon bool
}

// maxValue bounds the search for a value's end, in bytes.
const maxValue = 8 << 10

func readValue(text string, start int) value {
	rest := text[start:min(start+maxValue, len(text))]
	if opening := openingQuote().FindString(rest[:min(len(rest), len(`b\"`))]); opening != "" {
		quote := strings.TrimLeft(opening, "brf@")
		return value{span: span{start + len(opening), start + len(opening) + quotedSize(rest[len(opening):], quote)}, quoted: true}
	}
	size := 0
	for size < len(rest) && !endsBareValue(rest[size:]) {
		size++
	}
	bare := rest[:size]
	if end := strings.IndexAny(bare, "，。；、）"); end >= 0 {
		bare = bare[:end]
	}
	if next := nextParameter().FindStringIndex(bare); next != nil {
		bare = bare[:next[0]]
	}
	return value{span: span{start, start + len(strings.TrimRight(bare, ",;.:)}]"))}}
}

var (
	openingQuote  = lazy(`^[brf@]?\\?["'\x60]`)
	nextParameter = lazy(`[&;,][A-Za-z_][\w.-]*=[^=]`)
)

// quotedSize returns the length of a string's content: up to its quote, or else its line's end.
func quotedSize(text, quote string) int {
	for at := 0; at < len(text); at++ {
		switch {
		case text[at] == '\n' || strings.HasPrefix(text[at:], quote):
			return at
		case text[at] == '\\':
			at++
		}
	}
	return len(text)
}

func endsBareValue(rest string) bool {
	if rest[0] == '\\' {
		return len(rest) == 1 || strings.IndexByte(`nrt"'\ `+"\r\n", rest[1]) >= 0
	}
	return rest[0] <= ' ' || strings.IndexByte("\"'`", rest[0]) >= 0 || strings.HasPrefix(rest, "</")
}

func (v *value) stopAt(text, ends string) {
	if size := strings.IndexAny(v.of(text), ends); size >= 0 && !v.quoted {
		v.end = v.start + size
	}
}

var lineEnd = lazy(`^[ \t]*(?:$|[\r\n]|#|\\[nr])`)

func (v *value) endsLine(text string) bool {
	return lineEnd().MatchString(text[v.end:min(v.end+maxLink, len(text))])
}

// endsPhrase reports whether the line or the string that holds the value ends with it.
func (v *value) endsPhrase(text string) bool {
	return v.endsLine(text) || strings.IndexByte("\"'`\\", text[v.end]) >= 0
}

// Lengths of the shortest values that are masked, in bytes.
const (
	minPassword = 4
	minToken    = 8
	// minWord is for a value that could be a variable's name.
	minWord = 6
	// minRandom is for one that has no digit and a weak label.
	minRandom = 20
)

var (
	// standIn matches what is written in place of a secret, or is no value at all.
	standIn = lazy(`^(?:\$[A-Z_][A-Z0-9_]*$|\$[a-z_][A-Za-z_.]*$|\$[{(]|\$env:|\$\d$|\{|<[\w -]*>?$|%\w+%$|%[(\w]\w*\)?s?$|%[sv]\W|` +
		`#\{|\[(?:MASKED|REDACTED)|[*•.…xX_-]+$|(?i:your[_ -]|` +
		`(?:true|false|null|nil|none|undefined|yes|no|on|off|required|optional|` +
		`string|text|bool|boolean|number|redacted|hidden|include|omit|same-origin)$))`)
	// path matches where a secret is kept.
	path = lazy(`^(?:(?:~|\.\.?)/|/(?:[a-z][a-z._-]*|Users|Volumes)(?:/|$)|[A-Za-z]:\\|(?:https?|file|op)://)`)
	// expression matches code: a call, an index, a member, a type or an operator.
	expression = lazy(`^(?:[=:>(\[|?]|[!&*@]*\$?[A-Za-z_][\w$]*(?:(?:\??\.|::|->)[A-Za-z_]\w*)*!?(?:[(\[{]|<[A-Za-z&])|` +
		`[!&*@]+[A-Za-z_.]+$|\$\w+->|(?:u?int|float|[uif])\d+$)`)
	member     = lazy(`^[A-Za-z_$][A-Za-z_$]*\d{0,2}(?:(?:\??\.|::|->)[A-Za-z_]+\d{0,2})+[!?]?$`)
	identifier = lazy(`^_*(?:(?:[A-Z]{0,3}[a-z]+_*)+[A-Z]{0,4}|[A-Z_]+)[!?]?$`)
	// mention matches a text that speaks of a secret, as a form's label does.
	mention        = lazy(`(?i)passw|secret|token|api.?key|credential|_key|[a-z](?-i:Key)|` + anyPasswordWord)
	closingBracket = lazy(`^\s*[})]`)
	typeName       = lazy(`^(?:Secret\w+|Secure\w+|[A-Z]\w*(?:String|Str|Type|Field|Input|Buffer)|` +
		`Buffer|Optional|bytes|object|unknown|varchar)$`)
)

// standsIn reports whether text is written in place of a secret, as ${TOKEN} is.
func standsIn(text string) bool { return standIn().MatchString(text) }

// isReference reports whether text names a field of some object.
func isReference(text string) bool { return member().MatchString(text) }

func (v *value) isSecret(text string, sure strength) bool {
	written := v.of(text)
	if len(written) < minPassword || standsIn(written) || path().MatchString(written) {
		return false
	}
	isCode := expression().MatchString(written) || isReference(written)
	isName := identifier().MatchString(written)
	switch {
	case v.prose:
		return !isCode && len(written) >= minWord && looksRandom(written)
	case sure == weakLabel:
		return !isCode && len(written) >= minToken && looksRandom(written)
	case v.quoted:
		isWording := strings.Contains(written, " ") || written == "Password" ||
			isName && strings.Contains(written, "_") || isReference(written)
		// That is the gap between two strings, as in "password: " + name + "!".
		isGap := written[0] == ' ' || strings.HasPrefix(written, ", ") || written[0] == ')'
		return !isGap && (!isWording || !mention().MatchString(written))
	case v.literal:
		return !isCode || !namesSecret(text, v.span)
	case isCode:
		return v.isDottedWords(text)
	case isName && (!v.endsPhrase(text) || typeName().MatchString(written)):
		return false
	case isName && v.afterColon:
		return !closingBracket().MatchString(text[v.end:min(v.end+maxLink, len(text))])
	case isName:
		return len(written) >= minWord && !refersToSecret(written)
	}
	return strings.ContainsFunc(written, isAlphanumeric)
}

var (
	dottedWords = lazy(`^[A-Za-z]+\d{0,2}(?:\.[A-Za-z]+\d{0,2})+!?$`)
	// codeWord matches the objects that code takes a password from, and the members and types that hold one.
	codeWord = lazy(`(?i)^(?:.|this|self|cls|req|request|res|ctx|cfg|conf|\w*config|\w*settings|env|process|os|sys|` +
		`args|opts|options|params|props|state|` +
		`form|\w*data|body|input|user|account|creds|auth|db|dto|var|local|values|module|\w*types?)\.|` +
		`\.(?:\w*(?:pass|pwd?|hash|value|text|str|string|field|type)|data|current|empty|none|required|key)\d*!?$`)
	// camelCase is how code joins words.
	camelCase = lazy(`[a-z][A-Z]`)
)

// isDottedWords reports whether a value that is shaped like a member of an object is words with dots between.
func (v *value) isDottedWords(text string) bool {
	written := v.of(text)
	return dottedWords().MatchString(written) && !mention().MatchString(written) &&
		!codeWord().MatchString(written) && !camelCase().MatchString(written) &&
		v.endsPhrase(text) && !closingBracket().MatchString(text[v.end:min(v.end+maxLink, len(text))])
}

// namesSecret reports whether code in a literal's place is code after all, as in KEY=os.getenv("KEY").
func namesSecret(text string, code span) bool {
	written := code.of(text)
	return mention().MatchString(written) || strings.ContainsAny(written[len(written)-1:], "([{") ||
		strings.HasPrefix(text[code.end:], ")") || written[0] == '='
}

// refersToSecret reports whether a name is that of a variable that holds a secret.
func refersToSecret(name string) bool {
	oneWord := len(nameWords().FindAllString(name, 2)) == 1
	if oneWord {
		return labelWord().MatchString(name)
	}
	return mention().MatchString(name) || strings.Contains(name, "_")
}

var labelWord = lazy(`^(?i:password|passwd|passphrase|secret|token|(?:api|auth)key|credentials?|hashed|value|` + anyPasswordWord + `)$`)

// looksRandom reports whether text is one word that no one would take for a name.
func looksRandom(text string) bool {
	if strings.Contains(text, " ") || !strings.ContainsFunc(text, isLetter) {
		return false
	}
	return strings.ContainsAny(text, "0123456789") || len(text) >= minRandom && !ordinaryWord().MatchString(text)
}

func isLetter(r rune) bool { return 'a' <= r|0x20 && r|0x20 <= 'z' }

func isAlphanumeric(r rune) bool { return isLetter(r) || '0' <= r && r <= '9' }
