package config

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"cce/engine/textfile"
)

// UnknownKeys lists the keys in the settings of home that CCE passes over, as it
// would a misspelt one. Of those within one group, such as model, it gives the first.
func UnknownKeys(home string) (keys []string, err error) {
	text, err := Text(home)
	if err != nil || strings.TrimSpace(string(text)) == "" {
		return nil, err
	}
	var members map[string]jsontext.Value
	if err := textfile.UnmarshalTyped(text, &members); err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(members)) {
		alone, err := json.Marshal(map[string]jsontext.Value{name: members[name]})
		if err == nil {
			err = json.Unmarshal(alone, new(Settings), json.MatchCaseInsensitiveNames(true), json.RejectUnknownMembers(true))
		}
		if unknown, ok := errors.AsType[*json.SemanticError](err); ok && errors.Is(err, json.ErrUnknownName) {
			keys = append(keys, strings.Join(slices.Collect(unknown.JSONPointer.Tokens()), "."))
		} else if err != nil {
			return nil, err
		}
	}
	return keys, nil
}
