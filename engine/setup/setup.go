// Package setup connects CCE to the user's agents, and checks that all is well.
package setup

import (
	"bytes"
	"context"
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
	"cce/engine/source/agent"
)

// Request says what to install, and where.
type Request struct {
	// Workspace is a folder to install in. If it is empty, the user's own files are changed, for every workspace.
	Workspace string `json:"workspace" form:"workspace"`
	// Agents are the ids of those to set up; by default each that is found.
	Agents []string `json:"agents" form:"agents"`
	// Events are the hooks to install; by default SessionStart and Stop.
	Events  []string `json:"events" form:"events"`
	NoAgent bool     `json:"no_agent" form:"no_agent"`
	Remove  bool     `json:"remove" form:"remove"`
	// Login includes starting at login, and OnlyLogin leaves out the agents. Neither is in the API, whose server would stop itself.
	Login     bool `json:"-"`
	OnlyLogin bool `json:"-"`
}

// goRunBuild matches where go run keeps a program: in a temporary folder, or in its cache.
var goRunBuild = regexp.MustCompile(`/go-build\d*/(\w+/exe|\w\w/\w+-d)/`)

// Plan works out the changes that a request calls for, and writes nothing.
func Plan(ctx context.Context, world home.Config, request Request) (plan result.Setup, err error) {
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
	programs, err := request.programs(world)
	if err != nil {
		return plan, err
	}
	e := editor{launcher: l, events: events, removing: request.Remove, folders: madeFoldersIn(world.Home)}
	programs, plan.Skipped = e.changeable(programs)
	if request.Remove {
		plan.Foreign = l.foreignServers(programs)
	}
	var readers []string
	for _, file := range e.filesOf(programs) {
		change, needed, err := e.change(file)
		if err != nil {
			return plan, err
		}
		if needed {
			plan.Changes, readers = append(plan.Changes, change), distinct(readers, change.Programs...)
		}
	}
	if request.Login {
		if err := e.planLogin(ctx, world, &plan); err != nil {
			return result.Setup{}, err
		}
	}
	if plan.Changes == nil && plan.Skipped != nil {
		var causes []string
		for _, file := range plan.Skipped {
			causes = append(causes, file.Path+" cannot be changed: "+file.Message)
		}
		return result.Setup{}, reply.Errorf(reply.BadSettings, "Nothing was written, since %s.", strings.Join(causes, ". Also, "))
	}
	if readers != nil && !request.Remove {
		plan.Notice = result.And(readers) + " will be able to read your chats with every other agent, in all your projects, " +
			"and your cards. What an agent reads goes to its model's provider, with secrets masked."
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

// programs returns those that the request is about. A removal also clears those that are no longer found.
func (r Request) programs(world home.Config) (programs []program, err error) {
	if r.OnlyLogin {
		return nil, nil
	}
	var folder string
	if r.Workspace != "" {
		folder = world.Absolute(r.Workspace)
		if !discover.IsDir(folder) {
			return nil, reply.Errorf(reply.NotFound, "There is no folder %s.", folder)
		}
	}
	programs = programsOf(world, []string{folder})
	if len(r.Agents) > 0 {
		programs, err = ofAgents(programs, r.Agents, r.Remove)
	} else if !r.Remove {
		programs = inUse(world, programs, folder != "")
	}
	for i := range programs {
		programs[i].targets = slices.DeleteFunc(programs[i].targets, func(t target) bool {
			return r.NoAgent && t.Kind == agent.CustomAgent
		})
	}
	return programs, err
}

// editor puts CCE's part into files, or takes it out.
type editor struct {
	launcher
	// events are nil to keep those that each program has, or else to install the usual two.
	events   []string
	removing bool
	folders  madeFolders
}

// changeable leaves out each program that has a file which cannot be changed, so that none is set up by halves.
func (e editor) changeable(programs []program) (kept []program, skipped []result.Problem) {
	for _, p := range programs {
		whole := true
		for _, file := range e.filesOf([]program{p}) {
			if _, _, err := e.change(file); err != nil {
				whole, skipped = false, distinct(skipped, result.ProblemOf(file[0].Path, err))
			}
		}
		if whole {
			kept = append(kept, p)
		}
	}
	return kept, skipped
}

// filesOf groups the programs' targets by their file, which several may share, and gives each its events.
func (e editor) filesOf(programs []program) (files [][]target) {
	for _, p := range programs {
		events := e.events
		if events == nil {
			events = p.installedEvents(e.launcher)
		}
		if events == nil {
			events = usualEvents
		}
		for _, t := range p.targets {
			t.events = events
			if at := slices.IndexFunc(files, func(file []target) bool { return isSame(file[0].Path, t.Path) }); at >= 0 {
				files[at] = append(files[at], t)
			} else {
				files = append(files, []target{t})
			}
		}
	}
	return files
}

// edited returns a file's text with CCE's parts installed or removed. Nil means no file.
func (e editor) edited(file []target, text []byte) (_ []byte, err error) {
	for _, t := range file {
		switch {
		case e.removing && text == nil:
		case t.Kind == agent.CustomAgent:
			text = editedAgent(text, e.removing)
		case t.Script != nil:
			text = e.editedScript(t, text)
		case t.Kind == agent.Hooks:
			text, err = e.editedHooks(t, text)
		default:
			text, err = e.editedServers(t, text)
		}
		if err != nil {
			return nil, err
		}
	}
	return text, nil
}

// The actions of a change.
const (
	create = "create"
	update = "update"
	remove = "delete"
)

// rewrite reads a file, and returns its text before and after the edit.
func (e editor) rewrite(file []target) (before, after []byte, code encoding, err error) {
	if before, code, err = readFile(file[0].Path); err == nil {
		after, err = e.edited(file, before)
	}
	if after == nil && before != nil && isLink(file[0].Path) {
		after = emptyText(file[0]) // the link is the user's
	}
	return before, after, code, err
}

func differ(before, after []byte) bool {
	return !bytes.Equal(before, after) || (before == nil) != (after == nil)
}

func changeOf(path string, before, after []byte) result.FileChange {
	// The lines around a change may hold another server's token.
	change := result.FileChange{Path: path, Action: update, Diff: secrets.Mask(udiff.Unified(path, path, string(before), string(after)))}
	if before == nil {
		change.Action = create
	} else if after == nil {
		change.Action = remove
	}
	return change
}

func (e editor) change(file []target) (change result.FileChange, needed bool, err error) {
	before, after, _, err := e.rewrite(file)
	if err != nil || !differ(before, after) {
		return change, false, err
	}
	path := file[0].Path
	change = changeOf(path, before, after)
	var kinds, notes []string
	for _, t := range file {
		kinds, change.Programs = distinct(kinds, string(t.Kind)), distinct(change.Programs, t.program)
		if t.Note != "" && !e.removing {
			notes = distinct(notes, t.Note)
		}
	}
	change.What, change.Note = result.And(kinds), strings.Join(notes, " ")
	// A running agent may save the file while the user thinks the change over.
	change.Write = func() error {
		before, after, code, err := e.rewrite(file)
		if err != nil || !differ(before, after) {
			return err
		}
		return e.folders.write(path, after, code, file[0].mode())
	}
	return change, true, nil
}

// Apply makes those of a plan's changes that the user wants. A file that cannot be written costs only itself.
func Apply(plan result.Setup, wanted func(result.FileChange) bool) result.Setup {
	for i, change := range plan.Changes {
		if !wanted(change) {
			continue
		}
		if err := change.Write(); err != nil {
			plan.Skipped = append(plan.Skipped, result.ProblemOf(change.Path, err))
			continue
		}
		plan.Changes[i].Applied = true
	}
	return plan
}

// distinct appends those of more that list lacks.
func distinct[T comparable](list []T, more ...T) []T {
	for _, item := range more {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
