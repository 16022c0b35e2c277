package remote

import (
	"context"
	"time"

	"cce/engine/activity"
	"cce/engine/textfile"
)

const (
	// A server looks for a change of its own each tick, and sends one at most once in sendEvery, so that a chat in progress makes few packs.
	tick      = 2 * time.Second
	sendEvery = 10 * time.Second
	// fetchEvery is how often it asks the remote otherwise. After each failure it waits twice as long, up to longestWait.
	fetchEvery  = 30 * time.Second
	longestWait = 5 * time.Minute
)

// Watch sends and fetches until ctx ends. A round that fails is logged, shown by Status and tried again.
func (s *Service) Watch(ctx context.Context) {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	var last time.Time
	var settings, revision string
	for backoff := time.Duration(0); ; {
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
		}
		set, waited := textfile.Stamp(s.settingsPath()), time.Since(last)
		if task, _ := s.Activity.Progress(); set == "" || task.Task == activity.TaskReading || task.Task == activity.TaskRebuilding {
			continue
		}
		now, err := s.Store.Revision(ctx)
		due := waited >= backoff && (waited >= fetchEvery || (now != revision && waited >= sendEvery))
		if err != nil || (!due && set == settings) {
			continue
		}
		report, err := s.Exchange(ctx)
		s.Home.LogFault(ctx, err)
		last, settings, revision = time.Now(), set, now
		backoff = min(max(2*backoff, fetchEvery), longestWait)
		if report != nil && report.Failure == "" {
			backoff = 0
		}
	}
}
