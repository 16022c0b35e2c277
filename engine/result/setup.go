package result

import (
	"fmt"
	"slices"
	"strings"

	"cce/engine/reply"
)

// StartAtLogin is the What of the one change that is to no agent's file.
const StartAtLogin = "starting at login"

// FileChange is a change to a file that setup keeps something in.
type FileChange struct {
	Path string `json:"path"`
	// What names the thing that is installed or removed.
	What string `json:"what"`
	// Action is create, update or delete.
	Action string `json:"action"`
	// Diff is in the unified format.
	Diff    string `json:"diff"`
	Applied bool   `json:"applied"`
	// Programs names those that read the file.
	Programs []string `json:"programs"`
	// Note says what is left to do in the program.
	Note string `json:"note,omitempty"`
	// Write makes the change, to the file as it is by then.
	Write func() error `json:"-"`
}

// Setup lists the changes that an installation or a removal calls for.
type Setup struct {
	Changes []FileChange `json:"changes"`
	// Notice says who will be able to read what. A removal has none.
	Notice string `json:"notice,omitempty"`
	// Skipped lists the files that cannot be changed. A program whose file cannot be read gets no change at all.
	Skipped []Problem `json:"skipped,omitempty"`
	// Foreign lists the files in which a removal leaves another program's server of CCE's name.
	Foreign []string `json:"-"`
	// Unconfirmed means that they could be neither asked about nor assumed.
	Unconfirmed bool `json:"-"`
}

// Summary implements reply.Outcome.
func (s Setup) Summary() (reply.Code, string) {
	code, message := s.progress()
	for _, path := range s.Foreign {
		message += " The server cce in " + path + " is another program's, and stays."
	}
	for _, file := range s.Skipped {
		code = reply.BadSettings
		message += " " + file.Path + " cannot be changed: " + file.Message + "."
	}
	return code, message
}

func (s Setup) progress() (reply.Code, string) {
	applied := len(slices.DeleteFunc(slices.Clone(s.Changes), func(change FileChange) bool { return !change.Applied }))
	switch count := Count(len(s.Changes), "change"); {
	case len(s.Changes) == 0:
		return reply.SetUp, "There is nothing to change."
	case s.Unconfirmed:
		return reply.Unconfirmed, "Nothing was written. Confirm the " + count + " with --yes."
	case applied == 0:
		return reply.SetUp, "Nothing was written."
	case !slices.ContainsFunc(s.Changes, func(change FileChange) bool { return change.Applied && change.What != StartAtLogin }):
		return reply.SetUp, fmt.Sprintf("Made %d of %s. cce doctor checks the result.", applied, count)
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

// And lists things as a sentence does.
func And(things []string) string {
	if last := len(things) - 1; last > 0 {
		return strings.Join(things[:last], ", ") + " and " + things[last]
	}
	return strings.Join(things, "")
}
