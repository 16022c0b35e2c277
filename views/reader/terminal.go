package reader

import (
	"bytes"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	ansi "github.com/leaanthony/go-ansi-parser"

	"cce/engine/chat"
	"cce/views/ui"
)

// styled is a piece of a terminal's output, with the classes that colour it.
type styled struct{ text, class string }

// maxStyled is the longest output that keeps its colours, in bytes.
const maxStyled = 256 << 10

// terminalPieces keeps an output's colours and drops its other control sequences.
func terminalPieces(output string) []styled {
	output = lastOverwrites(output)
	plain := []styled{{text: chat.StripEscapes(output)}}
	if len(output) > maxStyled || !strings.Contains(output, "\x1b") {
		return plain
	}
	output = chat.Escape.ReplaceAllStringFunc(output, func(sequence string) string {
		if sequence == "\x1b[m" {
			return "\x1b[0m"
		}
		return ui.When(strings.HasPrefix(sequence, "\x1b[") && strings.HasSuffix(sequence, "m"), sequence)
	})
	parsed, err := ansi.Parse(output, ansi.WithIgnoreInvalidCodes(), ansi.WithDefaultForegroundColor("37"))
	if err != nil {
		return plain
	}
	pieces := make([]styled, len(parsed))
	for i, piece := range parsed {
		pieces[i] = styled{piece.Label, strings.TrimSpace(colourClass(piece.FgCol) + ui.When(piece.Bold(), " bold"))}
	}
	return pieces
}

// colourClass picks the nearest of the six hues, which each theme has legible shades of.
func colourClass(colour *ansi.Col) string {
	if colour == nil {
		return ""
	}
	channels := []uint8{colour.Rgb.R, colour.Rgb.G, colour.Rgb.B}
	brightest, hue := int(max(channels[0], channels[1], channels[2])), 0
	for bit, level := range channels {
		if 3*int(level) > 2*brightest {
			hue |= 1 << bit
		}
	}
	return ui.When(hue > 0 && hue < 7, "ansi"+strconv.Itoa(hue))
}

// lastOverwrites keeps what is left of each line after a progress bar has redrawn it.
func lastOverwrites(output string) string {
	lines := strings.Split(strings.TrimRight(output, "\r\n"), "\n")
	for i, line := range lines {
		line = strings.TrimRight(line, "\r")
		lines[i] = line[strings.LastIndexByte(line, '\r')+1:]
	}
	return strings.Join(lines, "\n")
}

// readable indents a call's input, if that is JSON of a size that people read.
func readable(input string) string {
	value := jsontext.Value(input)
	if len(input) > maxStyled || bytes.Count(value, []byte("["))+bytes.Count(value, []byte("{")) > 2000 ||
		value.Indent(jsontext.WithIndent("  ")) != nil {
		return input
	}
	return string(value)
}
