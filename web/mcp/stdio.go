package mcp

import (
	"context"
	"errors"
	"io"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// patientStdio holds the end of stdin back until every request has its answer. The
// SDK drops those that are open by then, which is all of them when they are piped in.
type patientStdio struct {
	sdk.Connection
	open atomic.Int64
}

// Connect implements sdk.Transport.
func (p *patientStdio) Connect(ctx context.Context) (_ sdk.Connection, err error) {
	p.Connection, err = (&sdk.StdioTransport{}).Connect(ctx)
	return p, err
}

// listening is the one request that is never answered while the client stays.
const listening = "subscriptions/listen"

// Read implements sdk.Connection.
func (p *patientStdio) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := p.Connection.Read(ctx)
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() && request.Method != listening {
		p.open.Add(1)
	}
	for began := time.Now(); errors.Is(err, io.EOF) && p.open.Load() > 0 && ctx.Err() == nil && time.Since(began) < 2*syncPatience; {
		time.Sleep(5 * time.Millisecond)
	}
	return message, err
}

// Write implements sdk.Connection.
func (p *patientStdio) Write(ctx context.Context, message jsonrpc.Message) error {
	if _, answers := message.(*jsonrpc.Response); answers {
		defer p.open.Add(-1)
	}
	return p.Connection.Write(ctx, message)
}
