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
)

const setUpAgain = "Run cce setup, with --workspace if the file is a workspace's."

func unreadable(t target, err error) finding {
	return fail(t.path+": "+result.ProblemOf(t.path, err).Message, "Mend that file.")
}

func (c *checkup) hooks(ctx context.Context) (finding, error) {
	var places, events []string
	for _, t := range c.targets {
		var file hookFile
		if t.kind != hooks {
			continue
		}
		if err := parseFile(t, &file); err != nil {
			return unreadable(t, err), nil
		}
		if installed := file.installed(); installed != nil {
			places, events = append(places, t.path), installed
			program := launcher{program: c.launcher.program, windows: c.launcher.windows}.shellLine()
			if !strings.HasPrefix(file.command(installed[0]), program+" ") {
				return fail("The hooks in "+t.path+" run another program than this CCE.", setUpAgain), nil
			}
		}
	}
	backlog, err := c.Journal.HookQueue.Backlog(ctx)
	where := strings.Join(events, " and ") + " in " + strings.Join(places, " and ")
	switch {
	case places == nil:
		return warn("No hook is installed, so chats are saved only while CCE runs.", "Run cce setup."), err
	case len(places) > 1:
		return warn("Hooks are installed twice, so a chat gets its context twice: "+strings.Join(places, " and ")+".",
			"Run cce setup --remove for one of them."), err
	case !backlog.LastSeen.Known():
		return warn(where+"; none has run yet.",
			"Start a new chat. If none runs then either, a policy or the setting chat.hookFilesLocations may have turned hooks off."), err
	}
	return ok("%s; last seen %s.", where, lastSeen(backlog.LastSeen)), err
}

func lastSeen(at chat.Time) string { return at.Local().Format("2006-01-02 15:04") }

// mcp starts only this program, whatever a file names: a workspace's may come from anyone.
func (c *checkup) mcp(ctx context.Context) (finding, error) {
	var places []string
	for _, t := range c.targets {
		if t.kind != mcpEntry {
			continue
		}
		entry, err := t.registered()
		if err != nil {
			return unreadable(t, err), nil
		}
		if entry == nil {
			continue
		}
		if program, err := exec.LookPath(entry.Command); err != nil ||
			!sameFile(program, c.launcher.program) || !slices.Contains(entry.Args, "mcp") {
			detail := fmt.Sprintf("The server %s in %s runs %q, which is not this CCE's mcp command.", serverName, t.path, entry.Command)
			return fail(detail, setUpAgain), nil //nolint:nilerr // it is the finding
		}
		places = append(places, t.path)
	}
	if places == nil {
		return warn("The MCP server is not registered, so Copilot cannot search your chats.", "Run cce setup."), nil
	}
	tools, err := c.listTools(ctx)
	if err != nil {
		detail := "cce mcp does not answer: " + err.Error()
		return fail(detail, "Run cce mcp in a terminal to see why."), nil //nolint:nilerr // it is the finding
	}
	c.found.ToolsRegistered = true
	return ok("Registered in %s, and answers with %s: %s.", strings.Join(places, " and "),
		result.Count(len(tools), "tool"), strings.Join(tools, ", ")), nil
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
