//go:build unix

package detach

import "syscall"

// detached gives a process a session of its own, so that it outlives its parent's group.
func detached() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
