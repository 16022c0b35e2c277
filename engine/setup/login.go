package setup

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"cce/engine/home"
	"cce/engine/login"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/engine/source"
)

// harmlessVariables bear on the server and hold no secret. Those that say where chats are come from the agents.
var harmlessVariables = []string{"PATH", "TZ", "WSL_DISTRO_NAME", "AWS_PROFILE", "AWS_SHARED_CREDENTIALS_FILE"}

// withheldVariables bear on it too, but may hold a secret, and so are written to no file.
var withheldVariables = []string{
	"CCE_MODEL_URL", "CCE_MODEL", "CCE_MODEL_KEY", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "HTTPS_PROXY", "https_proxy",
}

// loginCommand serves this journal. A login lacks the shell's variables, and without them would miss the chats that they point to.
func loginCommand(world home.Config, l launcher) login.Command {
	command := login.Command{Words: []string{l.program, "--home", world.Home}, Env: map[string]string{}}
	for _, root := range world.Roots {
		command.Words = append(command.Words, "--root", world.Absolute(root))
	}
	command.Words = append(command.Words, "serve", "--no-open")
	noting := world.Env
	noting.Getenv = func(name string) string {
		value := world.Env.Getenv(name)
		if value != "" {
			command.Env[name] = value
		}
		return value
	}
	for _, a := range source.Agents() {
		a.Roots(noting)
	}
	for _, name := range harmlessVariables {
		noting.Getenv(name)
	}
	return command
}

// planLogin adds the change, if one is due, that makes CCE start at login or no longer.
func (e editor) planLogin(ctx context.Context, world home.Config, plan *result.Setup) error {
	entry := login.Of(world.Env)
	if !filepath.IsAbs(entry.Path) {
		if e.removing {
			return nil
		}
		return reply.Errorf(reply.BadRequest, "CCE cannot start at login, since your home folder is unknown.")
	}
	if !e.removing {
		if err := entry.Check(ctx); err != nil {
			return reply.Errorf(reply.BadRequest, "CCE cannot start at login, since %w.", err)
		}
	}
	before, _, err := readFile(entry.Path)
	var change *result.FileChange
	if err == nil && e.removing {
		change = e.loginRemoval(ctx, entry, before)
	} else if err == nil {
		change, err = e.loginInstallation(ctx, world, entry, before)
	}
	if err != nil {
		plan.Skipped = append(plan.Skipped, result.ProblemOf(entry.Path, err))
	} else if change != nil {
		change.What, change.Programs = result.StartAtLogin, []string{entry.Name()}
		plan.Changes = append(plan.Changes, *change)
	}
	return nil
}

func (e editor) loginInstallation(ctx context.Context, world home.Config, entry login.Entry, before []byte) (*result.FileChange, error) {
	if before != nil && !login.IsMarked(before) {
		return nil, errors.New("it is your own; turn it off and delete it to make room for setup's")
	}
	after, err := entry.Text(loginCommand(world, e.launcher))
	if err != nil || (!differ(before, after) && entry.State(ctx) == login.On) {
		return nil, err
	}
	change := changeOf(entry.Path, before, after)
	change.Note = "CCE starts now and at each login, with no browser. Plain cce opens its dashboard."
	if world.Env.OS == "windows" {
		change.Note = "From your next login on, CCE runs in a minimised window, with no browser. Plain cce opens its dashboard."
	}
	unseen := slices.DeleteFunc(slices.Clone(withheldVariables), func(name string) bool { return world.Env.Getenv(name) == "" })
	if len(unseen) > 0 {
		change.Note += fmt.Sprintf(" It does not get this shell's %s: keep a model under Settings, and a bucket's keys in ~/.aws/credentials.",
			result.And(unseen))
	}
	change.Write = func() error {
		if err := e.folders.write(entry.Path, after, encoding{}, 0o600); err != nil {
			return err
		}
		err := entry.Start(ctx)
		if err != nil && before == nil {
			return errors.Join(err, e.removeLogin(context.WithoutCancel(ctx), entry))
		}
		return err
	}
	return &change, nil
}

// loginRemoval leaves alone a file that is the user's own.
func (e editor) loginRemoval(ctx context.Context, entry login.Entry, before []byte) *result.FileChange {
	if !login.IsMarked(before) {
		return nil
	}
	change := changeOf(entry.Path, before, nil)
	change.Write = func() error { return e.removeLogin(ctx, entry) }
	return &change
}

func (e editor) removeLogin(ctx context.Context, entry login.Entry) error {
	return entry.Stop(ctx, func() error { return e.folders.write(entry.Path, nil, encoding{}, 0) })
}

// login warns only of an entry that does not do its job: to have none is fine.
func (c *checkup) login(ctx context.Context) (finding, error) {
	const again = "Run cce setup --login."
	world := c.Home.Config
	entry := login.Of(world.Env)
	text, _, err := readFile(entry.Path)
	switch {
	case err != nil:
		return unreadable(entry.Path, err), nil
	case text == nil:
		return ok("CCE does not start at login. cce setup --login has it do so."), nil
	case !login.IsMarked(text):
		return ok("%s is your own, and was not checked.", entry.Path), nil
	case !entry.Has("--home", world.Home):
		return ok("%s starts CCE for another journal than this.", entry.Path), nil
	case !entry.Has(c.launcher.program):
		return fail(entry.Path+" starts another program than this CCE.", again), nil
	}
	if err := entry.Check(ctx); err != nil {
		return warn(fmt.Sprintf("%s has no effect, since %s.", entry.Path, err), "cce setup --login --remove takes it out."), nil
	}
	switch {
	case entry.State(ctx) == login.Off:
		return warn(entry.Path+" is turned off in "+entry.Name()+".", again), nil
	case c.Status.Server.URL() == "":
		return warn(entry.Path+" starts CCE at login, but none is running now.", "Run cce, which also tells if it cannot start."), nil
	}
	return ok("%s starts CCE at login, and it is running.", entry.Path), nil
}
