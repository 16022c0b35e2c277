package config

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"

	"cce/engine/textfile"
)

// Salvage returns what can be made of settings that Load refuses, for the form that mends
// them. A wrong value costs only itself, and a list keeps its entries whatever their shape.
func Salvage(home string) (Settings, error) {
	settings := Defaults()
	text, err := Text(home)
	if err != nil {
		return settings, err
	}
	// Text that is not JSON has no members, and Save refuses to touch it.
	if document, err := hujson.Parse(append(text, '\n')); err == nil {
		document.Standardize()
		for _, member := range membersIn(document) {
			settings.salvage(member)
		}
	}
	return settings, nil
}

func (s *Settings) salvage(member hujson.ObjectMember) {
	lists := map[string]*[]string{"roots": &s.Roots, "exclude": &s.Exclude, "knownchatrecorderextensions": &s.Recorders}
	words := wordsIn(member.Value)
	switch name := fold.Replace(strings.ToLower(wordsIn(member.Name)[0])); {
	case lists[name] != nil:
		*lists[name] = splitLines(slices.Concat(*lists[name], words))
	case name == "capture" && len(words) > 0:
		s.Capture = strings.ToLower(strings.TrimSpace(strings.Join(words, " ")))
	default:
		for _, inner := range membersIn(member.Value) {
			// The later tries are for a number or a truth value in quotes, a name without them, and 9.0 for 9.
			bare := strings.Join(wordsIn(inner.Value), " ")
			for _, value := range []string{inner.Value.String(), bare, strconv.Quote(bare), strings.TrimSuffix(bare, ".0")} {
				tried := *s
				if textfile.UnmarshalTyped([]byte("{"+member.Name.String()+":{"+inner.Name.String()+":"+value+"}}"), &tried) == nil {
					*s = tried
					break
				}
			}
		}
	}
}

func membersIn(value hujson.Value) []hujson.ObjectMember {
	if object, ok := value.Value.(*hujson.Object); ok {
		return object.Members
	}
	return nil
}

// wordsIn returns the texts and numbers in a value. Of an object's member that holds none, it takes the name.
func wordsIn(value hujson.Value) (words []string) {
	switch value := value.Value.(type) {
	case *hujson.Array:
		for _, element := range value.Elements {
			words = append(words, wordsIn(element)...)
		}
	case *hujson.Object:
		for _, member := range value.Members {
			inner := wordsIn(member.Value)
			if len(inner) == 0 {
				inner = wordsIn(member.Name)
			}
			words = append(words, inner...)
		}
	case hujson.Literal:
		if kind := value.Kind(); kind == '"' || kind == '0' {
			words = []string{value.String()}
		}
	}
	return words
}
