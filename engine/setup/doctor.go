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

	"cce/engine"
	"cce/engine/config"
	"cce/engine/discover"
	"cce/engine/logs"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/engine/source/raven"
)

// doctor is the state of one round of checks.
type doctor struct {
	engine   *engine.Engine
	launcher launcher
	// targets are the user's files, and those of the current folder's workspace.
	targets []target
	found   raven.Checks
}

// finding is a check without its name.
type finding struct{ status, detail, remedy string }

func ok(format string, args ...any) finding {
	return finding{status: result.CheckOK, detail: fmt.Sprintf(format, args...)}
}

func warn(detail, remedy string) finding { return finding{result.CheckWarn, detail, remedy} }
func fail(detail, remedy string) finding { return finding{result.CheckFail, detail, remedy} }

// Doctor checks that chats are found and kept and that Copilot can reach them, and records a health event.
func Doctor(ctx context.Context, eng *engine.Engine) (health result.Health, err error) {
	if err := eng.Home.Confine("the editor's settings"); err != nil {
		return health, err
	}
	d := &doctor{engine: eng, found: raven.Checks{Results: map[string]string{}}}
	if d.launcher, err = launcherOf(eng.Home.Config); err != nil {
		return health, err
	}
	d.targets = d.places(ctx)
	for _, check := range []struct {
		name string
		run  func(context.Context) (finding, error)
	}{
		{"settings", d.settings}, {"roots", d.roots}, {"journal", d.journal}, {"space", d.space}, {"index", d.index},
		{"hooks", d.hooks}, {"mcp", d.mcp}, {"extensions", d.extensions},
	} {
		found, err := check.run(ctx)
		if reply.CodeOf(err) == reply.BadSettings {
			found = fail(err.Error(), "Mend that file.")
		} else if err != nil {
			found = fail(err.Error(), "Run cce rebuild. If the check still fails, the log in "+filepath.Join(eng.Home.Config.Home, "logs")+" has more.")
		}
		health.Checks = append(health.Checks, result.Check{Name: check.name, Status: found.status, Detail: found.detail, Remedy: found.remedy})
		d.found.Results[check.name] = found.status
	}
	return health, d.record(ctx, health)
}

func (d *doctor) places(ctx context.Context) []target {
	world := d.engine.Home.Config
	folders := []string{world.Dir}
	// A catalog that cannot be read is for the checks to report.
	if project, err := d.engine.Projects.At(ctx, world.Dir); err == nil {
		folders = append(folders, project.LocalFolders()...)
	}
	targets := userTargets(world.Env)
	for _, folder := range slices.Compact(folders) {
		targets = append(targets, workspaceTargets(folder)...)
	}
	return targets
}

func (d *doctor) record(ctx context.Context, health result.Health) error {
	_, summary := health.Summary()
	d.engine.Home.Log.Write(ctx, slog.LevelInfo, logs.Health, "health", "summary", summary)
	if !d.found.JournalWritable {
		return nil
	}
	for _, t := range d.targets {
		if text, err := t.read(); t.kind == agent && err == nil && text != nil {
			d.found.ParticipantRegistered = true
		}
	}
	return d.engine.OwnChats.RecordHealth(ctx, d.found)
}

func (d *doctor) settings(context.Context) (finding, error) {
	if _, err := d.engine.Home.Settings(); err != nil {
		return finding{}, err
	}
	unknown, err := config.UnknownKeys(d.engine.Home.Config.Home)
	if unknown != nil {
		return warn("These keys in "+d.engine.Home.SettingsPath()+" have no effect: "+strings.Join(unknown, ", ")+".",
			"Check their spelling against docs/cli.md. Another program's keys can stay."), err
	}
	return ok("Every setting is understood."), err
}

func (d *doctor) roots(ctx context.Context) (finding, error) {
	status, err := d.engine.Status.Get(ctx)
	if err != nil {
		return finding{}, err
	}
	if status.Failure != "" {
		status.Errors = status.Errors[1:] // the journal's check names it
	}
	ranked, err := d.engine.Windows.Workspaces(ctx)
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
		return warn(fmt.Sprintf("%s cannot be read, such as %s: %s.", result.Count(len(status.Errors), "file"), status.Errors[0].Path, status.Errors[0].Message),
			"cce status lists them all. Check their permissions, or take a root that is gone out of the settings."), err
	case len(status.Warnings) > 0:
		return warn(fmt.Sprintf("Not every chat file is whole, such as %s: %s.", status.Warnings[0].Path, status.Warnings[0].Message),
			"cce status lists them all. The journal keeps what it has read of them. Restore a file from a backup, or delete it if it is of no use."), err
	case places == nil:
		return warn("No chat file was found in "+result.Count(len(status.Roots), "place")+".", "cce status lists them. Add your editor's folder with --root, or under Settings."), err
	case names == nil:
		return ok("%s.", strings.Join(places, "; ")), err
	}
	return ok("%s. Workspaces rank: %s.", strings.Join(places, "; "), strings.Join(names, ", ")), err
}

func (d *doctor) journal(ctx context.Context) (finding, error) {
	const probe = "probe"
	dir := d.engine.Journal.ModelCache()
	if err := cmp.Or(d.engine.Store.CheckSaving(), errors.Join(dir.Write(probe, []byte("CCE can write here.\n")), dir.Remove(probe))); err != nil {
		return fail(err.Error(), "Free some space, or give your account the right to write to "+d.engine.Store.JournalPath()+"."), nil
	}
	d.found.JournalWritable = true
	// Another check names a status that cannot be had.
	if status, _ := d.engine.Status.Get(ctx); len(status.Damage) > 0 {
		return fail(status.Damage[0].Path+" was damaged when it was last checked: "+status.Damage[0].Message+".", "Run cce repair."), nil
	} else if status.Offer != "" {
		return warn(status.Offer, "It removes nothing without --yes."), nil
	}
	return ok("A file could be written to %s.", d.engine.Store.JournalPath()), nil
}

// Free space below which a warning, and then a failure, is due.
const (
	lowSpace = 1 << 30
	noSpace  = 50 << 20
)

func (d *doctor) space(context.Context) (finding, error) {
	free, err := freeBytes(d.engine.Store.JournalPath())
	detail, remedy := result.Number(free>>20)+" MiB are free.", "Free some space, or move the journal and name it with CCE_HOME."
	switch {
	case free < noSpace:
		return fail(detail, remedy), err
	case free < lowSpace:
		return warn(detail, remedy), err
	}
	return ok("%s", detail), err
}

func (d *doctor) index(ctx context.Context) (finding, error) {
	files, turns, err := d.engine.Status.Lag(ctx)
	if files+turns == 0 {
		return ok("The journal and the search index are up to date."), err
	}
	return warn(fmt.Sprintf("Still to read: %s. Still to index: %s.", result.Count(files, "file"), result.Count(turns, "turn")),
		"Run cce sync, or leave cce running. A search brings the index up first."), err
}

func (d *doctor) extensions(context.Context) (finding, error) {
	settings, err := d.engine.Home.Settings()
	installed := discover.Extensions(d.engine.Home.Config.Env)
	for _, id := range settings.Recorders {
		named := regexp.MustCompile(`(?i)^` + regexp.QuoteMeta(strings.ToValidUTF8(id, "")) + `-\d+\.`)
		if slices.ContainsFunc(installed, func(folder string) bool { return named.MatchString(filepath.Base(folder)) }) {
			d.found.KnownConflicts = append(d.found.KnownConflicts, id)
		}
	}
	if d.found.KnownConflicts != nil {
		return warn("These record chats too: "+strings.Join(d.found.KnownConflicts, ", ")+".",
			"If chats go missing from the editor, disable them; or take them out of the setting knownChatRecorderExtensions."), err
	}
	return ok("Of %s, none is in the setting knownChatRecorderExtensions.", result.Count(len(installed), "installed extension")), err
}
