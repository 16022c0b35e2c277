package chat

import (
	"cmp"
	"strings"
	"testing"
)

func TestOnlyItalicsMakeATag(t *testing.T) {
	t.Parallel()
	// With no tags, the text has to stay whole.
	for _, c := range []struct{ text, tags, rest string }{
		{text: "**tag:** v2 is what we deploy"},
		{text: "**Tag: latest** and **tag: stable**"},
		{text: "***tag: latest***"},
		{text: "***tag:*** v2"},
		{text: "*tag:* v2 and *more*"},
		{text: `\*tag: escaped\*`},
		{text: "Write `*tag: name*`\n```\n*tag: name*\n```\n"},
		{"**tag:** v2 *tag: release*", "release", "**tag:** v2 "},
		{"a *tag: one**tag: two*", "one two", "a "},
		{"**Done *tag: late***", "late", "**Done **"},
		{"**Done***tag: next*", "next", "**Done**"},
		{"* item *TAG: Big*\r\nmore", "big", "* item \r\nmore"},
		{"```\n*tag: a*\n```\n*tag: a*\n", "a", "```\n*tag: a*\n```\n\n"},
	} {
		var names []string
		for _, tag := range (Turn{Prompt: c.text}).WrittenTags() {
			names = append(names, tag.Name)
		}
		if rest := WithoutTags(c.text); strings.Join(names, " ") != c.tags || rest != cmp.Or(c.rest, c.text) {
			t.Errorf("%q has the tags %q and leaves %q", c.text, names, rest)
		}
	}
}
