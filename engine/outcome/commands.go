package outcome

import (
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/lazyregexp"
	"cce/engine/secrets"
)

// Commands follows how commands went, over one turn or several.
type Commands struct {
	list  []*command
	byKey map[string]*command
	// failing holds those whose last run failed.
	failing []*command
}

type command struct {
	chat.CommandRuns
	key    string
	checks []check
	// awaited holds the checks that have not passed since it failed.
	awaited  []check
	filtered bool
	// reported means that the source itself told of a failure, and so would tell of another.
	reported bool
}

// commandOf names a command line by the tests and builds in it or, with none, by all of its steps.
func commandOf(line string) *command {
	c := &command{CommandRuns: chat.CommandRuns{Kind: chat.CommandLookup}}
	var all, checking, keys []string
	for _, step := range stepsOf(line) {
		all = append(all, step.text())
		found := step.check()
		switch {
		case found.kind != "":
			c.checks, checking, c.filtered = append(c.checks, found), append(checking, step.text()), c.filtered || step.filtered
			keys = append(keys, found.tool+"\x00"+strings.Join(found.targets, "\x00"))
			if c.Kind != chat.CommandTest {
				c.Kind = found.kind
			}
		case c.Kind == chat.CommandLookup && !step.isLookup():
			c.Kind = ""
		}
	}
	switch {
	case len(checking) > 0:
		c.Command, c.key = strings.Join(checking, " && "), strings.Join(keys, "\n")
	case len(all) > 0:
		c.Command = strings.Join(all, " && ")
		c.key = c.Command
	default:
		c.Command, c.key = line, line
	}
	return c
}

func (c *Commands) addCall(call chat.Part) {
	if call.Outcome != "" && call.Outcome != chat.OutcomeFailed {
		return
	}
	run := commandOf(call.Command)
	earlier := c.byKey[run.key]
	failed, passed := false, false
	if len(run.checks) > 0 && !call.Failed() {
		failed, passed = verdictOf(call.Output)
	}
	// A pipe hides the exit code of what comes before it.
	failed = failed && (call.ExitCode == nil || strings.ContainsAny(call.Command, "|;\n"))
	switch {
	case call.Failed() || failed:
		run.Tally = tallyOf(run, call.Output)
		c.fail(run, 1).reported = call.Failed()
	case passed, call.ExitCode != nil && !run.filtered, call.ExitCode == nil && earlier != nil && earlier.reported && call.Output != "":
		run.Tally = tallyOf(run, call.Output)
		c.pass(run)
	}
}

// Add takes in the commands of the next turn's outcome.
func (c *Commands) Add(commands []chat.CommandRuns) {
	// What a turn left failing came after whatever of it passed.
	for _, passed := range []bool{true, false} {
		for _, runs := range commands {
			if runs.Passed != passed {
				continue
			}
			run := commandOf(runs.Command)
			run.Tally = runs.Tally
			if runs.Failures > 0 {
				c.fail(run, runs.Failures)
			}
			if passed {
				c.pass(run)
			}
		}
	}
}

func (c *Commands) entry(run *command) *command {
	if known := c.byKey[run.key]; known != nil {
		known.Command, known.Tally = run.Command, run.Tally
		return known
	}
	if c.byKey == nil {
		c.byKey = map[string]*command{}
	}
	c.byKey[run.key], c.list = run, append(c.list, run)
	return run
}

// maxFailing is how many failing checks a wider run is compared with.
const maxFailing = 200

func (c *Commands) fail(run *command, times int) *command {
	entry := c.entry(run)
	if len(entry.awaited) == 0 && len(entry.checks) > 0 {
		c.failing = append(c.failing[max(0, len(c.failing)-maxFailing):], entry)
	}
	entry.Failures, entry.Passed, entry.awaited = entry.Failures+times, false, slices.Clone(entry.checks)
	return entry
}

// maxRetried is how many of the latest commands another may be the mended form of.
const maxRetried = 5

// retries reports whether a command is one that failed with something added, as "git push -u origin main" is for "git push".
func retries(command, failed string) bool {
	words, before := shellWords(command), shellWords(failed)
	missing := func(word string) bool { return !slices.Contains(words[:min(len(words), 100)], word) }
	return len(before) > 1 && !slices.ContainsFunc(before, missing)
}

func (c *Commands) pass(run *command) {
	if len(run.checks) > 0 || c.byKey[run.key] != nil {
		c.entry(run).Passed = true
	}
	for _, earlier := range c.list[max(0, len(c.list)-maxRetried):] {
		if earlier.Kind == "" && run.Kind == "" && !earlier.Passed && retries(run.Command, earlier.Command) {
			earlier.Passed = true
		}
	}
	c.failing = slices.DeleteFunc(c.failing, func(failing *command) bool {
		failing.awaited = slices.DeleteFunc(failing.awaited, func(awaited check) bool {
			return slices.ContainsFunc(run.checks, func(passed check) bool { return passed.covers(awaited) })
		})
		failing.Passed = len(failing.awaited) == 0
		if failing.Passed && failing.key != run.key {
			failing.Tally = ""
		}
		return failing.Passed
	})
}

const commandRunes = 120

// List returns the commands in the order first run.
func (c *Commands) List() (list []chat.CommandRuns) {
	for _, entry := range c.list {
		runs := entry.CommandRuns
		runs.Command = chat.Excerpt(secrets.Mask(chat.StripEscapes(runs.Command)), commandRunes)
		list = append(list, runs)
	}
	return list
}

var (
	failureLine = lazyregexp.New(`^(?:FAIL(?:ED)?\b|--- FAIL|npm (?:ERR!|error)|error(?:\[E\d+\])?: |make: \*\*\*|BUILD FAIL|Build FAILED` +
		`|Failed to compile)` +
		`|\b[1-9]\d* (?:failed|failing|failures?)\b|^(?:Found |=+ )?[1-9]\d* errors?\b|\berror TS\d|test result: FAILED|^# fail [1-9]`)
	successLine = lazyregexp.New(`^(?:ok\s|PASS\b|OK\b|BUILD SUCCESS|Build succeeded|All checks passed)|\b[1-9]\d* (?:passed|passing)\b` +
		`|\b0 failures\b|[Cc]ompiled successfully|^# fail 0`)
)

// summaryLines is how many of its last lines hold a test run's summary.
const summaryLines = 12

func summaryOf(output string) []string {
	lines := strings.Split(strings.TrimSpace(chat.StripEscapes(output[max(0, len(output)-2000):])), "\n")
	return lines[max(0, len(lines)-summaryLines):]
}

var testCount = lazyregexp.New(`\b[1-9]\d* (?:failed|failing|passed|passing)\b`)

// tallyOf returns the counts with which a run of tests ended.
func tallyOf(run *command, output string) string {
	if run.Kind != chat.CommandTest {
		return ""
	}
	for _, line := range slices.Backward(summaryOf(output)) {
		if strings.Contains(line, " pass") || strings.Contains(line, " fail") {
			if counts := testCount.FindAllString(line, 2); len(counts) > 0 {
				return strings.Join(counts, ", ")
			}
		}
	}
	return ""
}

// Tool names what runs a command's tests or build, such as "go test". It is the command itself if that is neither.
func Tool(command string) string {
	if checks := commandOf(command).checks; len(checks) > 0 {
		return checks[len(checks)-1].tool
	}
	return command
}

// verdictOf reads the end of what a test or a build printed.
func verdictOf(output string) (failed, passed bool) {
	for _, line := range summaryOf(output) {
		line = strings.TrimSpace(line)
		mentions := func(words ...string) bool {
			return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(line, word) })
		}
		if mentions("ail", "AIL", "rror", "ERR", "***") && failureLine.MatchString(line) {
			return true, false
		}
		passed = passed || (mentions("ok", "OK", "pass", "PASS", "ucce", "UCCE", "fail") && successLine.MatchString(line))
	}
	return false, passed
}
