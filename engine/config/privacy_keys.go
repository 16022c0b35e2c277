package config

import (
	"bytes"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"cce/engine/textfile"
)

// Unknown keys are passed over, as they may be another program's. But one that looks
// like a key that keeps chats out is refused: passing over it would store them.

// groups are the objects that such a key may have been put in by mistake.
var groups = []string{"model", "ask", "knowledge", "journal", "cce", "ck3raven", "privacy", "settings"}

// member is a key of a settings file, with its value.
type member struct {
	// key is dotted, as typed. Group and name are its parts, folded.
	key, group, name string
	nested           bool
	value            jsontext.Value
}

// fold drops what a decoder ignores in a key: letter case, dashes and underscores.
var fold = strings.NewReplacer("-", "", "_", "")

func membersOf(text []byte) (members []member, err error) {
	var top map[string]jsontext.Value
	if err := textfile.UnmarshalTyped(text, &top); err != nil {
		return nil, err
	}
	for _, key := range slices.Sorted(maps.Keys(top)) {
		name := fold.Replace(strings.ToLower(key))
		isGroup := func(name string) bool {
			return slices.ContainsFunc(groups, func(group string) bool { return editDistance(name, group) <= 1 })
		}
		var inner map[string]jsontext.Value
		switch group, rest, dotted := strings.Cut(name, "."); {
		case dotted && isGroup(group):
			members = append(members, member{key: key, group: group, name: rest, value: top[key]})
		case isGroup(name) && json.Unmarshal(top[key], &inner) == nil:
			for _, below := range slices.Sorted(maps.Keys(inner)) {
				members = append(members, member{key + "." + below, name, fold.Replace(strings.ToLower(below)), true, inner[below]})
			}
		default:
			members = append(members, member{key: key, name: name, value: top[key]})
		}
	}
	return members, nil
}

var (
	keySuffix = regexp.MustCompile(` ?(list|mode|only|(folder|workspace|project|path|dir|pattern|name)s?)$`)
	// keepsNothingOut matches the values with which a privacy key has no effect.
	keepsNothingOut = regexp.MustCompile(`(?i)^(\[\s*\]|""|null|"all")$`)
)

// privacyKey returns the key that keeps chats out and that m is, or is likely meant as.
func (m member) privacyKey() string {
	switch name := keySuffix.ReplaceAllString(strings.TrimSpace(m.name), ""); {
	case keepsNothingOut.Match(m.value) || strings.HasPrefix(name, "incl"):
		return ""
	case editDistance(name, "exclude") <= maxEdits || editDistance(name, "exclusions") <= maxEdits || name == "excluding":
		return "exclude"
	case editDistance(name, "capture") <= maxEdits || name == "capturing":
		return "capture"
	}
	return ""
}

// checkPrivacyKeys refuses settings in which exclude or capture is misspelt or misplaced.
func checkPrivacyKeys(text []byte) error {
	members, err := membersOf(text)
	for _, m := range members {
		if meant := m.privacyKey(); meant != "" && (m.name != meant || m.group != "") {
			return fmt.Errorf("%q is not a setting: did you mean %q? No chat is stored until it is corrected or removed", m.key, meant)
		}
	}
	return err
}

// CheckProject refuses a project's config.json that may be meant to keep its chats out and does
// not. Keyed means that the settings exclude something, which could be the key that the file gives.
func CheckProject(text []byte, keyed bool) error {
	if len(bytes.TrimSpace(text)) == 0 {
		return nil
	}
	members, err := membersOf(text)
	lower := bytes.ToLower(text)
	if err != nil && (keyed || bytes.Contains(lower, []byte("exclu")) || bytes.Contains(lower, []byte("capture"))) {
		return err
	}
	for _, m := range members {
		if meant := m.privacyKey(); meant != "" {
			return fmt.Errorf("%q has no effect in a project's config: did you mean %q in CCE's own config.json?", m.key, meant)
		}
		isID := m.nested && m.group == "journal" && m.name == "workspaceid"
		if keyed && !isID && editDistance(m.name, "workspaceid") <= maxEdits {
			return fmt.Errorf(`%q is not a setting: did you mean "workspaceId" inside "journal"?`, m.key)
		}
	}
	return nil
}

// maxEdits is how far a misspelt key can be from the right one.
const maxEdits = 2

// editDistance returns the Levenshtein distance from a typed name to a short one.
func editDistance(typed, right string) int {
	row := make([]int, len(right)+1)
	for j := range row {
		row[j] = j
	}
	for _, letter := range typed {
		diagonal := row[0]
		row[0]++
		for j, wanted := range right {
			if letter != wanted {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(right)]
}
