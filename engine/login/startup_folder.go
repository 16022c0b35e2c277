package login

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// startupFolder is Windows's, whose scripts run at each login. A service would need an administrator
// and run as another account, with other chats. Nothing has to be told of a script, or knows whether it runs.
type startupFolder struct{}

func (startupFolder) Name() string                                      { return "Windows" }
func (startupFolder) Check(context.Context) error                       { return nil }
func (startupFolder) State(context.Context) State                       { return On }
func (startupFolder) Start(context.Context) error                       { return nil }
func (startupFolder) Stop(_ context.Context, remove func() error) error { return remove() }

func (startupFolder) text(command Command) ([]byte, error) {
	// The lines after chcp are read as UTF-8.
	lines := []string{"@echo off", "rem " + mark, "setlocal DisableDelayedExpansion", "chcp 65001 >nul"}
	texts := slices.Clone(command.Words)
	for _, name := range slices.Sorted(maps.Keys(command.Env)) {
		// A login has the user's PATH, which may be longer than a script's line.
		if value := command.Env[name]; name != "PATH" {
			lines, texts = append(lines, `set "`+name+"="+strings.ReplaceAll(value, "%", "%%")+`"`), append(texts, value)
		}
	}
	for _, text := range texts {
		if strings.Contains(text, `"`) {
			return nil, fmt.Errorf("it cannot hold %s, since no path on Windows has a double quote", text)
		}
	}
	lines = append(lines, `start "CCE" /min `+scriptLine(command.Words), "")
	return []byte(strings.Join(lines, "\r\n")), nil
}

func (startupFolder) hasWords(text []byte, words []string) bool {
	return bytes.Contains(text, []byte(scriptLine(words)))
}

// scriptLine spells a command for cmd.exe, which within quotes reads only %. The program
// would take a backslash before the closing quote for an escape.
func scriptLine(words []string) string {
	spelt := make([]string, len(words))
	for i, word := range words {
		lastSlashes := word[len(strings.TrimRight(word, `\`)):]
		spelt[i] = `"` + strings.ReplaceAll(word, "%", "%%") + lastSlashes + `"`
	}
	return strings.Join(spelt, " ")
}
