package web_test

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/launcher"
	"github.com/go-rod/rod/lib/proto"

	"cce/engine/enginetest/thorough"
)

// patience is how long a page gets to do anything. It is a limit, not a measure.
const patience = 60 * time.Second

var chromium struct {
	once     sync.Once
	launcher *launcher.Launcher
	browser  *rod.Browser
	err      error
	// turn lets one test at a time have the screen, since a hidden tab drops its events.
	turn sync.Mutex
}

func TestMain(m *testing.M) {
	m.Run()
	if chromium.launcher != nil {
		chromium.launcher.Kill()
		chromium.launcher.Cleanup()
	}
}

func findChromium() string {
	for _, name := range []string{os.Getenv("CCE_CHROMIUM"), "chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	return ""
}

func launch(path string) {
	chromium.launcher = launcher.New().Bin(path).Leakless(false).NoSandbox(os.Geteuid() == 0).
		Set("disable-gpu").Set("disable-quic").Set("disable-component-update").
		// No name resolves, so not even a failing test can reach another host.
		Set("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
	var address string
	if address, chromium.err = chromium.launcher.Launch(); chromium.err == nil {
		chromium.browser = rod.New().ControlURL(address).NoDefaultDevice()
		chromium.err = chromium.browser.Connect()
	}
}

// tab is a page in real Chromium. Its test fails on any console error, policy
// violation, dialog or request to another host.
type tab struct {
	*rod.Page
	t    *testing.T
	site *site

	mu sync.Mutex
	// complaints holds what the browser objected to.
	complaints []string
}

// quickBrowserTests cover the main job, and are those that the plain run takes.
var quickBrowserTests = []string{
	"TestBrowserMainJob", "TestBrowserSearches", "TestBrowserReaderShowsEveryKindOfPart", "TestBrowserMarksATurnAndUndoesIt",
	"TestBrowserFollowsALiveSession", "TestBrowserKeepsHostileTextInert",
}

func (s *site) open(path string) *tab {
	t := s.t
	t.Helper()
	if !slices.Contains(quickBrowserTests, t.Name()) {
		thorough.Only(t)
	}
	binary := findChromium()
	if binary == "" && thorough.On() {
		t.Fatal("Chromium is required, and was not found")
	} else if binary == "" {
		t.Skip("skipping a browser test: no Chromium on PATH or in CCE_CHROMIUM")
	}
	chromium.once.Do(func() { launch(binary) })
	must(t, chromium.err)
	chromium.turn.Lock()
	t.Cleanup(chromium.turn.Unlock)

	private, err := chromium.browser.Incognito()
	must(t, err)
	must(t, proto.BrowserGrantPermissions{BrowserContextID: private.BrowserContextID, Permissions: []proto.BrowserPermissionType{"clipboardReadWrite", "clipboardSanitizedWrite"}}.Call(private))
	page, err := private.Page(proto.TargetCreateTarget{})
	must(t, err)
	b := &tab{Page: page, t: t, site: s}
	go b.listen()()
	t.Cleanup(func() {
		for _, complaint := range b.takeComplaints() {
			t.Error("the browser complained:", complaint)
		}
		must(t, private.Close())
	})
	b.resize(1440)
	b.visit("/?token=" + token)
	b.visit(path)
	return b
}

// abortedRequest is what htmx logs when a page is left while a part of it is loading. A request that fails logs its cause as well.
var abortedRequest = []string{"htmx:afterRequest", "htmx:sendAbort"}

func (b *tab) listen() (wait func()) {
	complain := func(what ...any) {
		b.mu.Lock()
		defer b.mu.Unlock()
		b.complaints = append(b.complaints, fmt.Sprint(what...))
	}
	return b.EachEvent(
		func(e *proto.RuntimeExceptionThrown) { complain(e.ExceptionDetails.Text, e.ExceptionDetails.Exception) },
		func(e *proto.PageJavascriptDialogOpening) {
			complain("dialog: ", e.Message, " ", proto.PageHandleJavaScriptDialog{Accept: true}.Call(b))
		},
		func(e *proto.RuntimeConsoleAPICalled) {
			if e.Type != proto.RuntimeConsoleAPICalledTypeError {
				return
			}
			// The event's name may be followed by its target.
			if event, _, _ := strings.Cut(e.Args[0].Value.Str(), ","); !slices.Contains(abortedRequest, event) {
				complain("console: ", e.Args[0].Value)
			}
		},
		func(e *proto.LogEntryAdded) {
			if e.Entry.Level == proto.LogLogEntryLevelError {
				complain(e.Entry.Text, " ", e.Entry.URL)
			}
		},
		func(e *proto.NetworkRequestWillBeSent) {
			if address := strings.TrimPrefix(e.Request.URL, "blob:"); strings.HasPrefix(address, "http") && !strings.HasPrefix(address, b.site.URL+"/") {
				complain("request to ", address)
			}
		},
	)
}

func (b *tab) takeComplaints() (complaints []string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	complaints, b.complaints = b.complaints, nil
	return complaints
}

// expectComplaints passes over the complaints that hold a text, as a refused request gives.
func (b *tab) expectComplaints(text string) {
	for _, complaint := range b.takeComplaints() {
		if !strings.Contains(complaint, text) {
			b.t.Error("the browser complained:", complaint)
		}
	}
}

func (b *tab) resize(width int) {
	b.t.Helper()
	must(b.t, b.SetViewport(&proto.EmulationSetDeviceMetricsOverride{Width: width, Height: 900}))
}

func (b *tab) visit(address string) {
	b.t.Helper()
	if strings.HasPrefix(address, "/") {
		address = b.site.URL + address
	}
	must(b.t, b.Timeout(patience).Navigate(address))
	b.until(`document.readyState === "complete"`)
}

// until waits for a JavaScript expression to be true. It rides out navigations.
func (b *tab) until(expression string) {
	b.t.Helper()
	var last error
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		value, err := b.Timeout(patience).Eval(`async () => Boolean(await (` + expression + `))`)
		if last = err; err == nil && value.Value.Bool() {
			return
		}
	}
	b.t.Fatalf("never true: %s (%v)\nat %s:\n%.1500s", expression, last, b.eval("location.href"), b.eval("document.body.innerText"))
}

func (b *tab) eval(expression string) string {
	b.t.Helper()
	value, err := b.Timeout(patience).Eval(`async () => String(await (` + expression + `))`)
	must(b.t, err)
	return value.Value.Str()
}

// finder is JavaScript for the first visible element that matches and holds a text.
func finder(selector, text string) string {
	return fmt.Sprintf(`[...document.querySelectorAll(%q)].find((e) => e.checkVisibility() && e.textContent.includes(%q))`, selector, text)
}

func (b *tab) sees(selector, text string) {
	b.t.Helper()
	b.until(`document.readyState === "complete" && ` + finder(selector, text))
}

func (b *tab) lacks(selector, text string) {
	b.t.Helper()
	b.until("!" + finder(selector, text))
}

// click presses an element with the mouse, going by its place, since a live
// region may put an equal element there meanwhile.
func (b *tab) click(selector, text string) {
	b.t.Helper()
	b.sees(selector, text)
	var at proto.Point
	_, err := fmt.Sscan(b.eval(`((e) => {
		e.scrollIntoView({block: "center"});
		const box = e.getClientRects()[0];
		return (box.x + box.width / 2) + " " + (box.y + box.height / 2);
	})(`+finder(selector, text)+`)`), &at.X, &at.Y)
	must(b.t, err)
	must(b.t, b.Mouse.MoveTo(at))
	must(b.t, b.Mouse.Click(proto.InputMouseButtonLeft, 1))
}

func (b *tab) press(keys ...input.Key) {
	b.t.Helper()
	must(b.t, b.Keyboard.Type(keys...))
}

// write replaces the text of the field that has, or is about to get, the focus.
func (b *tab) write(text string) {
	b.t.Helper()
	b.until(`document.activeElement.matches("input, textarea") && (document.activeElement.select(), true)`)
	must(b.t, b.InsertText(text))
}

func (b *tab) submit(text string) {
	b.t.Helper()
	b.write(text)
	b.press(input.Enter)
}

func (b *tab) copied(text string) {
	b.t.Helper()
	b.until(fmt.Sprintf(`navigator.clipboard.readText().then((text) => text.includes(%q))`, text))
}
