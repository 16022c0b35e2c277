package login

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/coreos/go-systemd/v22/unit"
)

const (
	unitName    = "cce.service"
	loginTarget = "default.target"
)

// systemd is the user's own instance of it.
type systemd struct {
	systemctl tool
	path      string
}

func (systemd) Name() string { return "systemd" }

func (s systemd) ask(ctx context.Context, args ...string) error {
	return s.systemctl.do(ctx, append([]string{"--user"}, args...)...)
}

func (s systemd) Check(ctx context.Context) error {
	err := s.ask(ctx, "show", "--property=Version")
	switch {
	case err == nil:
		return nil
	case s.systemctl.env.Getenv("WSL_DISTRO_NAME") != "":
		return fmt.Errorf("this WSL has no service manager (%w). Set systemd=true under [boot] in /etc/wsl.conf, and restart WSL", err)
	}
	return fmt.Errorf("no service manager runs for your account, as is usual in a container (%w). "+
		"Have whatever starts your session run cce serve --no-open", err)
}

func (s systemd) State(ctx context.Context) State {
	switch {
	case s.ask(ctx, "is-enabled", unitName) != nil:
		return Off
	case s.ask(ctx, "is-active", unitName) != nil:
		return Stopped
	}
	return On
}

// Start names the unit by its path, since a shell's XDG_CONFIG_HOME need not be systemd's. Enabling also has it read again.
func (s systemd) Start(ctx context.Context) error {
	if err := s.ask(ctx, "enable", s.path); err != nil {
		return err
	}
	return s.ask(ctx, "restart", unitName)
}

func (s systemd) Stop(ctx context.Context, remove func() error) error {
	if s.Check(ctx) != nil || s.ask(ctx, "cat", unitName) != nil {
		return errors.Join(s.unlink(), remove())
	}
	if err := s.ask(ctx, "stop", unitName); err != nil {
		return err
	}
	if err := s.ask(ctx, "disable", unitName); err != nil {
		return err
	}
	return errors.Join(remove(), s.ask(ctx, "daemon-reload"))
}

// unlink disables a unit that no running systemd knows.
func (s systemd) unlink() error {
	wants := filepath.Join(filepath.Dir(s.path), loginTarget+".wants")
	err := os.Remove(filepath.Join(wants, unitName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if others, readErr := os.ReadDir(wants); err == nil && readErr == nil && len(others) == 0 {
		return os.Remove(wants)
	}
	return err
}

func (systemd) text(command Command) ([]byte, error) {
	words := command.Words
	// systemd refuses a program with one of these in its name, or reads $ there otherwise than in an argument.
	if strings.ContainsAny(words[0], `"'\$`) {
		words = append([]string{"/bin/sh", "-c", `exec "$0" "$@"`}, words...)
	}
	options := []*unit.UnitOption{
		unit.NewUnitOption("Unit", "Description", "CCE, the journal of your chats with coding agents"),
		unit.NewUnitOption("Service", "ExecStart", execLine(words)),
		unit.NewUnitOption("Service", "Restart", "on-failure"),
		unit.NewUnitOption("Service", "RestartSec", "30"),
		// The server prints its token, and other accounts may read the system's log.
		unit.NewUnitOption("Service", "StandardOutput", "null"),
		unit.NewUnitOption("Service", "StandardError", "journal"),
		unit.NewUnitOption("Install", "WantedBy", loginTarget),
	}
	for _, name := range slices.Sorted(maps.Keys(command.Env)) {
		options = append(options, unit.NewUnitOption("Service", "Environment", unitWord(name+"="+command.Env[name])))
	}
	text, err := io.ReadAll(unit.Serialize(options))
	return append([]byte("# "+mark+"\n"), text...), err
}

func (systemd) hasWords(text []byte, words []string) bool {
	return bytes.Contains(text, []byte(execLine(words)))
}

// unitWord spells a word with C's escapes, which systemd reads, and with no specifier.
func unitWord(word string) string { return strings.ReplaceAll(strconv.Quote(word), "%", "%%") }

// execLine spells a command, in which systemd would also expand variables.
func execLine(words []string) string {
	spelt := make([]string, len(words))
	for i, word := range words {
		spelt[i] = strings.ReplaceAll(unitWord(word), "$", "$$")
	}
	return strings.Join(spelt, " ")
}
