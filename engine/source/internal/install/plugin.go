package install

import (
	_ "embed"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"cce/engine/source/agent"
)

//go:embed plugin.js
var caller string

// Plugin returns the agent.ConfigFile's Script for a JavaScript module, which is given the function callHook of plugin.js.
func Plugin(module string) func(agent.ScriptInput) string {
	return func(in agent.ScriptInput) string {
		filled := strings.NewReplacer(`["WORDS"]`, list(in.Words), `["EVENTS"]`, list(in.Events)).Replace(caller)
		return "// " + in.Mark + "\n" + filled + "\n" + module
	}
}

func list(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		literal, _ := jsontext.AppendQuote(nil, text) // bytes that are no UTF-8 are replaced
		quoted[i] = string(literal)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}
