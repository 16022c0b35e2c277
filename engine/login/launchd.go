package login

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"howett.net/plist"
)

const label = "cce"

// launchd is macOS's manager, in the domain of the user's desktop.
type launchd struct {
	launchctl tool
	path      string
}

// job is a launch agent. Its output goes nowhere, so the token that the server prints reaches no file.
type job struct {
	Label                string
	ProgramArguments     []string
	EnvironmentVariables map[string]string `plist:",omitempty"`
	RunAtLoad            bool
	KeepAlive            struct{ SuccessfulExit bool }
	ThrottleInterval     int
}

func domain() string  { return fmt.Sprint("gui/", os.Getuid()) }
func service() string { return domain() + "/" + label }

func (launchd) Name() string { return "launchd" }

func (l launchd) Check(ctx context.Context) error {
	if err := l.launchctl.do(ctx, "print", domain()); err != nil {
		return fmt.Errorf("your account has no desktop session (%w). Log in at the Mac itself", err)
	}
	return nil
}

func (l launchd) State(ctx context.Context) State {
	switch described, err := l.launchctl.run(ctx, "print", service()); {
	case err != nil:
		return Off
	case !strings.Contains(described, "state = running"):
		return Stopped
	}
	return On
}

func (l launchd) Start(ctx context.Context) error {
	if err := l.unload(ctx); err != nil {
		return err
	}
	if err := l.launchctl.do(ctx, "enable", service()); err != nil {
		return err
	}
	return l.launchctl.do(ctx, "bootstrap", domain(), l.path)
}

func (l launchd) Stop(ctx context.Context, remove func() error) error {
	if err := l.unload(ctx); err != nil {
		return err
	}
	return remove()
}

// unload waits for the job to go, as launchd takes no other of its label until then.
func (l launchd) unload(ctx context.Context) error {
	if l.State(ctx) == Off {
		return ctx.Err()
	}
	err := l.launchctl.do(ctx, "bootout", service())
	for deadline := time.Now().Add(patience); l.State(ctx) != Off; time.Sleep(100 * time.Millisecond) {
		if err != nil && !strings.Contains(err.Error(), "in progress") {
			return err
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("launchd has not stopped %s after %s", service(), patience)
		}
	}
	return ctx.Err()
}

func (launchd) text(command Command) ([]byte, error) {
	text, err := plist.MarshalIndent(job{
		Label: label, ProgramArguments: command.Words, EnvironmentVariables: command.Env, RunAtLoad: true, ThrottleInterval: 30,
	}, plist.XMLFormat, "\t")
	return append(bytes.Replace(text, []byte("<plist"), []byte("<!-- "+mark+" -->\n<plist"), 1), '\n'), err
}

func (launchd) hasWords(text []byte, words []string) bool {
	var stored struct{ ProgramArguments []string }
	if _, err := plist.Unmarshal(text, &stored); err != nil {
		return false
	}
	for all := stored.ProgramArguments; len(all) >= len(words); all = all[1:] {
		if slices.Equal(all[:len(words)], words) {
			return true
		}
	}
	return false
}
