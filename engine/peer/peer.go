// Package peer lets a CCE process reach the server that holds the search index.
package peer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/natefinch/atomic"

	"cce/engine/reply"
	"cce/engine/textfile"
)

// DefaultAddress is where a server listens unless it is told otherwise.
const DefaultAddress = "127.0.0.1:7337"

// Server is where a running server can be reached.
type Server struct {
	URL string `json:"url"`
	PID int    `json:"pid"`
}

func notePath(cacheDir string) string { return filepath.Join(cacheDir, "server.json") }

// Publish notes the server's address in the cache, unless it is already there.
func Publish(cacheDir string, server Server) error {
	if _, err := os.Stat(notePath(cacheDir)); err == nil {
		return nil
	}
	note, err := json.Marshal(server)
	if err = errors.Join(err, os.MkdirAll(cacheDir, 0o700)); err != nil {
		return err
	}
	return atomic.WriteFile(notePath(cacheDir), bytes.NewReader(note))
}

// Withdraw removes the published address.
func Withdraw(cacheDir string) error { return os.RemoveAll(notePath(cacheDir)) }

// Published returns the address in the cache. Its server may have been killed.
func Published(cacheDir string) (server Server, ok bool) {
	note, err := textfile.Read(notePath(cacheDir))
	ok = err == nil && json.Unmarshal(note, &server) == nil && server.URL != ""
	return server, ok
}

// ErrUnreachable means that the server did not answer, as when it is stopping.
var ErrUnreachable = errors.New("the running CCE server does not answer")

// direct uses no proxy: the token and the query are for this machine alone.
var direct = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}

// Call makes an API request under the trace id of ctx, and returns the reply's data.
func Call[T any](ctx context.Context, server Server, token, method, path string, query url.Values) (data T, err error) {
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	go func() { giveUp(untilStalled(ctx, server)) }()
	request, err := http.NewRequestWithContext(ctx, method, server.URL+"/api/v1"+path+"?"+query.Encode(), http.NoBody)
	if err != nil {
		return data, err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	request.Header.Set(reply.TraceHeader, reply.TraceID(ctx))
	response, err := direct.Do(request)
	if err != nil && ctx.Err() != nil {
		return data, context.Cause(ctx)
	}
	if err != nil {
		// The error quotes the URL, and with it the query, which must reach no log.
		return data, fmt.Errorf("%w at %s", ErrUnreachable, server.URL)
	}
	defer func() { err = errors.Join(err, response.Body.Close()) }()
	answer := reply.Reply{Data: &data}
	if err := json.UnmarshalRead(response.Body, &answer, jsontext.AllowInvalidUTF8(true)); err != nil {
		return data, fmt.Errorf("%w at %s: %w", ErrUnreachable, server.URL, err)
	}
	if answer.Type != reply.Success {
		return data, reply.Errorf(answer.Code, "%s", answer.Message)
	}
	return data, nil
}

// patience is how long a server may take to answer a request that needs no work.
const patience = 5 * time.Second

// untilStalled returns once the server answers nothing at all, or ctx ends. A call itself
// has no deadline, as it may rightly wait for a long sync.
func untilStalled(ctx context.Context, server Server) error {
	probe := &http.Client{Transport: direct.Transport, Timeout: patience}
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(time.Second):
		}
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, server.URL+"/static/any/icon.svg", http.NoBody)
		if err != nil {
			return err
		}
		response, err := probe.Do(request)
		if err == nil {
			err = response.Body.Close()
		}
		if os.IsTimeout(err) {
			return fmt.Errorf("the CCE server (process %d) holds the search index but does not answer; if it is suspended, resume it or end it", server.PID)
		}
	}
}
