package web_test

import (
	"net/http"
	"os"
	"strings"
	"testing"
)

func TestBrowserSetsARemoteAndShowsTheMachines(t *testing.T) {
	t.Parallel()
	const passphrase = "correct horse"
	laptop, desktop, folder := newSite(t, refundChat()), newSite(t), t.TempDir()
	b := laptop.open("/settings")
	for _, field := range [][2]string{{"url", folder}, {"name", "laptop"}, {"passphrase", passphrase}} {
		b.click(`#remote-settings input[name="`+field[0]+`"]`, "")
		b.write(field[1])
	}
	b.click("button", "Start syncing")
	b.sees("body", "type its passphrase twice")
	b.expectComplaints("400")
	b.click(`#remote-settings input[name="again"]`, "")
	b.write(passphrase)
	b.click("button", "Start syncing")
	b.sees("#remote-settings", "This machine, laptop, syncs with")
	if kept := b.eval("document.documentElement.outerHTML + JSON.stringify(sessionStorage)"); strings.Contains(kept, passphrase) {
		t.Error("the page keeps the passphrase")
	}
	laptop.send(http.MethodPost, "/api/v1/sync", "").is(t, http.StatusOK, "Remote: sent")

	set := func(passphrase string) answer {
		return desktop.send(http.MethodPost, "/api/v1/remote",
			`{"url":"`+strings.ReplaceAll(folder, `\`, `\\`)+`","name":"desktop","passphrase":"`+passphrase+`"}`)
	}
	set("wrong horse").is(t, http.StatusForbidden, "passphrase is wrong")
	set(passphrase).is(t, http.StatusOK)
	desktop.save(refundChat())
	desktop.send(http.MethodPost, "/api/v1/sync", "").is(t, http.StatusOK)
	desktop.get("/api/v1/sessions?machine=laptop").is(t, http.StatusOK, `"machines":["desktop","laptop"]`)
	desktop.get("/api/v1/sessions?machine=server").is(t, http.StatusOK, `"total":0`)

	b.visit("/sources")
	b.click("button", "Sync now")
	b.sees("#sources tr", "desktop")
	must(t, os.RemoveAll(folder))
	laptop.send(http.MethodPost, "/api/v1/sync", "").is(t, http.StatusOK, "safe on this machine")
	b.sees("#sources .banner", "is not there")
	b.visit("/sessions")
	b.sees("#list .chip", "desktop")
}
