package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"cce/engine/config"
	"cce/engine/discover"
	"cce/engine/home"
	"cce/engine/ingest"
	"cce/engine/journal"
	"cce/engine/logs"
	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/engine/source"
	"cce/engine/source/agent"
	"cce/engine/source/raven"
	"cce/engine/status"
	"cce/engine/store"
	"cce/engine/textfile"
	"cce/engine/window"
)

// Doctor checks that chats are found and kept, and that each agent can reach them.
type Doctor struct {
	Home     *home.Home
	Journal  *journal.Journal
	Store    *store.Store
	Projects *query.Projects
	OwnChats *ingest.OwnChats
	Windows  *window.Service
	Status   *status.Service
	Remote   interface {
		Status(context.Context) (result.Remote, error)
	}
}

// checkup is the state of one round of checks.
type checkup struct {
	*Doctor
	launcher launcher
	// programs have the user's files, and those of the current folder's workspace.
	programs []program
	found    raven.Checks
}

// finding is a check without its name.
type finding struct{ status, detail, remedy string }

func ok(format string, args ...any) finding {
	return finding{status: result.CheckOK, detail: fmt.Sprintf(format, args...)}
}

func warn(detail, remedy string) finding { return finding{result.CheckWarn, detail, remedy} }
func fail(detail, remedy string) finding { return finding{result.CheckFail, detail, remedy} }

// Run makes every check, and records a health event.
func (d *Doctor) Run(ctx context.Context) (health result.Health, err error) {
	if err := d.Home.Confine("the editor's settings"); err != nil {
		return health, err
	}
	c := &checkup{Doctor: d, found: raven.Checks{Results: map[string]string{}}}
	if c.launcher, err = launcherOf(d.Home.Config); err != nil {
		return health, err
	}
	c.programs = c.places(ctx)
	for _, check := range []struct {
		name string
		run  func(context.Context) (finding, error)
	}{
		{"settings", c.settings}, {"roots", c.roots}, {"journal", c.journal}, {"space", c.space}, {"index", c.index},
		{"hooks", c.hooks}, {"mcp", c.mcp}, {"extensions", c.extensions}, {"remote", c.remote}, {"login", c.login},
	} {
		found, err := check.run(ctx)
		if reply.CodeOf(err) == reply.BadSettings {
			found = fail(err.Error(), "Mend that file.")
		} else if err != nil {
			found = fail(err.Error(),
				"Run cce rebuild. If the check still fails, the log in "+filepath.Join(d.Home.Config.Home, "logs")+" has more.")
		}
		health.Checks = append(health.Checks,
			result.Check{Name: check.name, Status: found.status, Detail: found.detail, Remedy: found.remedy})
		c.found.Results[check.name] = found.status
	}
	return health, c.record(ctx, health)
}

// remote goes by the last round, and makes no request.
func (c *checkup) remote(ctx context.Context) (finding, error) {
	remote, err := c.Remote.Status(ctx)
	switch {
	case remote.URL == "":
		return ok("None is set, so the journal is only on this machine."), err
	case remote.Failure != "":
		return warn("The last sync with it failed: "+remote.Failure, "Mend that, and run cce sync."), err
	case len(remote.Problems) > 0:
		return warn(remote.Problems[0].Path+": "+remote.Problems[0].Message+".", "Run cce verify --remote."), err
	}
	_, summary := remote.Summary()
	return ok("%s", summary), err
}

func (c *checkup) places(ctx context.Context) []program {
	world := c.Home.Config
	folders := []string{world.Dir}
	// A catalog that cannot be read is for the checks to report.
	if project, err := c.Projects.At(ctx, world.Dir); err == nil {
		folders = append(folders, project.LocalFolders()...)
	}
	return inUse(world, programsOf(world, append([]string{""}, slices.Compact(folders)...)), false)
}

func (c *checkup) record(ctx context.Context, health result.Health) error {
	_, summary := health.Summary()
	c.Home.Log.Write(ctx, slog.LevelInfo, logs.Health, "health", "summary", summary)
	if !c.found.JournalWritable {
		return nil
	}
	for _, p := range c.programs {
		for _, t := range p.holding(agent.CustomAgent) {
			if text, _, err := readFile(t.Path); err == nil && text != nil {
				c.found.ParticipantRegistered = true
			}
		}
	}
	return c.OwnChats.RecordHealth(ctx, c.found)
}

func (c *checkup) settings(context.Context) (finding, error) {
	if _, err := c.Home.Settings(); err != nil {
		return finding{}, err
	}
	unknown, err := config.UnknownKeys(c.Home.Config.Home)
	if unknown != nil {
		return warn("These keys in "+c.Home.SettingsPath()+" have no effect: "+strings.Join(unknown, ", ")+".",
			"Check their spelling against docs/reference/cli.md. Another program's keys can stay."), err
	}
	return ok("Every setting is understood."), err
}

func (c *checkup) roots(ctx context.Context) (finding, error) {
	status, err := c.Status.Get(ctx)
	if err != nil {
		return finding{}, err
	}
	if status.Failure != "" {
		status.Errors = status.Errors[1:] // the journal's check names it
	}
	ranked, err := c.Windows.Workspaces(ctx)
	var places, names []string
	for _, root := range status.Roots {
		if root.Files > 0 {
			places = append(places, result.Count(root.Files, "chat file")+" in "+root.Path)
		}
	}
	for _, workspace := range ranked[:min(len(ranked), 3)] {
		names = append(names, workspace.Name)
	}
	switch {
	case len(status.Errors) > 0:
		return warn(fmt.Sprintf("%s cannot be read, such as %s: %s.", result.Count(len(status.Errors), "file"),
			status.Errors[0].Path, status.Errors[0].Message),
			"cce status lists them all. "+remedyForFile(status.Errors[0].Path)), err
	case len(status.Warnings) > 0:
		return warn(fmt.Sprintf("Not every chat file is whole, such as %s: %s.", status.Warnings[0].Path, status.Warnings[0].Message),
			"cce status lists them all. The journal keeps what it has read of them. "+
				"Restore a file from a backup, or delete it if it is of no use."), err
	case places == nil:
		return warn("No chat file was found in "+result.Count(len(status.Roots), "place")+".",
			"cce status lists them. Add your editor's folder with --root, or under Settings."), err
	case names == nil:
		return ok("%s.", strings.Join(places, "; ")), err
	}
	return ok("%s. Workspaces rank: %s.", strings.Join(places, "; "), strings.Join(names, ", ")), err
}

// remedyForFile tells a file that cannot be opened from one whose content cannot be read.
func remedyForFile(path string) string {
	if file, err := textfile.Open(discover.FileOf(path)); err == nil && file.Close() == nil {
		return "This one opens, so the fault is in its content. Restore it from a backup, or close its agent and move it away."
	}
	return "Check their permissions, or take a root that is gone out of the settings."
}

func (c *checkup) journal(ctx context.Context) (finding, error) {
	const probe = "probe"
	dir := c.Journal.ModelCache()
	if err := cmp.Or(c.Store.CheckSaving(), errors.Join(dir.Write(probe, []byte("CCE can write here.\n")), dir.Remove(probe))); err != nil {
		return fail(err.Error(), "Free some space, or give your account the right to write to "+c.Journal.Path()+"."), nil
	}
	c.found.JournalWritable = true
	// Another check names a status that cannot be had.
	if status, _ := c.Status.Get(ctx); len(status.Damage) > 0 {
		return fail(status.Damage[0].Path+" was damaged when it was last checked: "+status.Damage[0].Message+".", "Run cce repair."), nil
	} else if status.ScrubReminder != "" {
		return warn(status.ScrubReminder, "It removes nothing without --yes."), nil
	}
	return ok("A file could be written to %s.", c.Journal.Path()), nil
}

// Free space below which a warning, and then a failure, is due.
const (
	lowSpace = 1 << 30
	noSpace  = 50 << 20
)

func (c *checkup) space(context.Context) (finding, error) {
	free, err := freeBytes(c.Journal.Path())
	detail, remedy := result.Number(free>>20)+" MiB are free.", "Free some space, or move the journal and name it with CCE_HOME."
	switch {
	case free < noSpace:
		return fail(detail, remedy), err
	case free < lowSpace:
		return warn(detail, remedy), err
	}
	return ok("%s", detail), err
}

func (c *checkup) index(ctx context.Context) (finding, error) {
	files, turns, err := c.Status.Lag(ctx)
	if files+turns == 0 {
		return ok("The journal and the search index are up to date."), err
	}
	return warn(fmt.Sprintf("Still to read: %s. Still to index: %s.", result.Count(files, "file"), result.Count(turns, "turn")),
		"Run cce sync, or leave cce running. A search brings the index up first."), err
}

func (c *checkup) extensions(context.Context) (finding, error) {
	settings, err := c.Home.Settings()
	installed := source.Extensions(c.Home.Config.Env)
	for _, id := range settings.Recorders {
		named := regexp.MustCompile(`(?i)^` + regexp.QuoteMeta(strings.ToValidUTF8(id, "")) + `-\d+\.`)
		if slices.ContainsFunc(installed, func(folder string) bool { return named.MatchString(filepath.Base(folder)) }) {
			c.found.KnownConflicts = append(c.found.KnownConflicts, id)
		}
	}
	if c.found.KnownConflicts != nil {
		return warn("These record chats too: "+strings.Join(c.found.KnownConflicts, ", ")+".",
			"If chats go missing from the editor, disable them; or take them out of the setting knownChatRecorderExtensions."), err
	}
	return ok("Of %s, none is in the setting knownChatRecorderExtensions.", result.Count(len(installed), "installed extension")), err
}
