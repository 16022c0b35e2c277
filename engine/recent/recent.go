// Package recent keeps in memory what was worked out for the sessions that are being worked in.
package recent

import (
	"sync"
	"time"

	"github.com/creachadair/mds/cache"
)

// idle is how long a value is kept after it was last put.
const idle = 15 * time.Minute

// fewest is how many values a cache has room for, however large they are.
const fewest = 6

// Cache holds values by name. It is safe for concurrent use.
type Cache[V any] struct {
	entries *cache.Cache[string, entry[V]]
	limit   int64
	taking  sync.Mutex
}

type entry[V any] struct {
	value V
	size  int64
}

// New returns a cache that drops the least recently used values once their sizes pass limit.
func New[V any](limit int64) *Cache[V] {
	config := cache.LRU[string, entry[V]]().WithLimit(limit).WithSizeFunc(func(e entry[V]) int64 { return e.size })
	return &Cache[V]{entries: cache.New(config), limit: limit}
}

// Get returns the value of a name, or the zero value.
func (c *Cache[V]) Get(name string) V {
	found, _ := c.entries.Get(name)
	return found.value
}

// Take is Get for a caller that changes the value. No other gets it until it is put back.
func (c *Cache[V]) Take(name string) V {
	c.taking.Lock()
	defer c.taking.Unlock()
	defer c.entries.Remove(name)
	return c.Get(name)
}

// Put keeps a value. The largest are the dearest to work out again, so none is refused for its size.
func (c *Cache[V]) Put(name string, value V, size int64) {
	c.entries.PutWithExpiration(name, entry[V]{value, min(max(size, 1), c.limit/fewest)}, time.Now().Add(idle))
}

// Clear drops every value.
func (c *Cache[V]) Clear() { c.entries.Clear() }
