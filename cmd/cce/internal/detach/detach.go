// Package detach starts this program again, to outlive the process that does so.
package detach

import (
	"os"
	"os/exec"
)

// Start runs it in dir with none of this process's pipes, which an editor waits for.
func Start(dir string, args ...string) error {
	program, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(program, args...) //nolint:gosec,noctx // it is this program, and is to outlive its caller
	cmd.Dir, cmd.SysProcAttr = dir, detached()
	if err := cmd.Start(); err != nil {
		return err
	}
	return cmd.Process.Release()
}
