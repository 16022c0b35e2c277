package exclude

import (
	"encoding/hex"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cce/engine/chat"
	"cce/engine/discover"
)

func rules(userHome string, list ...string) *Rules {
	return New(list, discover.NewScanner(discover.Env{}), filepath.Join(userHome, ".ck3raven"), userHome)
}

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func want(t *testing.T, r *Rules, workspace chat.Workspace, excluded bool) {
	t.Helper()
	if got, err := r.Excludes(workspace); got != excluded || err != nil {
		t.Errorf("%q of %+v: got %v, %v", r.entries[0].text, workspace, got, err)
	}
}

func TestAnEntryCoversAFolderAndThoseBelow(t *testing.T) {
	t.Parallel()
	workspace := chat.Workspace{Key: "k", Name: "API", Path: "/home/ann/café/Payroll/API"}
	for entry, excluded := range map[string]bool{
		"api": true, "k": true, "payroll": true, "payroll/": true, "pay*": true, "café/payroll": true, "cafe\u0301": true, "*": true,
		"~/café": true, "/home/ann/café/": true, "~/café/*": true, "/home/*/café": true, "~/play/../café": true, "/": true,
		"file:///home/ann/caf%C3%A9": true, `\\wsl.localhost\Ubuntu\home\ann\café`: true, chat.WorkspaceKey("", "/home/ann/café"): true,
		"pay": false, "roll": false, "c*l": false, "ann": false, "~/caf": false, "/home/*/play": false, "~/café/payroll/api/docs": false, "/payroll": false,
	} {
		want(t, rules("/home/ann", entry), workspace, excluded)
	}
	want(t, rules("/home/ann", `C:\Work`), chat.Workspace{Path: "/mnt/c/work/payroll", Remote: "wsl+ubuntu"}, true)
	want(t, rules("/home/ann", "~/payroll"), chat.Workspace{Key: "1f", Name: "payroll"}, true)
	want(t, rules("/home/ann", "~/work/*"), chat.Workspace{Key: "1f", Name: "payroll"}, false)
}

func TestPatternsAndHomeVariablesCoverTheFolderItself(t *testing.T) {
	t.Parallel()
	for _, entry := range []string{
		"~/payroll/**", "~/payroll/*", "~/payroll/**/*", "~/payroll/**/", `~\payroll\*`, "payroll/**", "**/payroll", "**/payroll/**", "~/**/payroll",
		"$HOME/payroll", "${HOME}/payroll/*", "${userHome}/payroll", `%USERPROFILE%\payroll`, `$env:USERPROFILE\payroll`,
	} {
		for path, excluded := range map[string]bool{"/home/ann/payroll": true, "/home/ann/payroll/api": true, "/home/ann/payroll-docs": false, "/home/ann": false} {
			want(t, rules("/home/ann", entry), chat.Workspace{Path: path}, excluded)
		}
	}
	want(t, rules("/home/ann", "$HOMEWORK"), chat.Workspace{Path: "/home/ann/work"}, false)
}

func TestADevContainerStandsForItsHostsFolder(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		host, suffix, path, entry string
		excluded                  bool
	}{
		{"/srv/payroll", "", "/workspaces/payroll", "/srv/payroll", true},
		{"/srv/payroll", "", "/app", "payroll", true},
		{"/srv/payroll", "@ssh-remote+box", "/app", "/srv", true},
		{`{"hostPath":"c:\\work\\payroll","localDocker":false}`, "", "/app", `C:\work\payroll`, true},
		{`{"hostPath":"\\\\wsl$\\Ubuntu\\srv\\payroll"}`, "", "/app", "/srv/payroll", true},
		{"/srv/work", "", "/workspaces/work/payroll", "/srv/work/payroll", true},
		{"/srv/work", "", "/workspaces/work/shop", "/srv/work/payroll", false},
		{"/srv/payroll-docs", "", "/app", "/srv/payroll", false},
	} {
		remote := "dev-container+" + hex.EncodeToString([]byte(c.host)) + c.suffix
		want(t, rules("/home/ann", c.entry), chat.Workspace{Remote: remote, Path: c.path}, c.excluded)
	}
}

func TestAMultiRootWorkspaceStandsForItsMembers(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	payroll := filepath.ToSlash(filepath.Join(home, "payroll"))
	for text, excluded := range map[string]bool{
		"\ufeff{// mine\r\n\"folders\": [{\"path\": \".\"}, {\"path\": \"../payroll\"},]}": true,
		`{"folders": [{"path": "..\\payroll\\api"}]}`:                                      true,
		`{"folders": [{"path": "` + payroll + `"}]}`:                                       true,
		`{"folders": [{"uri": "file:///` + strings.TrimPrefix(payroll, "/") + `"}]}`:       true,
		`{"folders": [{"path": "payroll"}, {"path": "../payroll-docs"}]}`:                  false,
	} {
		for _, name := range []string{"all.code-workspace", "workspace.json"} {
			file := filepath.Join(home, "sets", name)
			write(t, file, text)
			want(t, rules(home, "~/payroll"), chat.Workspace{Path: file}, excluded)
		}
	}
}

func TestWithoutItsFileAMultiRootWorkspaceGoesByTheChat(t *testing.T) {
	t.Parallel()
	workspace := chat.Workspace{Remote: "ssh-remote+box", Path: "/srv/nowhere/all.code-workspace"}
	for path, excluded := range map[string]bool{"/srv/payroll/pay.go": true, "/srv/shop/cart.go": false} {
		reading := chat.Reading{Turns: []chat.Turn{{Parts: []chat.Part{{Path: path}}}}}
		if got, err := rules("/home/ann", "/srv/payroll").ExcludesReading(workspace, reading); got != excluded || err != nil {
			t.Errorf("%s: got %v, %v", path, got, err)
		}
	}
}

func TestLinksAndKeysLeadToTheFolder(t *testing.T) {
	t.Parallel()
	home := t.TempDir()
	write(t, filepath.Join(home, "data", ".ck3raven", "config.json"), `{"Journal": {"WorkspaceID": "wages"}}`)
	want(t, rules(home, "wages"), chat.Workspace{Path: filepath.Join(home, "data", "api")}, true)
	if err := os.Symlink(filepath.Join(home, "data"), filepath.Join(home, "link")); err != nil {
		t.Skip(err)
	}
	want(t, rules(home, "~/link"), chat.Workspace{Path: filepath.Join(home, "data")}, true)
	want(t, rules(home, "~/data"), chat.Workspace{Path: filepath.Join(home, "link")}, true)
}

func TestAFileThatCouldExcludeAndIsNotUnderstoodIsADoubt(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ file, text, workspace, cause string }{
		{"all.code-workspace", `{"folders": [`, "all.code-workspace", "not valid JSON"},
		{"shop/.ck3raven/config.json", `{"exlude": true}`, "shop/api", `"exlude"`},
		{"shop/.ck3raven/config.json", `{"journal": {"workspceId": "wages"}}`, "shop", `"workspaceId"`},
	} {
		home := t.TempDir()
		write(t, filepath.Join(home, c.file), c.text)
		got, err := rules(home, "wages").Excludes(chat.Workspace{Path: filepath.Join(home, c.workspace)})
		if got || err == nil || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%s: got %v, %v", c.text, got, err)
		}
	}
}

func TestTheSettingsOfAnotherHomeAreNoProjects(t *testing.T) {
	t.Parallel()
	other := t.TempDir()
	write(t, filepath.Join(other, ".ck3raven", "config.json"), `{"exclude": ["diary"]}`)
	write(t, filepath.Join(other, ".ck3raven", "journals", "journal.json"), `{"format_version": 2}`)
	want(t, rules(t.TempDir(), "wages"), chat.Workspace{Path: filepath.Join(other, "shop")}, false)
}
