package main

import (
	"bytes"
	"encoding/xml"
	"maps"
	"slices"
	"strings"

	"github.com/alecthomas/chroma/v2"
	original "github.com/alecthomas/chroma/v2/lexers"
)

// rulesOf returns a lexer's rules in chroma's XML. Unlike chroma.Marshal, it gives the same bytes each time.
func rulesOf(lexer *chroma.RegexLexer) ([]byte, error) {
	name := lexer.Config().Name
	// Raku's rules are mostly Go functions, so it is coloured as the language that it came from.
	if name == "Raku" {
		lexer = original.Get("Perl").(*chroma.RegexLexer)
	}
	rules, err := lexer.Rules()
	if err != nil {
		return nil, err
	}
	rules = asData(name, rules.Clone())
	type state struct {
		Name  string        `xml:"name,attr"`
		Rules []chroma.Rule `xml:"rule"`
	}
	var file struct {
		XMLName xml.Name `xml:"lexer"`
		States  []state  `xml:"rules>state"`
	}
	for _, name := range slices.Sorted(maps.Keys(rules)) {
		file.States = append(file.States, state{name, rules[name]})
	}
	text, err := xml.Marshal(file)
	return bytes.ReplaceAll(text, []byte("</rule>"), []byte("</rule>\n")), err
}

// asData puts rules in place of what a few lexers do in Go. Any other such code fails the build.
func asData(name string, rules chroma.Rules) chroma.Rules {
	rule := func(state, start string) *chroma.Rule {
		return &rules[state][slices.IndexFunc(rules[state], func(r chroma.Rule) bool { return strings.HasPrefix(r.Pattern, start) })]
	}
	switch name {
	case "Go":
		rule("root", "(`)").Type = chroma.LiteralString
	case "Caddyfile", "Caddyfile Directives":
		// The XML cannot hold the nil that passes over a group.
		for _, state := range rules {
			for i := range state {
				if strings.HasPrefix(state[i].Pattern, "(<<(") {
					state[i].Type = chroma.ByGroups(chroma.StringHeredoc, chroma.Ignore,
						chroma.String, chroma.String, chroma.String, chroma.StringHeredoc)
				}
			}
		}
	case "Haxe":
		rule("spaces", "(#)(if|").Mutator = nil
	case "reStructuredText":
		rule("root", `^( *\.\.)(\s*)((?:source)?code`).Type = chroma.LiteralString
	case "markdown":
		frontMatter := chroma.Rule{Pattern: `\A---\n[\w\W]*?^---\n`, Type: chroma.Using("YAML")}
		rules["root"] = slices.Insert(rules["root"], 0, frontMatter)
	case "HTTP":
		rule("headers", `([^\s:]+)`).Type = chroma.ByGroups(chroma.Name, chroma.Text, chroma.Operator, chroma.Text, chroma.Literal, chroma.Text)
		rule("headers", `([\t ]+)`).Type = chroma.ByGroups(chroma.Text, chroma.Literal, chroma.Text)
		rules["content"] = []chroma.Rule{
			{Pattern: `\s*[\[{].*`, Type: chroma.Using("JSON")},
			{Pattern: `\s*<.*`, Type: chroma.Using("XML")},
			{Pattern: `.+`, Type: chroma.Text},
		}
	}
	return rules
}
