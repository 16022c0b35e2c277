package usage

import (
	"fmt"
	"strings"
	"testing"

	"cce/engine/chat"
	"cce/engine/result"
)

func TestPricesAreReadAsTheyAreSaved(t *testing.T) {
	for _, text := range []string{
		"model,input,output,cache_read\ngpt-5,1.25,10,0.125\nTotal,1.25,10,0.125\n",
		"\ufeffsep=;\r\nOur prices;;\r\n\r\nModel;Input ($/M);Output ($/M);Cache read;\r\ngpt-5;1,25;10,00 $;0,125;\r\n;;;;\r\n",
		"# mine\rOUTPUT\tcache-read\tMODEL\tINPUT\r$10\t1.25E-01\t gpt-5\u00a0\t1.25\r\t\tlater\t",
		`"model", "input", "output", "cacheRead", note` + "\n" + `"gpt-5", "1,25", "10", "0,125", "list, 2026"`,
	} {
		prices, err := parsePrices(text)
		if err != nil || len(prices) != 1 || fmt.Sprint(prices[0].Cells()[:5]) != "[gpt-5 1.25 10 0.125 –]" {
			t.Errorf("%q gave %+v, %v", text, prices, err)
		}
	}
}

func TestADayIsReadAsASpreadsheetSavesIt(t *testing.T) {
	for _, cell := range []string{"2026-03-14", "14/03/2026", "3/14/2026", "14.03.2026", "46095", "14-Mar-26"} {
		if day, err := parseDay(cell); day != "2026-03-14" {
			t.Errorf("%s gave %q, %v", cell, day, err)
		}
	}
}

func TestABadTableNamesItsFault(t *testing.T) {
	const header = "model,input,output,above,from\n"
	for text, want := range map[string]string{
		"PK\x03\x04": "save it as CSV", "model,input\n": "lacks the column output", "model,input,output,cashe\na,1,2,3": `no column "cashe"`,
		header + "a,-1,2": `line 2: input is "-1"`, header + "\na,NaN,2": "line 3", header + "a,1": "both input and output",
		header + ",1,2": "no model", header + `a,"1,250",2`: "two ways", header + "a,1,2\nA,3,4": "lines 2 and 3", header + "a,€1,2": "dollars",
		header + "a,1,2,5": "use one of 100000", header + "a,1,2,,01/02/2026": "year first", header + "a,1,2,,7d": "year first",
		"model,input,output\na,1,25,10": "more cells", header + `"a,1,2`: "line 2",
	} {
		if _, err := parsePrices(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
}

func TestAModelIsPricedUnderEachAgentsNameForIt(t *testing.T) {
	listed, err := builtIn()
	if err != nil {
		t.Fatal(err)
	}
	p := newPricer(result.Prices{BuiltIn: listed})
	for model, want := range map[string]float64{
		"claude-opus-4.5": 5, "claude-opus-4-20250514": 15, "us.anthropic.claude-opus-4-1-20250805-v1:0": 15, "claude-opus-4-6[1m]": 5,
		"claude-haiku-4-5@20251001": 1, "claude-3.5-haiku": 0.8, "claude-3-5-haiku-latest": 0.8, "openai/gpt-5-mini-2025-08-07": 0.25,
		"gemini-3-pro-preview": 2, "GPT-5.1-Codex-Max": 1.25, "gpt-5-high": 1.25, "gpt-5-other": 0, "z-ai/glm-4.6:free": 0, "auto": 0, "": 0,
	} {
		got, known := p.estimate(chat.Share{Model: model, Usage: chat.Usage{InputTokens: new(int64(1e6))}}, "2026-01-01")
		if got != want || known != (want > 0) {
			t.Errorf("%q costs %v (%v), want %v", model, got, known, want)
		}
	}
}
