package early

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"cce/cmd/cce/internal/detach"
	"cce/engine/hook"
	"cce/engine/logs"
	"cce/engine/source/protocol"
)

// hookCall is a command line that names the hook command.
type hookCall struct {
	home, event, agent string
	roots              []string
}

// hookIn passes over any flag that it does not know.
func hookIn(args []string) (call hookCall, isHook bool) {
	call.home = os.Getenv("CCE_HOME")
	var words []string
	for i := 0; i < len(args); i++ {
		flag, value, joined := strings.Cut(args[i], "=")
		if (flag == "--home" || flag == "--root" || flag == "--agent") && !joined && i+1 < len(args) {
			i++
			value = args[i]
		}
		switch {
		case flag == "--home":
			call.home = value
		case flag == "--agent":
			call.agent = value
		case flag == "--root":
			call.roots = append(call.roots, value)
		case !strings.HasPrefix(flag, "-"):
			words = append(words, args[i])
		}
	}
	if len(words) > 1 {
		call.event = words[1]
	}
	return call, len(words) > 0 && words[0] == "hook" && !slices.Contains(args, "--help") && !slices.Contains(args, "-h")
}

// hookPatience ends a hook whose stdin never does, well before its editor would.
const hookPatience = 8 * time.Second

// run reports a failure to the log alone.
func (c hookCall) run() {
	signal.Ignore(syscall.SIGPIPE)
	home, err := Home(c.home)
	if err != nil {
		return // with no home there is no log either
	}
	ctx, cancel := context.WithTimeoutCause(context.Background(), hookPatience, errors.New("it did not finish in time"))
	defer cancel()
	done := make(chan error, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				done <- fmt.Errorf("it crashed: %v", cause)
			}
		}()
		dir, _ := os.Getwd() // it only stands in for a folder that stdin leaves out
		done <- hook.Run(ctx, hook.Call{
			Home: home, Protocol: protocol.Of(c.agent), Event: c.event, Dir: dir,
			Stdin: os.Stdin, Stdout: os.Stdout, StartSync: func() error { return c.startSync(home) },
		})
	}()
	select {
	case err = <-done:
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	if err != nil {
		log := logs.Open(home, logs.MainFile, os.Getenv)
		log.Write(context.WithoutCancel(ctx), slog.LevelWarn, logs.Hook, "a hook failed", "error", err)
	}
}

func (c hookCall) startSync(home string) error {
	args := []string{"sync", "--worker", "--home", home}
	for _, root := range c.roots {
		root, err := absolute(root)
		if err != nil {
			return err
		}
		args = append(args, "--root", root)
	}
	return detach.Start(home, args...)
}
