package chat

import (
	"path"
	"strings"

	"cce/engine/lazyregexp"
)

// MadeCommit is a commit made in an agent's terminal. In an Outcome, one that git made quietly has no Hash.
type MadeCommit struct {
	Hash    string `json:"hash,omitempty"`
	Subject string `json:"subject"`
}

// Short returns the start of the hash, as git shows it.
func (c MadeCommit) Short() string { return c.Hash[:min(len(c.Hash), 7)] }

var (
	commitCommand = lazyregexp.New(`\bgit(?:\.exe)?\s+(?:-[cC]\s+(?:"[^"]*"|\S+)\s+|--\S+\s+)*(?:commit|cherry-pick|revert)(?:\s|$)`)
	commitReport  = lazyregexp.New(`\[[^\]\n]+ ([0-9a-f]{7,64})\] ([^\r\n]*)`)
)

// RunsCommit reports whether a part is a command that asked git for a commit, and was let run.
func (p Part) RunsCommit() bool {
	return (p.Outcome == "" || p.Outcome == OutcomeFailed) && strings.Contains(p.Command, "git") && commitCommand.MatchString(p.Command)
}

// MadeCommits returns the commits that a command's output reports.
func (p Part) MadeCommits() (commits []MadeCommit) {
	if p.RunsCommit() {
		for _, match := range commitReport.FindAllStringSubmatch(StripEscapes(p.Output), -1) {
			commits = append(commits, MadeCommit{match[1], strings.TrimSpace(match[2])})
		}
	}
	return commits
}

const shellWord = `("[^"$\n]+"|'[^'\n]+'|[^\s"'$<>|;&]+)`

var (
	// hereDocument matches "cat > FILE <<END" in either order, with any "cd FOLDER &&" before it.
	hereDocument = lazyregexp.New(`(?m)(?:^|&& |; )(?:cd ` + shellWord + ` && )?cat +(?:(>>?) *` + shellWord +
		` +<<-? *['"]?(\w+)['"]?|<<-? *['"]?(\w+)['"]? +(>>?) *` + shellWord + `) *\r?\n`)
	changesFolder = lazyregexp.New(`(?:^|[\s;&(])(?:cd|pushd) `)
)

// Edits returns the part if it is an edit, and for a command the files that it writes from here-documents.
func (p Part) Edits() (edits []Part) {
	if p.Type == EditPart {
		return []Part{p}
	}
	if (p.Outcome != "" && p.Outcome != OutcomeFailed) || !strings.Contains(p.Command, "<<") {
		return nil
	}
	folder, lost := "", false
	for rest := p.Command; ; {
		match := hereDocument.FindStringSubmatch(rest)
		if match == nil {
			return edits
		}
		before, after, _ := strings.Cut(rest, match[0])
		text, next, ended := strings.Cut("\n"+after+"\n", "\n"+match[4]+match[5]+"\n")
		if !ended {
			return edits
		}
		// After a change of folder that is not understood, only a full path says which file is meant.
		lost = lost || changesFolder.MatchString(before)
		folder = joined(folder, strings.Trim(match[1], `"'`))
		edit := Part{Type: EditPart, Path: joined(folder, strings.Trim(match[3]+match[7], `"'`)), Text: strings.TrimPrefix(text+"\n", "\n")}
		if match[2]+match[6] == ">" {
			edit.Kind = KindCreate
		}
		if !lost || path.IsAbs(edit.Path) {
			edits = append(edits, edit)
		}
		rest = next
	}
}

func joined(folder, name string) string {
	if path.IsAbs(name) || strings.HasPrefix(name, "~") {
		return name
	}
	return path.Join(folder, name)
}

// Replacements returns an edit's changes. Where only the new text is known, there is one with no old text.
func (p Part) Replacements() []Change {
	if len(p.Changes) == 0 && p.Text != "" {
		return []Change{{New: p.Text}}
	}
	return p.Changes
}
