//go:build linux

package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"cce/engine/chat"
	"cce/engine/reply"
	"cce/engine/result"
)

type server struct {
	*bench
	command *exec.Cmd
	url     string
}

func (b *bench) serve(ctx context.Context, name string, args ...string) *server {
	args = append([]string{"serve", "--no-open", "--no-auth", "--addr", "127.0.0.1:0"}, args...)
	s := &server{bench: b, command: b.cce(ctx, b.home, name, args...)}
	stdout, err := s.command.StdoutPipe()
	if err == nil {
		err = s.command.Start()
	}
	if err == nil {
		s.url, err = bufio.NewReader(stdout).ReadString('\n')
	}
	s.url = strings.TrimRight(s.url, "/\n")
	b.check(err)
	return s
}

func (s *server) stop() {
	if s.command.Process != nil {
		s.check(errors.Join(s.command.Process.Signal(os.Interrupt), s.command.Wait()))
	}
}

// request sends a POST's query as its form.
func (s *server) request(ctx context.Context, method, path string) (body []byte, took time.Duration) {
	began, form := time.Now(), ""
	if method == http.MethodPost {
		path, form, _ = strings.Cut(path, "?")
	}
	request, err := http.NewRequestWithContext(ctx, method, s.url+path, strings.NewReader(form))
	s.check(err)
	if s.err != nil {
		return nil, 0
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	response, err := http.DefaultClient.Do(request)
	s.check(err)
	if err != nil {
		return nil, 0
	}
	body, err = io.ReadAll(response.Body)
	s.check(errors.Join(err, response.Body.Close()))
	if response.StatusCode != http.StatusOK {
		s.check(fmt.Errorf("%s: %s: %.200s", path, response.Status, body))
	}
	return body, time.Since(began)
}

func call[T any](ctx context.Context, s *server, method, path string) (data T, took time.Duration) {
	body, took := s.request(ctx, method, "/api/v1"+path)
	if s.err == nil {
		s.check(json.Unmarshal(body, &reply.Reply{Data: &data}))
	}
	return data, took
}

// measureFirstPaint starts on an empty journal, and times pages and marks while it fills.
func (b *bench) measureFirstPaint(ctx context.Context) {
	began := time.Now()
	s := b.serve(ctx, "painted")
	defer s.stop()
	for page := []byte(nil); b.err == nil && !strings.Contains(string(page), `href="/sessions/`); time.Sleep(20 * time.Millisecond) {
		page, _ = s.request(ctx, http.MethodGet, "/")
	}
	b.report("First sessions on screen under serve", "%s", ms(time.Since(began)))
	for _, during := range [][3]string{{"Timeline", http.MethodGet, "/"}, {"Bookmark", http.MethodPost, "/api/v1/bookmark?session=last"}} {
		median, p95 := percentiles(20, func(int) time.Duration {
			time.Sleep(50 * time.Millisecond)
			return s.timed(ctx, during[1], during[2])
		})
		b.report(during[0]+" meanwhile", "median %s, p95 %s", ms(median), ms(p95))
	}
}

func (s *server) timed(ctx context.Context, method, path string) time.Duration {
	_, took := s.request(ctx, method, path)
	return took
}

func (b *bench) measureServer(ctx context.Context) {
	// The active sessions are copies of three logs of middling size, in a root of their own.
	logs := b.logs()
	var active []string
	for _, log := range logs[len(logs)/2 : min(len(logs)/2+3, len(logs))] {
		active = append(active, b.copyInto(b.path("active"), log.path))
	}
	s := b.serve(ctx, "full", "--root", b.path("active"))
	defer s.stop()
	s.request(ctx, http.MethodPost, "/api/v1/sync")
	list, _ := call[result.Sessions](ctx, s, http.MethodGet, "/sessions?limit=0")
	if b.err != nil {
		return
	}
	longest := slices.MaxFunc(list.Sessions, func(a, b *chat.SessionSummary) int { return cmp.Compare(a.TurnCount, b.TurnCount) })
	s.measureSearch(ctx, longest.ID)
	for _, page := range [][2]string{{"Timeline", "/"}, {"Session list", "/sessions"}} {
		_, p95 := percentiles(100, func(int) time.Duration { return s.timed(ctx, http.MethodGet, page[1]) })
		b.report(page[0], "p95 %s", ms(p95))
	}
	// Each request is for other turns, so that remembered colours do not flatter it.
	_, p95 := percentiles(40, func(i int) time.Duration {
		return s.timed(ctx, http.MethodGet, "/sessions/"+url.PathEscape(longest.ID)+"?turn="+strconv.Itoa(1+i*37%longest.TurnCount))
	})
	b.report(fmt.Sprintf("Reader of the %d-turn session", longest.TurnCount), "p95 %s", ms(p95))
	s.measureWindows(ctx, active)
	s.measureIdle()
}

var wordPattern = regexp.MustCompile(`\b[a-z]{3,}\b`)

// measureSearch takes its words from a session: its commonest, the 100th and
// 101st, and the one of its least used that the fewest turns have.
func (s *server) measureSearch(ctx context.Context, session string) {
	shown, _ := call[result.Session](ctx, s, http.MethodGet, "/sessions/"+url.PathEscape(session))
	counts := map[string]int{}
	for _, turn := range shown.Session.Turns {
		for _, word := range wordPattern.FindAllString(turn.Answer, -1) {
			counts[word]++
		}
	}
	words := slices.SortedFunc(maps.Keys(counts), func(a, b string) int { return cmp.Or(counts[b]-counts[a], cmp.Compare(a, b)) })
	if len(words) < 200 {
		s.check(errors.New("the longest session has too few words to search for"))
		return
	}
	search := func(query string) (result.Search, time.Duration) {
		return call[result.Search](ctx, s, http.MethodGet, "/search?limit=20&q="+url.QueryEscape(query))
	}
	rare := slices.MinFunc(words[len(words)-50:], func(a, b string) int {
		x, _ := search(a)
		y, _ := search(b)
		return x.Total - y.Total
	})
	queries := [][2]string{{"a rare word", rare}, {"two words", words[99] + " " + words[100]}, {"a very common word", words[0]}}
	for _, query := range queries {
		found, _ := search(query[1])
		median, p95 := percentiles(100, func(int) time.Duration { _, took := search(query[1]); return took })
		s.report("Search: "+query[0], "median %s, p95 %s (%q, %d turns)", ms(median), ms(p95), query[1], found.Total)
	}
}

func (s *server) measureWindows(ctx context.Context, active []string) {
	const rounds = 9
	var closes []time.Duration
	starts, _ := percentiles(rounds, func(int) time.Duration {
		started := s.timed(ctx, http.MethodPost, "/api/v1/windows?workspace=all")
		for _, log := range active {
			s.appendTurn(log)
		}
		closed, took := call[result.WindowChange](ctx, s, http.MethodPost, "/windows/close")
		closes = append(closes, took)
		if closed.Window.SessionCount != len(active) {
			s.check(fmt.Errorf("the window has %d sessions, not %d", closed.Window.SessionCount, len(active)))
		}
		time.Sleep(time.Second)
		return started
	})
	// The first close replays its sessions from their start, as one from the command line does.
	first := closes[0]
	slices.Sort(closes)
	s.report(fmt.Sprintf("Window on all, %d sessions active", len(active)),
		"median start %s, close %s; first close %s", ms(starts), ms(closes[rounds/2]), ms(first))
}

// idleSpan takes in several full scans, also of a large home.
const idleSpan = time.Minute

// measureIdle reads the kernel's counts. The bytes include the catalog's own pages.
func (s *server) measureIdle() {
	counters := func() (ticks, read int) {
		stat, statErr := os.ReadFile(fmt.Sprintf("/proc/%d/stat", s.command.Process.Pid))
		traffic, ioErr := os.ReadFile(fmt.Sprintf("/proc/%d/io", s.command.Process.Pid))
		s.check(errors.Join(statErr, ioErr))
		if s.err != nil {
			return 0, 0
		}
		var user, system int
		fields := strings.Fields(string(stat))
		_, err := fmt.Sscanf(fields[13]+" "+fields[14]+" "+string(traffic), "%d %d rchar: %d", &user, &system, &read)
		s.check(err)
		return user + system, read
	}
	time.Sleep(5 * time.Second)
	ticksBefore, readBefore := counters()
	time.Sleep(idleSpan)
	ticks, read := counters()
	// A tick is a hundredth of a second, so ticks a second are percent of a core.
	s.report("Idle server", "%.2f%% of a core, %d bytes read in %s",
		float64(ticks-ticksBefore)/idleSpan.Seconds(), read-readBefore, idleSpan)
}
