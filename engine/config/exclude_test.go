package config

import (
	"testing"

	"cce/engine/chat"
)

func TestExcludes(t *testing.T) {
	t.Parallel()
	workspace := chat.Workspace{Key: "k", Name: "Payroll", Path: "/home/u/work/payroll"}
	for entry, want := range map[string]bool{
		"payroll": true, "k": true, "~/work": true, "/home/u/work/": true, "~/work/*": true, "pay*": true, "/home/*/work": true,
		"pay": false, "~/wor": false, "/home/*/play": false, "~/work/payroll/docs": false,
	} {
		if got := (Settings{Exclude: []string{entry}}).Excludes(workspace, "/home/u"); got != want {
			t.Errorf("%q gave %v", entry, got)
		}
	}
}
