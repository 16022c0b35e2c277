package secrets

import (
	"slices"
	"strings"
)

// A label is a name that says its value is secret, such as DB_PASSWORD or x-api-key.

// labelKeywords holds a piece of every label.
var labelKeywords = []string{"pass", "pw", "secret", "token", "key", "credential", "auth"}

// strength is how sure a name makes it that its value is secret.
type strength int

const (
	noLabel strength = iota
	// weakLabel also names other things, as token does in a parser. Its value has to look random.
	weakLabel
	// strongLabel names a value that may be any word.
	strongLabel
)

var (
	nameWords = lazy(`[A-Z]?[a-z]+|[A-Z]+`)
	// qualifiers can follow a label and leave it one, as in API_KEY_PROD.
	qualifiers = strings.Fields("prod production dev development staging stage test local live old new " +
		"base value hex b raw plain primary secondary admin root backup v")

	strongName = lazy(`(?:passw(?:or)?d|passphrase|passcode|secret|_pwd?|_pass|^pwd|` +
		`(?:api|access|secret|private|account|master|signing|encryption|license|subscription|` +
		`app|client|auth|service_?role|shared_?access)_?key|` +
		`(?:api|access|auth|refresh|session|bearer|bot|private|secret|security|github|gitlab|gh|npm|slack|vault)_?token)$`)
	weakName = lazy(`(?:token|credentials?|(?:^|_)auth|^authorization|^pass|^pw|key_data)$`)
	// otherName is a name that ends like a label and is none.
	otherName = lazy(`(?:^|_)(?:is|has|use|show|hide|require|requires|allow|no|ask|public|publishable|` +
		`page|next|continuation|cancellation|eos|bos|pad|first|second|last|single|multi|` +
		`render|primary|foreign|partition|sort|cache|storage|idempotency)_(?:pass|password|secret|token|key|auth)$`)
)

func strengthOf(name string) strength {
	words := nameWords().FindAllString(name, -1)
	for len(words) > 1 && slices.Contains(qualifiers, strings.ToLower(words[len(words)-1])) {
		words = words[:len(words)-1]
	}
	plain := strings.ToLower(strings.Join(words, "_"))
	switch {
	case otherName().MatchString(plain):
		return noLabel
	case strongName().MatchString(plain):
		return strongLabel
	case weakName().MatchString(plain), isVariable(name) && strings.HasSuffix(plain, "_key"):
		return weakLabel
	}
	return noLabel
}

// isVariable reports whether name is written as those of the environment are.
func isVariable(name string) bool { return name == strings.ToUpper(name) }

func isNameByte(c byte) bool {
	return c == '_' || c == '-' || c == '.' || '0' <= c && c <= '9' || 'a' <= c|0x20 && c|0x20 <= 'z'
}

// maxName is the length of the longest name that is looked at, in bytes.
const maxName = 100

// nameStart returns where the name starts that goes on at text[at].
func nameStart(text string, at int) int {
	limit := max(at-maxName, 0)
	for at > limit && isNameByte(text[at-1]) {
		at--
	}
	return at
}

// findLabelled returns the values of the labels within a part of text.
func findLabelled(text string, within span) (found []span) {
	strengths := map[string]strength{}
	for at := within.start; at < within.end; at++ {
		name := span{at, at}
		for name.end < len(text) && isNameByte(text[name.end]) {
			name.end++
		}
		at = name.end
		if name.end-name.start > maxName || !mayBeLabel(name.of(text)) {
			continue
		}
		label := labelAt(text, name)
		sure, known := strengths[label]
		if !known {
			sure = strengthOf(label)
			strengths[label] = sure
		}
		if sure == noLabel {
			continue
		}
		if value, ok := valueOf(text, name, sure); ok {
			found = append(found, value)
			at = value.end - 1
		}
	}
	return found
}

// labelAt returns a name with the word before it, if the two are one label in prose.
func labelAt(text string, name span) string {
	for _, word := range []string{"api ", "access ", "secret ", "private ", "license ", "auth "} {
		start := name.start - len(word)
		if start >= 0 && strings.EqualFold(text[start:name.start], word) {
			return text[start:name.end]
		}
	}
	return name.of(text)
}

func mayBeLabel(name string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc(labelKeywords, func(keyword string) bool { return strings.Contains(name, keyword) })
}

// link matches what joins a name to its value. Each group is one way of writing that.
var link = lazy(`^(?:` +
	`((?:["']?\s*,?\s+|",)["']?[vV]alue["']? *[:=] *)` + // name: X, value: Y
	`|((?:\\?["']\]?|\x60|\*\*)?[ \t]*(?::[ \t]*&?(?:str|string|String)[ \t]*=|:=|=>|\?=|[:=：＝])(?:\*\*)?[ \t\x{3000}]*)` + // X = Y
	`|(>)` + // <X>Y</X>
	`|(["'], *)["']` + // set("X", "Y")
	`|( +(?:is|was|to|ist|lautet|est|es|é|è):? +| *[是为為は]：? *)` + // my X is Y
	`|((?:\x60|\*\*)? *\| *(?:\*\*)?)` + // | X | Y |
	`|([ \t]+)` + // --X Y
	`)`)

// The groups of link.
const (
	byField = 1 + iota
	byAssignment
	byElement
	byArgument
	byProse
	byCell
	bySpace
)

// maxLink is more than a link takes, in bytes.
const maxLink = 80

// valueOf returns the value that follows a name, if it is a secret.
func valueOf(text string, name span, sure strength) (span, bool) {
	label := name.of(text)
	before := text[max(name.start-len(" set -gx "), 0):name.start]
	groups := link().FindStringSubmatchIndex(text[name.end:min(name.end+maxLink, len(text))])
	if groups == nil {
		return span{}, false
	}
	way := byField
	for groups[2*way] < 0 {
		way++
	}
	joint := text[name.end : name.end+groups[2*way+1]]
	v := readValue(text, name.end+len(joint))
	switch way {
	case byField:
		v.literal = true
	case byAssignment:
		sure = v.assigned(text, before, label, joint, sure)
	case byElement:
		v.stopAt(text, "<")
		v.literal = true
		if !strings.HasPrefix(text[v.end:], "</") {
			return span{}, false
		}
	case byArgument:
		sure = weakLabel
	case byProse:
		if !v.quoted || strings.Contains(joint, "to") {
			v.prose = true
		}
	case byCell:
		v.stopAt(text, "|*")
		// The next cell may as well be a heading or a type.
		v.prose = true
		if !rowStart().MatchString(text[max(name.start-maxName, 0):name.start]) ||
			!cellEnd().MatchString(text[v.end:min(v.end+maxLink, len(text))]) {
			return span{}, false
		}
	case bySpace:
		inSQL := strings.EqualFold(label, "password") && v.quoted && text[v.start-1] == '\''
		if !strings.HasPrefix(label, "--") && !inSQL && !setter().MatchString(before) {
			return span{}, false
		}
		v.prose = label[0] == '-' && !v.quoted && !v.endsLine(text) && !strings.HasPrefix(text[v.end:], " -")
		v.literal = true
	}
	return v.span, sure != noLabel && v.isSecret(text, sure)
}

// assigned notes how a value stands in an assignment, and returns the label's strength there.
func (v *value) assigned(text, before, label, joint string, sure strength) strength {
	inList := joint == "=" && before != "" && strings.ContainsAny(before[len(before)-1:], ";?&")
	if inList {
		v.stopAt(text, "&;")
	}
	variable := joint == "=" && isVariable(label)
	header := strings.Contains(label, "-") && v.endsPhrase(text)
	v.literal = variable || header || inList || label[0] == '-'
	v.afterColon = strings.TrimSpace(joint) == ":" || strings.Contains(joint, "：")
	testResult := label == "PASS" && v.afterColon
	empty := strings.HasPrefix(joint, "= ") && nextSetting().MatchString(v.of(text))
	switch {
	case testResult || empty:
		return noLabel
	case variable && (label == "PASS" || strings.HasSuffix(label, "TOKEN")):
		return strongLabel
	}
	return sure
}

var (
	rowStart    = lazy(`(?:^|\n|\\n)[ \t>]*\|[^\n]*$`)
	cellEnd     = lazy(`^[\x60*"']* *\|`)
	nextSetting = lazy(`^[A-Za-z_]\w*=[^=]`)
	// setter matches the commands that take a name and then its value.
	setter = lazy(`\b(?:ENV|setenv|setx|set -\w+|define) $`)
)
