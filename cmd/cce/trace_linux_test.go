package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// syscallInfo is the start of Linux's struct ptrace_syscall_info, for a call's entry.
type syscallInfo struct {
	op     uint8
	_      [23]byte
	number uint64
	args   [6]uint64
}

// isWrite reports whether a thread is about to change a journal. Writes inside
// the catalog's and the index's files are their libraries' to make safe.
func isWrite(thread int) bool {
	var call syscallInfo
	_, _, errno := syscall.Syscall6(syscall.SYS_PTRACE, unix.PTRACE_GET_SYSCALL_INFO, uintptr(thread), unsafe.Sizeof(call), uintptr(unsafe.Pointer(&call)), 0, 0)
	if errno != 0 || call.op != unix.PTRACE_SYSCALL_INFO_ENTRY {
		return false
	}
	switch call.number {
	case unix.SYS_RENAMEAT, unix.SYS_RENAMEAT2, unix.SYS_UNLINKAT:
		return true
	case unix.SYS_WRITE, unix.SYS_PWRITE64, unix.SYS_FTRUNCATE:
		file, _ := os.Readlink(fmt.Sprintf("/proc/%d/fd/%d", thread, call.args[0]))
		return strings.Contains(file, "/journals/") && !strings.Contains(file, "/cache/derived-")
	}
	return false
}

// killAtWrite runs a command and kills it in place of its nth write. It reports false if the command made fewer.
func killAtWrite(cmd *exec.Cmd, n int) (killed bool, err error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	process, err := os.StartProcess(cmd.Path, cmd.Args, &os.ProcAttr{Dir: cmd.Dir, Env: cmd.Env, Files: []*os.File{nil, nil, nil}, Sys: &syscall.SysProcAttr{Ptrace: true, Setpgid: true}})
	if err != nil {
		return false, err
	}
	for first := true; ; first = false {
		var status syscall.WaitStatus
		thread, err := syscall.Wait4(-process.Pid, &status, syscall.WALL, nil)
		switch {
		case errors.Is(err, syscall.EINTR):
			continue
		case err != nil:
			return killed, err
		case !status.Stopped() && thread == process.Pid:
			return killed, process.Release()
		case !status.Stopped():
			continue
		case first:
			if err := syscall.PtraceSetOptions(thread, unix.PTRACE_O_TRACECLONE|unix.PTRACE_O_TRACESYSGOOD|unix.PTRACE_O_EXITKILL); err != nil {
				return false, err
			}
		}
		signal := status.StopSignal()
		if signal == syscall.SIGTRAP|0x80 && isWrite(thread) {
			if n--; n == 0 {
				killed = process.Kill() == nil
			}
		}
		if signal&^0x80 == syscall.SIGTRAP || signal == syscall.SIGSTOP {
			signal = 0
		}
		_ = syscall.PtraceSyscall(thread, int(signal)) // it fails once the thread has been killed
	}
}
