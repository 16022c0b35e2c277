// Command ccepictures performs the README's walkthrough on the demo, in Chromium, and saves its
// pictures. It fails if a step no longer works, or if the README shows another recap than the one
// that is copied. Run it from the top of the repository:
//
//	go run ./cmd/ccepictures [-o FOLDER]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"time"

	"cce/engine/demo"
	"cce/engine/home"
	"cce/web"
)

func main() {
	folder := flag.String("o", "docs/pictures", "the folder to save the pictures in")
	flag.Parse()
	time.Local = afternoon(time.Now())
	if err := run(context.Background(), *folder); err != nil {
		fmt.Fprintln(os.Stderr, "ccepictures:", err)
		os.Exit(1)
	}
}

// afternoon returns a zone in which it is a quarter past four, so that every run shows the same working day.
func afternoon(now time.Time) *time.Location {
	const wanted = 16*time.Hour + 15*time.Minute
	sinceMidnight := now.Sub(now.Truncate(24 * time.Hour))
	return time.FixedZone("", int((wanted - sinceMidnight.Truncate(time.Minute)).Seconds()))
}

func run(ctx context.Context, folder string) (err error) {
	readme, err := os.ReadFile("README.md")
	if err != nil {
		return fmt.Errorf("run this from the top of the repository: %w", err)
	}
	dir, err := os.MkdirTemp("", "cce-pictures-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	sample, err := demo.Begin(ctx, dir, home.Config{})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, sample.Engine.Close()) }()
	address, stop := serve(ctx, sample)
	defer stop()
	b, err := openBrowser(ctx, address, folder)
	if err != nil {
		return err
	}
	defer b.close()

	recap, err := walkThrough(ctx, b, sample)
	if err != nil {
		return err
	}
	if !strings.Contains(strings.ReplaceAll(string(readme), "\r\n", "\n"), "```markdown\n"+recap+"```") {
		return fmt.Errorf("the recap in README.md is out of date; it now reads:\n\n%s", recap)
	}
	return nil
}

// serve runs the dashboard and its watcher until stop is called.
func serve(ctx context.Context, sample *demo.Sample) (address string, stop func()) {
	dashboard := web.New(sample.Engine, sample.Engine.Knowledge, web.Config{})
	server := httptest.NewServer(dashboard)
	ctx, cancel := context.WithCancel(ctx)
	var watching sync.WaitGroup
	watching.Go(func() { sample.Engine.Syncer.Watch(ctx) })
	return server.URL, func() {
		cancel()
		server.CloseClientConnections()
		server.Close()
		watching.Wait()
		dashboard.Close()
	}
}
