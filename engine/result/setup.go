package result

import (
	"fmt"
	"slices"

	"cce/engine/reply"
)

// FileChange is a change to one of the editor's files.
type FileChange struct {
	Path string `json:"path"`
	// What names the thing that is installed or removed.
	What string `json:"what"`
	// Action is create, update or delete.
	Action string `json:"action"`
	// Diff is in the unified format.
	Diff    string `json:"diff"`
	Applied bool   `json:"applied"`
	// After is the file's new content.
	After []byte `json:"-"`
}

// Setup lists the changes that an installation or a removal calls for.
type Setup struct {
	Changes []FileChange `json:"changes"`
	// Unconfirmed means that they could be neither asked about nor assumed.
	Unconfirmed bool `json:"-"`
}

// Summary implements reply.Outcome.
func (s Setup) Summary() (reply.Code, string) {
	applied := len(slices.DeleteFunc(slices.Clone(s.Changes), func(change FileChange) bool { return !change.Applied }))
	switch count := Count(len(s.Changes), "change"); {
	case len(s.Changes) == 0:
		return reply.SetUp, "There is nothing to change."
	case s.Unconfirmed:
		return reply.Unconfirmed, "Nothing was written. Confirm the " + count + " with --yes."
	case applied == 0:
		return reply.SetUp, "Nothing was written."
	default:
		return reply.SetUp, fmt.Sprintf("Made %d of %s. They take effect in a new chat; cce doctor checks the result.", applied, count)
	}
}

// How a check went.
const (
	CheckOK   = "ok"
	CheckWarn = "warn"
	CheckFail = "fail"
)

// Check is one of the doctor's findings.
type Check struct {
	Name   string `json:"name"`
	Status string `json:"status"`
	Detail string `json:"detail"`
	// Remedy is empty for a check that is ok.
	Remedy string `json:"remedy"`
}

// Health is the doctor's report.
type Health struct {
	Checks []Check `json:"checks"`
}

// Summary implements reply.Outcome.
func (h Health) Summary() (reply.Code, string) {
	counts := map[string]int{}
	for _, check := range h.Checks {
		counts[check.Status]++
	}
	message := fmt.Sprintf("%s passed, with %s and %s.", Count(counts[CheckOK], "check"),
		Count(counts[CheckWarn], "warning"), Count(counts[CheckFail], "failure"))
	if counts[CheckFail] > 0 {
		return reply.Unhealthy, message
	}
	return reply.Healthy, message
}
