//go:build linux

package main

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"cce/engine/result"
)

// measureImages asks for the images of the largest log: its first, its last, which takes the rest of the parse, and then all.
func (b *bench) measureImages(ctx context.Context) {
	logs := b.logs()
	if b.err != nil {
		return
	}
	largest, own := logs[len(logs)-1], *b
	own.home = b.path("pictured")
	own.copyInto(filepath.Join(own.home, ".config", "Code", "User", "workspaceStorage", "w"), largest.path)
	own.time(own.cce(ctx, own.home, "images", "sync"))
	s := own.serve(ctx, "images")
	defer func() { s.stop(); b.check(own.err) }()
	session := "/sessions/" + url.PathEscape(strings.TrimSuffix(filepath.Base(largest.path), ".jsonl"))
	shown, _ := call[result.Session](ctx, s, http.MethodGet, session)
	var images []string
	for _, turn := range shown.Session.Turns {
		images = slices.AppendSeq(images, turn.Images())
	}
	work := fmt.Sprintf("%d images of a %d MB log", len(images), largest.size/1e6)
	if len(images) == 0 {
		s.report(work, "nothing to measure")
		return
	}
	image := func(i int) time.Duration { return s.timed(ctx, http.MethodGet, session+"/images/"+images[i]) }
	first, last := image(0), image(len(images)-1)
	median, p95 := percentiles(len(images), image)
	s.report(work, "first %s, then the last %s; later median %s, p95 %s", ms(first), ms(last), ms(median), ms(p95))
}
