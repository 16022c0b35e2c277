package login

import (
	"reflect"
	"strings"
	"testing"

	"howett.net/plist"

	"cce/engine/discover"
)

func entryOn(system string) Entry {
	return Of(discover.Env{OS: system, Getenv: func(string) string { return "" }})
}

func TestEveryWordStaysText(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		system string
		words  []string
		want   []string
	}{
		{"linux", []string{"/my bin/100%h/cce", `/a "b" 'c' $HOME %h \n ü;`}, []string{
			`ExecStart="/my bin/100%%h/cce" "/a \"b\" 'c' $$HOME %%h \\n ü;"` + "\n", `Environment="CODEX_HOME=/$x %%y"` + "\n",
			"StandardOutput=null\n",
		}},
		{"linux", []string{"/o'neil/$bin/cce", "serve"}, []string{
			`ExecStart="/bin/sh" "-c" "exec \"$$0\" \"$$@\"" "/o'neil/$$bin/cce" "serve"` + "\n",
		}},
		{"windows", []string{`C:\My & Co\cce.exe`, `C:\%TEMP%\it's $a ^b !c! ü`, `D:\`}, []string{
			`start "CCE" /min "C:\My & Co\cce.exe" "C:\%%TEMP%%\it's $a ^b !c! ü" "D:\\"` + "\r\n", `set "CODEX_HOME=/$x %%y"` + "\r\n",
		}},
	} {
		entry := entryOn(c.system)
		text, err := entry.Text(Command{c.words, map[string]string{"CODEX_HOME": "/$x %y"}})
		for _, line := range c.want {
			if err != nil || !strings.Contains(string(text), line) {
				t.Errorf("%q is not in:\n%s%v", line, text, err)
			}
		}
		if !IsMarked(text) || !entry.hasWords(text, c.words) || entry.hasWords(text, []string{c.words[0][:4]}) {
			t.Errorf("the mark or the words are not found as they should be in:\n%s", text)
		}
	}
}

func TestALaunchAgentReadsBackAsItWasGiven(t *testing.T) {
	t.Parallel()
	command := Command{[]string{"/my <bin> & co/cce", "--home", `/a "b" 'c' $HOME %h --> <plist ü`}, map[string]string{"A": "<&>"}}
	entry := entryOn("darwin")
	text, err := entry.Text(command)
	var got job
	if err == nil {
		_, err = plist.Unmarshal(text, &got)
	}
	if err != nil || !reflect.DeepEqual(Command{got.ProgramArguments, got.EnvironmentVariables}, command) || !got.RunAtLoad {
		t.Errorf("read %+v, %v from:\n%s", got, err, text)
	}
	if !IsMarked(text) || !entry.hasWords(text, command.Words[1:]) || entry.hasWords(text, []string{"--home", "/a"}) {
		t.Errorf("the mark or the words are not found as they should be in:\n%s", text)
	}
}

func TestAWordThatAFileCannotHoldIsRefused(t *testing.T) {
	t.Parallel()
	for system, word := range map[string]string{"linux": "/a\nExecStartPre=b", "darwin": "/\xff", "windows": `C:\a" & b`} {
		for _, command := range []Command{{Words: []string{"cce", word}}, {[]string{"cce"}, map[string]string{"A": word}}} {
			if text, err := entryOn(system).Text(command); err == nil || !strings.Contains(err.Error(), "cannot hold") {
				t.Errorf("%s: %v, and:\n%s", system, err, text)
			}
		}
	}
}
