package result

import (
	"fmt"
	"strings"

	"cce/engine/chat"
)

// Ref returns the reference, which an item that embeds one thereby gives too.
func (r *TurnRef) Ref() *TurnRef { return r }

// Refs returns the references in a list of turns, hits, moments or the like.
func Refs[T any, P interface {
	*T
	Ref() *TurnRef
}](items []T) []*TurnRef {
	refs := make([]*TurnRef, len(items))
	for i := range items {
		refs[i] = P(&items[i]).Ref()
	}
	return refs
}

// ShownFacts is how many files, commands or commits a list names under one turn.
const ShownFacts = 3

// FilesLabel names the first files of some changes, and counts the rest.
func FilesLabel(files []chat.FileChange) string {
	var names []string
	for _, file := range files[:min(len(files), ShownFacts)] {
		names = append(names, chat.BaseName(file.Path))
	}
	if rest := len(files) - len(names); rest > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names, ", "), rest)
	}
	return strings.Join(names, ", ")
}

// OutcomeFacts words all of an outcome but its gist. Code marks a file's name, a command or a hash, and text a commit's subject.
func OutcomeFacts(o chat.Outcome, code, text func(string) string) (facts []string) {
	if o.Ending() != "" {
		facts = append(facts, o.Ending())
	}
	if len(o.Files) > 0 {
		facts = append(facts, strings.TrimSpace(text(FilesLabel(o.Files))+" "+chat.TotalLines(o.Files).Text()))
	}
	commands := o.Notable()
	for _, command := range commands[:min(len(commands), ShownFacts)] {
		facts = append(facts, code(command.Command)+" "+command.Verdict())
	}
	for _, commit := range o.Commits[:min(len(o.Commits), ShownFacts)] {
		facts = append(facts, strings.TrimSpace("commit "+code(commit.Short()))+" "+text(commit.Subject))
	}
	if rest := max(0, len(commands)-ShownFacts) + max(0, len(o.Commits)-ShownFacts); rest > 0 {
		facts = append(facts, fmt.Sprintf("and %d more", rest))
	}
	return facts
}
