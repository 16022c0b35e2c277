package journal

import (
	"sort"
	"strconv"
	"strings"

	"cce/engine/chat"
)

// Generation is one version of one source file, in one or more frames.
type Generation struct {
	File string
	Origin
	Frames []Record
	// Doubtful means that a damaged record may have been about it. It is neither continued nor pruned.
	Doubtful bool
	// Moved is the order of the record that gave it a workspace other than its last frame's, if one did.
	Moved chat.Time
	// start is the offset of its first frame, and cut means that its last is cut short. They are set on a part of a damaged one.
	start int64
	cut   bool
	// base has what a thin one leaves out, and compared is the number of the one that it was found to differ from.
	base     *Generation
	compared int
}

// Last returns the generation's newest frame.
func (g Generation) Last() Record { return g.Frames[len(g.Frames)-1] }

func generationNumber(file string) int {
	digits, _, _ := strings.Cut(file, ".")
	number, err := strconv.Atoi(digits)
	if err != nil {
		return 0
	}
	return number
}

// SeenAt returns when a line of the source was first archived.
func (g Generation) SeenAt(line int) chat.Time {
	at := sort.Search(len(g.Frames), func(i int) bool { return g.Frames[i].Lines >= line })
	return g.Frames[min(at, len(g.Frames)-1)].At
}

// SameFile reports whether two generations of an archive are versions of one file.
func (g Generation) SameFile(other Generation) bool {
	return g.Path == other.Path && g.Machine == other.Machine
}
