// Package setup connects CCE to the user's editor, and checks that all is well.
package setup

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"cce/engine/chat"
	"cce/engine/discover"
	"cce/engine/home"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/engine/secrets"
	"cce/engine/source"
	"cce/engine/source/agent"
	"cce/engine/textfile"
)

// Request says what to install, and where.
type Request struct {
	// Workspace is a folder to install in. If it is empty, the user's own files are changed, for every workspace.
	Workspace string `json:"workspace" form:"workspace"`
	// Events are the hooks to install; by default SessionStart and Stop.
	Events  []string `json:"events" form:"events"`
	NoAgent bool     `json:"no_agent" form:"no_agent"`
	Remove  bool     `json:"remove" form:"remove"`
}

// target is a file that can hold something of CCE's.
type target struct {
	path string
	kind agent.ConfigKind
	// servers is the member of an MCP file that lists them.
	servers string
	// inWorkspace tells a workspace's file from the user's.
	inWorkspace bool
}

const (
	mcpEntry    = agent.MCPServer
	hooks       = agent.Hooks
	customAgent = agent.CustomAgent
)

// targetsOf returns the agents' files for a workspace's folder, or the user's own if folder is empty.
func targetsOf(env discover.Env, folder string) (targets []target) {
	for _, file := range source.ConfigFiles(env, folder) {
		targets = append(targets, target{file.Path, file.Kind, file.Servers, folder != ""})
	}
	return targets
}

// read returns nothing for a file that is missing.
func (t target) read() ([]byte, error) {
	text, err := textfile.Read(t.path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return text, err
}

// launcher is how an editor is to start this CCE.
type launcher struct {
	program string
	// flags repeat those of this run that choose the journal and the roots.
	flags   []string
	windows bool
}

func launcherOf(world home.Config) (launcher, error) {
	program, err := os.Executable()
	// A link on the PATH outlives an upgrade, where the file that it leads to may not.
	if onPath, lookErr := exec.LookPath("cce"); lookErr == nil && filepath.IsAbs(onPath) && sameFile(onPath, program) {
		program = onPath
	}
	l := launcher{program: program, windows: world.Env.OS == "windows"}
	if world.Home != filepath.Join(world.Env.Home(), ".ck3raven") {
		l.flags = []string{"--home", world.Home}
	}
	for _, root := range world.Roots {
		l.flags = append(l.flags, "--root", world.Absolute(root))
	}
	return l, err
}

func sameFile(a, b string) bool {
	first, firstErr := os.Stat(a)
	second, secondErr := os.Stat(b)
	return firstErr == nil && secondErr == nil && os.SameFile(first, second)
}

// goRunBuild matches where go run keeps a program: in a temporary folder, or in its cache.
var goRunBuild = regexp.MustCompile(`/go-build\d*/(\w+/exe|\w\w/\w+-d)/`)

// Plan works out the changes that a request calls for, and writes nothing.
func Plan(world home.Config, request Request) (plan result.Setup, err error) {
	l, err := launcherOf(world)
	if err != nil {
		return plan, err
	}
	if goRunBuild.MatchString(filepath.ToSlash(l.program)) && !request.Remove {
		return plan, reply.Errorf(reply.BadRequest, "This CCE is a temporary build of go run. Install it first, with go install ./cmd/cce.")
	}
	events, err := request.events()
	if err != nil {
		return plan, err
	}
	targets := targetsOf(world.Env, "")
	if request.Workspace != "" {
		folder := world.Absolute(request.Workspace)
		if info, err := os.Stat(folder); err != nil || !info.IsDir() {
			return plan, reply.Errorf(reply.NotFound, "There is no folder %s.", folder)
		}
		targets = targetsOf(world.Env, folder)
	}
	for _, t := range slices.DeleteFunc(targets, func(t target) bool { return t.kind == customAgent && request.NoAgent }) {
		before, err := t.read()
		var after []byte
		if err == nil {
			after, err = t.edited(before, l, events, request.Remove)
		}
		if err != nil {
			return result.Setup{}, reply.Errorf(reply.BadSettings, "Nothing was written, since %s cannot be changed: %s.",
				t.path, result.ProblemOf(t.path, err).Message)
		}
		if !bytes.Equal(before, after) {
			plan.Changes = append(plan.Changes, t.change(before, after))
		}
	}
	return plan, nil
}

func (r Request) events() (events []string, err error) {
	for _, name := range r.Events {
		at := slices.IndexFunc(chat.HookEvents(), func(event string) bool { return strings.EqualFold(event, strings.TrimSpace(name)) })
		if at < 0 {
			return nil, reply.Errorf(reply.BadRequest, "There is no hook %q: use %s.", name, strings.Join(chat.HookEvents(), ", "))
		}
		events = append(events, chat.HookEvents()[at])
	}
	return events, nil
}

// The actions of a change.
const (
	create = "create"
	update = "update"
	remove = "delete"
)

func (t target) change(before, after []byte) result.FileChange {
	change := result.FileChange{Path: t.path, What: string(t.kind), Action: update, After: after}
	// The lines around a change may hold another server's token.
	change.Diff = secrets.Mask(udiff.Unified(t.path, t.path, string(before), string(after)))
	if before == nil {
		change.Action = create
	} else if after == nil {
		change.Action = remove
	}
	return change
}

// Apply makes those of a plan's changes that the user wants.
func Apply(plan result.Setup, wanted func(result.FileChange) bool) (_ result.Setup, err error) {
	for i, change := range plan.Changes {
		if !wanted(change) {
			continue
		}
		if change.Action == remove {
			err = os.Remove(change.Path)
		} else {
			err = textfile.Replace(change.Path, change.After, 0o644)
		}
		if err != nil {
			return plan, fmt.Errorf("%s %s: %w", change.Action, change.Path, err)
		}
		plan.Changes[i].Applied = true
	}
	return plan, nil
}
