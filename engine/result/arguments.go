package result

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Arguments spells a tool call's for a person, with between parting them. The short
// ones come first, so that no flag hides behind a long text.
func Arguments(arguments, between string) string {
	lines := linesOf(jsontext.Value(arguments))
	slices.SortStableFunc(lines, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
	return strings.Join(lines, between)
}

func linesOf(object jsontext.Value) (lines []string) {
	var members map[string]jsontext.Value
	if json.Unmarshal(object, &members) != nil {
		return []string{string(object)}
	}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		var text string
		switch value := members[name]; {
		case value.Kind() == '{':
			lines = append(lines, linesOf(value)...)
		case json.Unmarshal(value, &text) == nil:
			lines = append(lines, name+": "+text)
		default:
			lines = append(lines, name+": "+string(value))
		}
	}
	return lines
}
