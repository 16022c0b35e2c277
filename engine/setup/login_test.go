//go:build unix

package setup_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "cce/engine/enginetest"
	"cce/engine/home"
	"cce/engine/login"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/engine/setup"
)

// machine is a world whose PATH has only stand-ins for the managers.
type machine struct {
	*World
	env    map[string]string
	system string
}

func newMachine(t *testing.T, system string) machine {
	t.Helper()
	env := map[string]string{}
	m := machine{New(t, env), env, system}
	env["PATH"], env["USERPROFILE"] = m.Path("bin"), m.User
	m.Write("bin/calls", "")
	for _, name := range []string{"systemctl", "launchctl"} {
		m.OK(os.Symlink(Must(filepath.Abs("testdata/"+name)), m.Path("bin/"+name)))
	}
	return m
}

func (m machine) config() home.Config {
	config := m.Config()
	config.Env.OS = m.system
	return config
}

func (m machine) entry() string { return login.Of(m.config().Env).Path }

func (m machine) plan(remove bool) (result.Setup, error) {
	return setup.Plan(m.T.Context(), m.config(), setup.Request{Login: true, OnlyLogin: true, Remove: remove})
}

// apply returns the summary, and what the manager was told to do.
func (m machine) apply(remove bool) (summary, calls string) {
	m.Write("bin/calls", "")
	_, summary = setup.Apply(Must(m.plan(remove)), all).Summary()
	return summary, strings.Join(strings.Fields(m.Read("bin/calls")), " ")
}

func (m machine) has(path string) bool { return ErrOf(os.Lstat(m.Path(path))) == nil }

func TestStartingAtLoginIsPreviewedInstalledAndUndone(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ system, file, start, restart, stop string }{
		{"linux", ".config/systemd/user/cce.service", "enable restart", "enable restart", "stop disable daemon-reload"},
		{"darwin", "Library/LaunchAgents/cce.plist", "enable bootstrap", "bootout enable bootstrap", "bootout"},
		{"windows", "AppData/Roaming/Microsoft/Windows/Start Menu/Programs/Startup/cce.cmd", "", "", ""},
	} {
		t.Run(c.system, func(t *testing.T) {
			t.Parallel()
			m := newMachine(t, c.system)
			m.env["CODEX_HOME"], m.env["CCE_MODEL_KEY"], m.env["EDITOR"] = m.Path("moved"), "hunter2", "vi"
			change := Must(m.plan(false)).Changes[0]
			m.Holds("the preview", change.Diff, "--home", m.HomeDir, "--no-open", "CODEX_HOME", "!EDITOR")
			m.Holds("its note", change.Note, "does not get this shell's CCE_MODEL_KEY")
			m.Equal("the file and the calls after planning", []any{m.has(c.file), m.Read("bin/calls")}, []any{false, ""})

			summary, calls := m.apply(false)
			m.Equal("installing", []string{summary, calls}, []string{"Made 1 of 1 change. cce doctor checks the result.", c.start})
			m.Holds("the file", m.Read(c.file), "serve", "!hunter2")
			m.Equal("a second plan", len(Must(m.plan(false)).Changes), 0)

			m.env["CODEX_HOME"] = m.Path("moved again")
			_, calls = m.apply(false)
			m.Equal("the calls of an update", calls, c.restart)

			_, calls = m.apply(true)
			top, _, _ := strings.Cut(c.file, "/")
			m.Equal("the calls and the folder after removing", []any{calls, m.has(top)}, []any{c.stop, false})
			summary, calls = m.apply(true)
			m.Equal("removing again", []string{summary, calls}, []string{"There is nothing to change.", ""})
		})
	}
}

func TestAnEntryThatCannotStartIsNotLeftBehind(t *testing.T) {
	t.Parallel()
	for _, system := range []string{"linux", "darwin"} {
		m := newMachine(t, system)
		m.Write("bin/broken", "")
		summary, _ := m.apply(false)
		m.Holds("the summary", summary, "Nothing was written", "says: It will not start.")
		m.Equal("whether the file's folder is there", m.has(filepath.Dir(m.entry())), false)
	}
}

func TestWithNoServiceManagerSetupSaysSoAndStillRemoves(t *testing.T) {
	t.Parallel()
	m := newMachine(t, "linux")
	m.apply(false)
	link := m.Path(".config/systemd/user/default.target.wants/cce.service")
	m.OK(os.Mkdir(filepath.Dir(link), 0o700))
	m.OK(os.Symlink(m.entry(), link))

	m.Write("bin/absent", "")
	m.Refused(reply.BadRequest, ErrOf(m.plan(false)), "no service manager", "Failed to connect to bus", "cce serve --no-open")
	m.env["WSL_DISTRO_NAME"], m.env["PATH"] = "Debian", ""
	m.Refused(reply.BadRequest, ErrOf(m.plan(false)), "systemctl is not on the PATH", "/etc/wsl.conf")
	m.apply(true)
	m.Equal("whether anything is left", m.has(".config"), false)
}

func TestAUnitOfTheUsersOwnIsLeftAlone(t *testing.T) {
	t.Parallel()
	const unit = "[Service]\nExecStart=cce serve --no-open\n"
	m := newMachine(t, "linux")
	m.Write(m.entry(), unit)
	m.Refused(reply.BadSettings, ErrOf(m.plan(false)), m.entry(), "your own")
	_, calls := m.apply(true)
	m.Equal("the file and the calls", []string{m.Read(m.entry()), calls}, []string{unit, ""})
}

func TestTheDoctorAndTheStatusTellOfTheEntry(t *testing.T) {
	t.Parallel()
	m := newMachine(t, "linux")
	m.Restart() // with the stand-ins on its PATH
	want := func(status, detail, path string) {
		t.Helper()
		checks := Must(m.Doctor.Run(t.Context())).Checks
		check := checks[len(checks)-1]
		m.Holds("the check", check.Name+" "+check.Status+" "+check.Detail, "login "+status, detail)
		m.Equal("the status", Must(m.Status.Get(t.Context())).Login, path)
	}
	want("ok", "does not start at login", "")
	m.apply(false)
	want("warn", "none is running now", m.entry())
	Must(m.Server.Claim(t.Context()))
	m.OK(m.Server.Publish(t.Context(), "http://127.0.0.1:1"))
	want("ok", "it is running", m.entry())

	m.Write("bin/enabled", "")
	want("warn", "turned off in systemd", m.entry())
	m.Equal("the changes that turn it on", len(Must(m.plan(false)).Changes), 1)
	m.Write("bin/absent", "")
	want("warn", "no service manager", m.entry())
	m.Write(m.entry(), strings.Replace(m.Read(m.entry()), `ExecStart="`, `ExecStart="/old`, 1))
	want("fail", "another program", m.entry())
	m.Write(m.entry(), strings.Replace(m.Read(m.entry()), ".ck3raven", ".ck3raven-work", 1))
	want("ok", "another journal", "")
}
