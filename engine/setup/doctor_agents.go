package setup

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"cce/engine/chat"
	"cce/engine/result"
	"cce/engine/source/agent"
)

const setUpAgain = "Run cce setup, with --workspace if the file is a workspace's."

func unreadable(path string, err error) finding {
	return fail(path+": "+result.ProblemOf(path, err).Message+".", "Mend that file.")
}

// joined makes one finding of several, with the worst first.
func joined(findings []finding) (all finding) {
	var details, remedies []string
	for _, status := range []string{result.CheckFail, result.CheckWarn, result.CheckOK} {
		for _, f := range findings {
			if f.status != status {
				continue
			}
			if all.status == "" {
				all.status = status
			}
			details, remedies = distinct(details, f.detail), distinct(remedies, f.remedy)
		}
	}
	all.detail, all.remedy = strings.Join(details, " "), strings.TrimSpace(strings.Join(remedies, " "))
	return all
}

// obstacle reports what keeps a program from using what a file holds.
func (p *program) obstacle(t target) (found finding, blocked bool) {
	if p.Obstacle == nil {
		return found, false
	}
	reason := p.Obstacle(t.ConfigFile)
	return warn(p.Name+" will not use "+string(t.Kind)+": "+reason, "Change that in "+p.Name+"."), reason != ""
}

// lacking names a program, and the file of a kind in which the user's own entry would be.
func (p *program) lacking(kind agent.ConfigKind) string {
	return p.Name + " (" + p.holding(kind)[0].Path + ")"
}

// hooks checks each program's own files, since one that another program reads proves nothing.
func (c *checkup) hooks(ctx context.Context) (finding, error) {
	var findings []finding
	var lacking, working []string
	for _, p := range c.programs {
		places, events, faults := c.hooksOf(p)
		switch {
		case faults != nil:
			findings = append(findings, faults...)
		case places != nil:
			working = distinct(working, result.And(events)+" in "+places[0])
		case len(p.holding(agent.Hooks)) > 0:
			lacking = distinct(lacking, p.lacking(agent.Hooks))
		}
	}
	if lacking != nil {
		findings = append(findings, warn("No hook is installed for "+result.And(lacking)+
			", so chats there get no context, and are saved only while CCE runs.", "Run cce setup."))
	}
	backlog, err := c.Journal.HookQueue.Backlog(ctx)
	switch where := strings.Join(working, "; "); {
	case working == nil && findings == nil:
		return ok("No agent that was found has hooks."), err
	case working == nil:
	case backlog.LastSeen.Known():
		findings = append(findings, ok("%s; last seen %s.", where, lastSeen(backlog.LastSeen)))
	default:
		findings = append(findings, warn(where+"; none has run yet.",
			"Start a new chat. If none runs then either, a policy or one of the agent's settings may have turned hooks off."))
	}
	return joined(findings), err
}

// hooksOf returns the files in which a program has CCE's hooks, their events, and what is wrong with them.
func (c *checkup) hooksOf(p program) (places, events []string, faults []finding) {
	var inWorkspace []bool
	for _, t := range p.holding(agent.Hooks) {
		found, err := c.launcher.hooksIn(t)
		if err != nil {
			faults = append(faults, unreadable(t.Path, err))
		}
		if found.taken {
			faults = append(faults, warn(t.Path+" is a script of your own, which does not run CCE.",
				"Have it run "+c.launcher.line(t, c.launcher.words(hookArgs(t)...)...)+", or move it and run cce setup."))
		}
		if found.events == nil {
			continue
		}
		places, events, inWorkspace = append(places, t.Path), distinct(events, found.events...), distinct(inWorkspace, t.inWorkspace)
		if found.stale {
			faults = append(faults, fail("The hooks in "+t.Path+" run another program than this CCE.", setUpAgain))
		} else if obstacle, blocked := p.obstacle(t); blocked {
			faults = append(faults, obstacle)
		}
	}
	if len(inWorkspace) > 1 {
		faults = append(faults, warn("Hooks are installed twice, so a chat gets its context twice: "+result.And(places)+".",
			"Run cce setup --remove for one of them."))
	}
	return places, events, faults
}

func lastSeen(at chat.Time) string { return at.Local().Format("2006-01-02 15:04") }

// mcp starts only this program, whatever a file names: a workspace's may come from anyone.
func (c *checkup) mcp(ctx context.Context) (finding, error) {
	var findings []finding
	var lacking, places []string
	for _, p := range c.programs {
		switch own, faults := c.serversOf(p); {
		case faults != nil:
			findings = append(findings, faults...)
		case own != nil:
			places = distinct(places, own...)
		case len(p.holding(agent.MCPServer)) > 0:
			lacking = distinct(lacking, p.lacking(agent.MCPServer))
		}
	}
	if lacking != nil {
		findings = append(findings,
			warn("The MCP server is not registered for "+result.And(lacking)+", so your chats cannot be searched there.", "Run cce setup."))
	}
	if places == nil {
		return joined(findings), nil
	}
	tools, err := c.listTools(ctx)
	answer := ok("Registered in %s, and answers with %s: %s.", result.And(places),
		result.Count(len(tools), "tool"), strings.Join(tools, ", "))
	if err != nil {
		answer = fail("cce mcp does not answer: "+err.Error()+".", "Run cce mcp in a terminal to see why.")
	}
	c.found.ToolsRegistered = err == nil
	return joined(append(findings, answer)), nil
}

// serversOf returns the files in which a program has CCE's server, and what is wrong with them.
func (c *checkup) serversOf(p program) (places []string, faults []finding) {
	for _, t := range p.holding(agent.MCPServer) {
		var entry *server
		text, _, err := readFile(t.Path)
		if err == nil {
			entry, err = serverIn(t, text)
		}
		if err != nil {
			faults = append(faults, unreadable(t.Path, err))
		}
		if entry == nil {
			continue
		}
		places = append(places, t.Path)
		command := strings.Join(entry.words[:min(1, len(entry.words))], "")
		started, _ := exec.LookPath(command) // one that is not there is not this one
		obstacle, blocked := p.obstacle(t)
		detail := fmt.Sprintf("The server %s in %s runs %q, which is not this CCE's mcp command.", agent.ServerName, t.Path, command)
		switch {
		case !c.launcher.owns(entry):
			faults = append(faults, fail(detail, "Rename that server or take it out, and run cce setup."))
		case !isSame(started, c.launcher.program):
			faults = append(faults, fail(detail, setUpAgain))
		case entry.off:
			faults = append(faults, warn("The server "+agent.ServerName+" is turned off in "+t.Path+".", "Turn it on there."))
		case blocked:
			faults = append(faults, obstacle)
		}
	}
	return places, faults
}

const mcpPatience = 30 * time.Second

func (c *checkup) listTools(ctx context.Context) (names []string, err error) {
	ctx, cancel := context.WithTimeout(ctx, mcpPatience)
	defer cancel()
	args := append(slices.Clone(c.launcher.flags), "mcp")
	command := exec.CommandContext(ctx, c.launcher.program, args...) //nolint:gosec // it is this program
	session, err := sdk.NewClient(&sdk.Implementation{Name: "cce doctor", Version: c.Home.Config.Version},
		nil).Connect(ctx, &sdk.CommandTransport{Command: command}, nil)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, session.Close()) }()
	listed, err := session.ListTools(ctx, nil)
	if err != nil {
		return nil, err
	}
	for _, tool := range listed.Tools {
		names = append(names, tool.Name)
	}
	return names, nil
}
