package store

import "testing"

func TestRecentReadingsStayWithinTheirBound(t *testing.T) {
	t.Parallel()
	var recent RecentReadings
	for _, path := range []string{"used again", "oldest", "newer"} {
		recent.put(&recentReading{path: path, size: maxRecentBytes / 3})
	}
	recent.put(recent.take("used again"))
	recent.put(&recentReading{path: "newest", size: 10})
	recent.put(&recentReading{path: "too large", size: maxRecentBytes + 1})
	for path, want := range map[string]bool{"used again": true, "oldest": false, "newer": true, "newest": true, "too large": false} {
		if kept := recent.take(path) != nil; kept != want || recent.take(path) != nil {
			t.Errorf("%s: kept = %t, or it could be taken twice", path, kept)
		}
	}
}
