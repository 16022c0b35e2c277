package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/launcher"
	"github.com/go-rod/rod/lib/proto"
)

// patience is how long the page gets to do anything.
const patience = 60 * time.Second

// browser is a page in Chromium. After a step fails, err is set and the rest do nothing.
type browser struct {
	launcher *launcher.Launcher
	page     *rod.Page
	// address is the dashboard's, and folder takes the pictures.
	address, folder string
	err             error
}

func findChromium() (string, error) {
	for _, name := range []string{os.Getenv("CCE_CHROMIUM"), "chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("there is no Chromium on PATH or in CCE_CHROMIUM")
}

func openBrowser(ctx context.Context, address, folder string) (*browser, error) {
	path, err := findChromium()
	if err != nil {
		return nil, err
	}
	b := &browser{address: address, folder: folder}
	b.launcher = launcher.New().Bin(path).Leakless(false).NoSandbox(os.Geteuid() == 0).
		Set("disable-gpu").Set("disable-component-update").Set("hide-scrollbars").Set("disable-lcd-text").
		Set("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
	control, err := b.launcher.Launch()
	if err != nil {
		return nil, err
	}
	chromium := rod.New().Context(ctx).ControlURL(control).NoDefaultDevice()
	b.do(chromium.Connect)
	b.do(func() error {
		clipboard := []proto.BrowserPermissionType{"clipboardReadWrite", "clipboardSanitizedWrite"}
		return proto.BrowserGrantPermissions{Permissions: clipboard}.Call(chromium)
	})
	b.do(func() (err error) {
		b.page, err = chromium.Page(proto.TargetCreateTarget{})
		return err
	})
	return b, nil
}

func (b *browser) close() {
	b.launcher.Kill()
	b.launcher.Cleanup()
}

func (b *browser) do(step func() error) {
	if b.err == nil {
		b.err = step()
	}
}

// density is the pixels of a picture for each of the page's.
const density = 1.5

func (b *browser) resize(width, height int) {
	b.do(func() error {
		return b.page.SetViewport(&proto.EmulationSetDeviceMetricsOverride{Width: width, Height: height, DeviceScaleFactor: density})
	})
}

func (b *browser) visit(path string) {
	b.do(func() error { return b.page.Timeout(patience).Navigate(b.address + path) })
	b.sees("h1", "")
}

// until waits for a JavaScript expression to be true. It rides out navigations.
func (b *browser) until(expression string) {
	b.do(func() (last error) {
		for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(100 * time.Millisecond) {
			value, err := b.page.Timeout(patience).Eval(`async () => Boolean(await (` + expression + `))`)
			last = err
			if err == nil && value.Value.Bool() {
				return nil
			}
		}
		return errors.Join(fmt.Errorf("the page never had %s; it says:\n%.1500s", expression, b.eval("document.body.innerText")), last)
	})
}

func (b *browser) eval(expression string) (text string) {
	b.do(func() error {
		value, err := b.page.Timeout(patience).Eval(`async () => String(await (` + expression + `))`)
		if err == nil {
			text = value.Value.Str()
		}
		return err
	})
	return text
}

// element is JavaScript for the first visible element that matches and holds a text.
func element(selector, text string) string {
	return fmt.Sprintf(`[...document.querySelectorAll(%q)].find((e) => e.checkVisibility() && e.textContent.includes(%q))`, selector, text)
}

func (b *browser) sees(selector, text string) {
	b.until(`document.readyState === "complete" && ` + element(selector, text))
}

// click goes by the element's place, since a live region may put an equal one there meanwhile.
func (b *browser) click(selector, text string) {
	b.sees(selector, text)
	place := b.eval(`((e) => {
		e.scrollIntoView({block: "nearest"});
		const box = e.getClientRects()[0];
		return (box.x + box.width / 2) + " " + (box.y + box.height / 2);
	})(` + element(selector, text) + `)`)
	var at proto.Point
	b.do(func() error {
		_, err := fmt.Sscan(place, &at.X, &at.Y)
		return err
	})
	b.do(func() error { return b.page.Mouse.MoveTo(at) })
	b.do(func() error { return b.page.Mouse.Click(proto.InputMouseButtonLeft, 1) })
}

func (b *browser) press(key input.Key) {
	b.do(func() error { return b.page.Keyboard.Type(key) })
}

// write types into the field that has, or is about to get, the focus.
func (b *browser) write(text string) {
	b.until(`document.activeElement.matches("input")`)
	b.do(func() error { return b.page.InsertText(text) })
}

func (b *browser) choose(selector, option string) {
	b.until(fmt.Sprintf(`[...document.querySelector(%q).options].find((o) => o.text === %q).selected = true`, selector, option))
}

// viewport stands for all that is on screen, where picture takes an element.
const viewport = `{getBoundingClientRect: () => new DOMRect(0, 0, innerWidth, innerHeight)}`

// picture saves the rectangle around some elements, with a margin.
func (b *browser) picture(name string, margin float64, elements ...string) {
	b.do(func() error { return b.page.Mouse.MoveTo(proto.Point{}) })
	rectangle := b.eval(`(async (elements) => {
		document.getElementById("toasts").replaceChildren();
		await document.fonts.ready;
		await Promise.allSettled(document.getAnimations().map((animation) => animation.finish()));
		const boxes = elements.map((e) => e.getBoundingClientRect());
		const [left, top] = ["left", "top"].map((side) => Math.min(...boxes.map((box) => box[side])));
		const [right, bottom] = ["right", "bottom"].map((side) => Math.max(...boxes.map((box) => box[side])));
		return [left + scrollX, top + scrollY, right - left, bottom - top].map(Math.round).join(" ");
	})([` + strings.Join(elements, ",") + `])`)
	b.do(func() error {
		var x, y, width, height float64
		if _, err := fmt.Sscan(rectangle, &x, &y, &width, &height); err != nil {
			return err
		}
		clip := proto.PageViewport{X: x - margin, Y: y - margin, Width: width + 2*margin, Height: height + 2*margin, Scale: 1}
		image, err := b.page.Timeout(patience).Screenshot(false, &proto.PageCaptureScreenshot{Clip: &clip})
		if err != nil {
			return err
		}
		if image, err = withPalette(image); err != nil {
			return err
		}
		return os.WriteFile(filepath.Join(b.folder, name+".png"), image, 0o600)
	})
}
