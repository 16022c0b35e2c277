package index

import (
	"slices"
	"testing"
)

func TestInflections(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"retry", "retried", true}, {"cache", "caching", true}, {"fixes", "fixed", true}, {"class", "classes", true},
		{"refund", "refunds", true}, {"cpu", "cpus", true}, {"sdk", "sdks", true},
		{"not", "note", false}, {"str", "string", false}, {"plan", "plane", false}, {"connect", "connection", false},
	} {
		if slices.Contains(inflections(c.a), c.b) != c.same || slices.Contains(inflections(c.b), c.a) != c.same {
			t.Errorf("%+v: got %v and %v", c, inflections(c.a), inflections(c.b))
		}
	}
}
