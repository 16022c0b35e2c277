package cline

import (
	"cmp"
	"strings"

	"cce/engine/chat"
	"cce/engine/lazyregexp"
	"cce/engine/source/internal/toolcall"
)

// edits returns what a call does to files and, if it gives one whole, that file's text.
func (u toolUse) edits() (edits []chat.Part, whole *string) {
	for _, file := range u.Diffs {
		edits = append(edits, chat.Part{Path: file.Path, Changes: changesIn(cmp.Or(string(file.Content), file.Diff))})
	}
	if edits != nil || u.Path == "" {
		return edits, nil
	}
	edit, content := chat.Part{Path: u.Path}, string(u.Content)
	switch u.Tool {
	case "newFileCreated":
		edit.Kind = chat.KindCreate
	case "fileDeleted":
		return []chat.Part{{Kind: chat.KindDelete, Path: u.Path}}, nil
	}
	if strings.HasPrefix(content, "*** ") {
		for _, patched := range toolcall.Describe(&chat.Part{Kind: chat.KindWrite, Input: content}) {
			edit.Changes = append(edit.Changes, patched.Changes...)
		}
	}
	if edit.Changes == nil {
		edit.Changes = changesIn(content)
	}
	if edit.Changes == nil {
		edit.Changes = changesIn(u.Diff)
	}
	switch {
	case edit.Changes != nil:
	case u.Search != "":
		edit.Changes = []chat.Change{{Old: u.Search, New: u.Replace}}
	case content != "":
		edit.Changes = []chat.Change{{New: content}}
		if u.Tool == "newFileCreated" {
			whole = &content
		}
	}
	return []chat.Part{edit}, whole
}

var (
	// unifiedDiff starts with a hunk, or with the lines that name its file.
	unifiedDiff = lazyregexp.New(`^\s*(Index: .*\n)?(=+\n)?(--- .*\n\+\+\+ .*\n)?@@ -\d`)
	// The marks of a block that replaces text. Cline has had two spellings, and Roo adds the line's number.
	searchMark  = lazyregexp.New(`^(-{3,}|<{3,}) SEARCH>?\s*$`)
	dividerMark = lazyregexp.New(`^={3,}\s*$`)
	replaceMark = lazyregexp.New(`^(\+{3,}|>{3,}) REPLACE>?\s*$`)
	lineHint    = lazyregexp.New(`^(:(start|end)_line:\s*\d+\s*\n)+-------\r?\n`)
)

// changesIn reads a unified diff, or blocks that search and replace. It returns nil for any other text.
func changesIn(text string) (changes []chat.Change) {
	if unifiedDiff.MatchString(text) {
		return toolcall.DiffChanges(text)
	}
	if first, _, _ := strings.Cut(strings.TrimSpace(text), "\n"); !searchMark.MatchString(first) {
		return nil
	}
	var before, after strings.Builder
	var side *strings.Builder
	for line := range strings.Lines(text) {
		switch {
		case side == nil && searchMark.MatchString(line):
			side = &before
		case side == &before && dividerMark.MatchString(line):
			side = &after
		case side == &after && replaceMark.MatchString(line):
			changes, side = append(changes, chat.Change{Old: lineHint.ReplaceAllString(before.String(), ""), New: after.String()}), nil
			before.Reset()
			after.Reset()
		case side != nil:
			side.WriteString(line)
		}
	}
	return changes
}
