package main

import (
	"context"

	"github.com/go-rod/rod/lib/input"

	"cce/engine/demo"
)

// The hero shows the whole dashboard. The steps are taken in a narrower one, so that they read at their own size.
const (
	heroWidth, heroHeight = 1280, 736
	stepWidth, stepHeight = 940, 900
)

// walkThrough takes the README's five steps, and returns the recap that the last one copies.
func walkThrough(ctx context.Context, b *browser, sample *demo.Sample) (recap string, err error) {
	name := sample.Next.Name

	// Start a window.
	b.resize(stepWidth, stepHeight)
	b.visit("/")
	b.click(".split summary", "")
	b.write(name)
	b.choose(".split select", sample.Next.Project)
	b.picture("start", 0, element(".top", ""), element(".heat", ""), element(".split .pop form", ""))
	b.click(".split .pop button", "Start")
	b.sees(".running", name)

	// Chat, and tag a turn.
	b.do(func() error { return sample.Finish(ctx) })
	b.sees(".running", "6 turns")
	b.visit("/")
	b.resize(heroWidth, heroHeight)
	b.sees(".window.open .chip", "decision")
	b.picture("timeline", 0, viewport)
	b.resize(stepWidth, stepHeight)
	b.click(".window.open a", "A timeout makes us")
	b.sees(".turn .chip.tag", "decision")
	b.picture("tag", 14, element(".turn", "*tag: decision*"))

	// Close it.
	b.click(".side a", "Timeline")
	b.sees("h1", "Timeline")
	b.click("button", "Close window")
	b.sees(".window:not(.open)", name)
	b.click(".window h3 a", name)
	b.sees("h1", name)
	b.picture("close", 14, element("main .title-row", ""), element("main .card:last-of-type", ""))

	// Find the moment.
	b.click(".side a", "Moments")
	b.click("#aside a", "decision")
	b.sees("#count", "3 moments")
	b.picture("moments", 14, element("main h1", ""), element("main .card:last-of-type", ""))

	// Copy the recap.
	b.click("main .card a", name)
	b.sees("h1", name)
	b.click("button", "Copy recap")
	b.until(`navigator.clipboard.readText()`)
	recap = b.eval(`navigator.clipboard.readText()`)

	// The README also says that a key tags a turn.
	b.click("main .card a", "Show me where the key is built")
	b.sees(".turn:focus", "Show me where the key is built")
	b.press(input.KeyT)
	b.write("cause")
	b.press(input.Enter)
	b.sees(".turn .chip.tag", "cause")
	return recap, b.err
}
