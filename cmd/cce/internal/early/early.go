// Package early is the part of cce that runs before the libraries are initialised, which takes
// several times as long as a hook does. A hook begins and ends here.
//
// Go initialises, of the packages whose imports are done, the first by import path. So this one
// precedes bleve, SQLite and the clients as long as it needs nothing of package net, which they all
// wait for. TestAHookEndsBeforeTheLibrariesAreInitialised sees to that.
package early

import (
	"cmp"
	"os"
	"path/filepath"

	"cce/engine/chat"
	"cce/engine/reply"
)

func init() {
	if call, isHook := hookIn(os.Args[1:]); isHook {
		call.run()
		os.Exit(0)
	}
	putOffCollecting()
}

// Home returns the full path of CCE's home, given the value of --home.
func Home(flag string) (string, error) {
	if _, err := os.UserHomeDir(); flag == "" && err != nil {
		return "", reply.Errorf(reply.BadRequest, "Your home folder is unknown. Name the journal's with --home or CCE_HOME.")
	}
	return absolute(cmp.Or(flag, "~/.ck3raven"))
}

func absolute(path string) (string, error) {
	userHome, _ := os.UserHomeDir() // few paths need it
	return filepath.Abs(chat.ExpandHome(path, userHome))
}
