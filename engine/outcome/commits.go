package outcome

import (
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/lazyregexp"
	"cce/engine/secrets"
)

const subjectRunes = 100

// message finds the first line of what follows -m, which may be a here-document.
var message = lazyregexp.New(
	`\s(?:-[a-z]*m|--message)[ =]\s*(?:"\$\(cat <<-?\s*['"]?\w+['"]?\s*\n([^\n]+)|"((?:[^"\\\n]|\\.)+)|'([^'\n]+))`)

// addCommits adds the commits that a call made. One that amends the last takes its place.
func addCommits(commits []chat.MadeCommit, call chat.Part) []chat.MadeCommit {
	if !call.RunsCommit() {
		return commits
	}
	made, asked := call.MadeCommits(), ""
	if match := message.FindStringSubmatch(call.Command); match != nil {
		asked = strings.TrimSpace(match[1] + strings.ReplaceAll(match[2], `\"`, `"`) + match[3])
	}
	if len(made) == 0 && asked != "" && succeededQuietly(call) {
		made = []chat.MadeCommit{{Subject: asked}}
	}
	if len(made) > 0 && len(commits) > 0 && strings.Contains(call.Command, "--amend") {
		commits = commits[:len(commits)-1]
	}
	for _, commit := range made {
		// A terminal that wraps its lines cuts the subject short, or joins the next line to it.
		commit.Subject, _, _ = strings.Cut(commit.Subject, "   ")
		if strings.HasPrefix(asked, commit.Subject) {
			commit.Subject = asked
		}
		if commit.Subject = chat.Excerpt(secrets.Mask(commit.Subject), subjectRunes); !slices.Contains(commits, commit) {
			commits = append(commits, commit)
		}
	}
	return commits
}

// succeededQuietly reports whether a call's exit code proves a commit that git was told not to report.
func succeededQuietly(call chat.Part) bool {
	words := shellWords(call.Command)
	at := slices.Index(words, "commit")
	quiet := slices.ContainsFunc(words[at+1:], func(word string) bool { return among(" -q --quiet -qm -qam -aqm ", word) })
	hides := slices.ContainsFunc(words[at+1:], func(word string) bool { return among(" ; || | --dry-run ", word) })
	return call.ExitCode != nil && *call.ExitCode == 0 && at >= 0 && quiet && !hides
}
