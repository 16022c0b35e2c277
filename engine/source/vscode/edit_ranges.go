package vscode

import (
	"cmp"
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/source/internal/wire"
)

type rangedEdit struct {
	Text  string `json:"text"`
	Range struct {
		Line      int `json:"startLineNumber"`
		Column    int `json:"startColumn"`
		EndLine   int `json:"endLineNumber"`
		EndColumn int `json:"endColumn"`
	} `json:"range"`
}

// editRanges returns where the edits of a group went, given their joined text, or nil
// if one does not say. Batches follow each other, but the ranges within one all count
// from the file as it was before, so those are applied from the end.
func editRanges(part *responsePart, joined string) (ranges []chat.EditRange) {
	batches := wire.Loose[struct {
		Edits [][]rangedEdit `json:"edits"`
	}](part.raw).Edits
	end := 0
	for _, batch := range batches {
		first := len(ranges)
		for _, edit := range batch {
			at, offset := edit.Range, strings.Index(joined[end:], edit.Text)
			if at.Line < 1 || offset < 0 {
				return nil
			}
			start := end + offset
			end = start + len(edit.Text)
			ranges = append(ranges,
				chat.EditRange{Line: at.Line, Column: at.Column, EndLine: at.EndLine, EndColumn: at.EndColumn, From: start, To: end})
		}
		slices.SortStableFunc(ranges[first:], func(a, b chat.EditRange) int {
			return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
		})
		slices.Reverse(ranges[first:])
	}
	return ranges
}
