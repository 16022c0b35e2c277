package login

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"cce/engine/chat"
	"cce/engine/discover"
)

// patience is how long a manager gets to answer, or to stop CCE.
const patience = 30 * time.Second

// tool is a manager's program, as the machine's PATH has it.
type tool struct {
	name string
	env  discover.Env
}

// run returns what the program printed. That is in the error too.
func (t tool) run(ctx context.Context, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	for _, folder := range filepath.SplitList(t.env.Getenv("PATH")) {
		program, err := exec.LookPath(filepath.Join(folder, t.name))
		if err != nil || !filepath.IsAbs(program) {
			continue
		}
		command := exec.CommandContext(ctx, program, args...) //nolint:gosec // it is the system's own
		command.WaitDelay = time.Second
		out, err := command.CombinedOutput()
		if said := strings.TrimSuffix(chat.CollapseSpace(string(out)), "."); err != nil && said != "" {
			return "", fmt.Errorf("%s says: %s", t.name, said)
		} else if err != nil {
			return "", fmt.Errorf("%s %s: %w", t.name, strings.Join(args, " "), err)
		}
		return string(out), nil
	}
	return "", fmt.Errorf("%s is not on the PATH", t.name)
}

// do runs the program for its effect.
func (t tool) do(ctx context.Context, args ...string) error {
	_, err := t.run(ctx, args...)
	return err
}
