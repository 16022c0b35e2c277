package knowledge

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/lazyregexp"
	"cce/engine/result"
	"cce/engine/textfile"
)

const (
	maxAnchors     = 6
	quoteLines     = 5
	maxQuotedLine  = 300
	minQuoteBytes  = 12
	maxCheckedFile = 16 << 20
)

// anchorsOf quotes the last edit of each file that a turn edited, then the files that it only read.
func anchorsOf(turn chat.Turn, workspace chat.Workspace) (anchors []result.Anchor) {
	quoted := map[string]bool{"": true}
	add := func(path, quote string) {
		if !quoted[path] && quote != "" && len(anchors) < maxAnchors {
			anchors = append(anchors, result.Anchor{Path: workspace.Relative(path), Quote: quote})
		}
	}
	parts := slices.Collect(turn.AllParts())
	for _, part := range slices.Backward(parts) {
		if part.Type == chat.EditPart {
			written := part.Text
			if len(part.Changes) > 0 {
				written = part.Changes[len(part.Changes)-1].New
			}
			add(part.Path, quoteOf(written))
			quoted[part.Path] = true
		}
	}
	for _, part := range parts {
		if part.Kind == chat.KindRead && part.Outcome == "" && part.Output != "" {
			add(part.Path, quoteOf(readDecoration.ReplaceAllString(part.Output, "")))
			quoted[part.Path] = true
		}
	}
	return anchors
}

var (
	// readDecoration is what tools put around a file's text: a heading, and the numbers of lines.
	readDecoration = lazyregexp.New("(?m)\\AFile: .*\n|^ *\\d+(?:\\. ?|: ?|→|\t)")
	// notCode is a line that a tool or a model wrote in place of the file's own.
	notCode = lazyregexp.New("^\\s*```|\\.\\.\\. ?existing code|Lines \\d+-\\d+ omitted|filepath: ")
)

// quoteOf returns the first run of lines that says enough to be recognised.
func quoteOf(text string) string {
	var run []string
	enough := func() bool { return len(strings.Join(strings.Fields(strings.Join(run, "")), "")) >= minQuoteBytes }
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, " \t\r\n")
		switch broken := len(line) > maxQuotedLine || notCode.MatchString(line); {
		case (broken || len(run) >= quoteLines) && enough():
			return strings.Join(run, "\n")
		case broken:
			run = nil
		case line != "":
			run = append(run, line)
		}
	}
	if !enough() {
		return ""
	}
	return strings.Join(run, "\n")
}

// checkAnchors looks for each anchor's lines in the project's folders, wherever in the file they now are.
func (s *Cards) checkAnchors(anchors []result.Anchor, project result.Project) []result.Anchor {
	anchors = slices.Clone(anchors)
	for i := range anchors {
		a := &anchors[i]
		a.Status = result.AnchorUnknown
		for _, path := range s.placesOf(a.Path, project) {
			switch info, err := os.Stat(path); {
			case a.Status == result.AnchorCurrent:
			case err != nil && a.Status == result.AnchorUnknown:
				a.Status = result.AnchorMissing
			case err == nil && info.Mode().IsRegular() && info.Size() <= maxCheckedFile:
				if text, err := textfile.Read(path); err == nil {
					a.Status, a.Line = result.AnchorChanged, lineOf(a.Quote, string(text))
					if a.Line > 0 {
						a.Status = result.AnchorCurrent
					}
				}
			}
		}
	}
	return anchors
}

// placesOf returns where on this machine a file of a project would be.
func (s *Cards) placesOf(path string, project result.Project) (places []string) {
	if filepath.IsAbs(path) && !s.home.Config.Confined && !strings.HasPrefix(path, `\\`) {
		return []string{path}
	}
	for _, folder := range s.foldersHere(project) {
		if filepath.IsLocal(path) {
			places = append(places, filepath.Join(folder, path))
		}
	}
	return places
}

// foldersHere returns those of a project's folders that exist and may be looked in.
func (s *Cards) foldersHere(project result.Project) []string {
	return slices.DeleteFunc(project.LocalFolders(), func(folder string) bool {
		info, err := os.Stat(folder)
		return s.home.Config.Confined || err != nil || !info.IsDir()
	})
}

// lineOf returns the line on which quote starts in text, or zero. White space does not count.
func lineOf(quote, text string) int {
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
	var squeezed strings.Builder
	var ends []int
	for line := range strings.Lines(text) {
		squeezed.WriteString(squeeze(line))
		ends = append(ends, squeezed.Len())
	}
	at := strings.Index(squeezed.String(), squeeze(quote))
	if at < 0 {
		return 0
	}
	line, _ := slices.BinarySearch(ends, at+1)
	return line + 1
}
