package form

import (
	"net/url"
	"testing"
)

func TestMerge(t *testing.T) {
	for name, c := range map[string]struct {
		typed          []string
		stored, wanted string
		conflict       bool
	}{
		"edited here":           {[]string{"mine"}, "a\nb", "mine", false},
		"edited elsewhere":      {[]string{"a\r\nb\r\n"}, "theirs", "theirs", false},
		"emptied elsewhere":     {[]string{"a\nb"}, "", "", false},
		"edited alike":          {[]string{"same"}, "same", "same", false},
		"edited in both":        {[]string{"mine"}, "theirs", "mine", true},
		"emptied here":          {[]string{""}, "theirs", "", true},
		"relied on":             {nil, "a\nb", "", false},
		"relied on and changed": {nil, "theirs", "", true},
	} {
		sent := url.Values{Was + "note": {Digest("a\nb")}}
		if c.typed != nil {
			sent["note"] = c.typed
		}
		conflicts := Merge(sent, Fields{{"note", c.stored}, {"unasked", "x"}})
		if sent.Get("note") != c.wanted || (len(conflicts) > 0) != c.conflict {
			t.Errorf("%s: sent %q, conflicts %q", name, sent.Get("note"), conflicts)
		}
		if !c.conflict {
			continue
		}
		sent.Set(Over, conflicts.Digest())
		if Merge(sent, Fields{{"note", c.stored}}) != nil || Merge(sent, Fields{{"note", "a third"}}) == nil {
			t.Errorf("%s: saving over must cover what was seen, and only that", name)
		}
	}
}
