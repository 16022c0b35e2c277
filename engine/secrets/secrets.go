// Package secrets masks credentials in text that is about to leave CCE.
package secrets

import (
	"regexp"
	"strings"
	"sync"
)

// Placeholder stands where a secret was.
const Placeholder = "[MASKED]"

// tokens matches credentials that can be told by their shape alone.
var tokens = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(strings.Join([]string{
		`-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----(?s:.*?)-----END [A-Z ]*PRIVATE KEY(?: BLOCK)?-----`,
		`-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----(?:\s+[\w+/=]{16,})+`, // cut short, as in a snippet
		`\bgh[pousr]_[A-Za-z0-9]{20,}`,
		`\bgithub_pat_\w{20,}`,
		`\bglpat-[\w-]{20,}`,
		`\bsk-[\w-]*[A-Za-z0-9]{20}[\w-]*`,
		`\bsk-(?:ant|proj)-[\w-]{20,}`,
		`\b[sr]k_(?:live|test)_[A-Za-z0-9]{16,}`,
		`\bxox[abeprs]-[A-Za-z0-9-]{10,}`,
		`\b(?:AKIA|ASIA)[A-Z0-9]{16}\b`,
		`\bAIza[\w-]{35}`,
		`\b(?:npm|hf)_[A-Za-z0-9]{30,}`,
		// An excerpt may end inside one.
		`\b(?:gh[pousr]_|github_pat_|glpat-|sk-|[sr]k_(?:live|test)_|xox[abeprs]-|AKIA|ASIA|AIza|npm_|hf_|eyJ)[\w.-]{4,}…`,
		`\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,}`,
	}, "|"))
})

// labelled matches credentials that are told by what stands before them.
var labelled = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(\b[Bb]earer )[\w.~+/=-]{20,}|(://[^\s/:@"]*:)(?:[^\s/@"]{3,}(@)|\d*[^\s/@"\d…][^\s/@"…]*(…))`)
})

// hints are literals of which every match of the patterns holds one.
var hints = []string{
	"PRIVATE KEY", "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "sk-", "k_live_", "k_test_",
	"xox", "AKIA", "ASIA", "AIza", "npm_", "hf_", "eyJ",
}

// Mask replaces each token-shaped secret in text with Placeholder.
func Mask(text string) string {
	for _, hint := range hints {
		if strings.Contains(text, hint) {
			text = tokens().ReplaceAllLiteralString(text, Placeholder)
			break
		}
	}
	if strings.Contains(text, "earer ") || (strings.Contains(text, "://") && strings.ContainsAny(text, "@…")) {
		text = labelled().ReplaceAllString(text, "${1}${2}"+Placeholder+"${3}${4}")
	}
	return text
}

// Restore returns edited, which began as the masked form of original, with the lines that
// it left alone as they were. Whole is false if a secret of the original may be lost by that.
func Restore(edited, original string) (restored string, whole bool) {
	if !strings.Contains(edited, Placeholder) || Mask(original) == original {
		return edited, true
	}
	plain := map[string][]string{}
	for line := range strings.SplitSeq(original, "\n") {
		plain[Mask(line)] = append(plain[Mask(line)], line)
	}
	lines := strings.Split(edited, "\n")
	whole = true
	for i, line := range lines {
		if was := plain[line]; len(was) > 0 {
			lines[i], plain[line] = was[0], was[1:]
		} else if strings.Contains(line, Placeholder) {
			whole = false
		}
	}
	return strings.Join(lines, "\n"), whole
}
