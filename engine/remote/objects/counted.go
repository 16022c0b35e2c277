package objects

import (
	"context"
	"io"
	"sync/atomic"
)

// Counted is a store that counts its calls. Each is one request to a bucket, and a listing one for each thousand objects.
type Counted struct {
	Store Store
	Calls atomic.Int64
}

// List implements Store.
func (c *Counted) List(ctx context.Context, dir, after string) ([]Object, error) {
	c.Calls.Add(1)
	return c.Store.List(ctx, dir, after)
}

// Get implements Store.
func (c *Counted) Get(ctx context.Context, name string, to io.Writer) error {
	c.Calls.Add(1)
	return c.Store.Get(ctx, name, to)
}

// Put implements Store.
func (c *Counted) Put(ctx context.Context, name string, content *io.SectionReader) error {
	c.Calls.Add(1)
	return c.Store.Put(ctx, name, content)
}

// Delete implements Store.
func (c *Counted) Delete(ctx context.Context, name string) error {
	c.Calls.Add(1)
	return c.Store.Delete(ctx, name)
}
