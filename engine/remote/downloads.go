package remote

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"cce/engine/remote/pack"
)

// downloads holds the packs that a round has fetched, one after another in a scratch file, still encrypted. It is safe for concurrent use.
type downloads struct {
	round *round

	mu    sync.Mutex
	file  *os.File
	end   int64
	packs map[string]func() (*openPack, error)
	// faults holds the errors of the packs that turned out not to be readable.
	faults map[string]error
}

type openPack struct {
	*pack.Reader
	bodies map[string]jsontext.Value
	pieces map[string]pack.Piece
}

// errUnavailable means that no pack with some item can be read after all. The rest of the round goes on.
var errUnavailable = errors.New("a pack that is needed cannot be read")

// isPackFault tells the error of one pack from that of the store or the disk.
func isPackFault(err error) bool {
	return errors.Is(err, errNoPack) || errors.Is(err, pack.ErrDamaged) || errors.Is(err, pack.ErrLocked) || errors.Is(err, pack.ErrNewer)
}

var errNoPack = errors.New(missingFault)

// open fetches a pack, once in a round.
func (d *downloads) open(ctx context.Context, p *knownPack) (*openPack, error) {
	d.mu.Lock()
	if d.packs[p.Name] == nil {
		d.packs[p.Name] = sync.OnceValues(func() (*openPack, error) { return d.fetch(ctx, p.Name, p.Size) })
	}
	open := d.packs[p.Name]
	d.mu.Unlock()
	opened, err := open()
	if isPackFault(err) {
		d.mu.Lock()
		d.faults[p.Name] = err
		d.mu.Unlock()
	}
	return opened, err
}

func (d *downloads) fetch(ctx context.Context, name string, size int64) (*openPack, error) {
	start, err := d.reserve(size)
	if err != nil {
		return nil, err
	}
	err = d.round.store.Get(ctx, pack.Dir+"/"+name, &bounded{io.NewOffsetWriter(d.file, start), size})
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errNoPack
	} else if err != nil {
		return nil, err
	}
	reader, err := pack.Open(name, io.NewSectionReader(d.file, start, size), d.round.settings.Keys)
	if err != nil {
		return nil, err
	}
	opened := &openPack{reader, map[string]jsontext.Value{}, map[string]pack.Piece{}}
	for _, it := range reader.Contents.Items {
		opened.bodies[it.ID()] = it.Body
	}
	for _, piece := range reader.Contents.Pieces {
		opened.pieces[piece.ID] = piece
	}
	return opened, nil
}

func (d *downloads) reserve(size int64) (start int64, err error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.file == nil {
		d.file, err = d.round.scratch("fetched.tmp")
	}
	start, d.end = d.end, d.end+size
	return start, err
}

// bounded keeps an object that has grown since it was listed within its place.
type bounded struct {
	to   io.Writer
	left int64
}

func (b *bounded) Write(p []byte) (int, error) {
	if b.left -= int64(len(p)); b.left < 0 {
		return 0, pack.ErrDamaged
	}
	return b.to.Write(p)
}

// has reports whether a pack has been fetched in this round.
func (d *downloads) has(p *knownPack) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.packs[p.Name] != nil
}

// first returns any of some packs that can be read, and prefers one that is here already.
func (d *downloads) first(ctx context.Context, packs []*knownPack) (*openPack, error) {
	here := slices.DeleteFunc(slices.Clone(packs), func(p *knownPack) bool { return !d.has(p) })
	for _, p := range append(here, packs...) {
		if opened, err := d.open(ctx, p); !isPackFault(err) {
			return opened, err
		}
	}
	return nil, errUnavailable
}

// bodyOf returns an item's body.
func bodyOf[T any](ctx context.Context, d *downloads, it *item) (body T, err error) {
	opened, err := d.first(ctx, it.in)
	if err != nil {
		return body, err
	}
	if err := json.Unmarshal(opened.bodies[it.ID()], &body, pack.Encoding); err != nil {
		return body, fmt.Errorf("a %s in the pack %s cannot be read: %w", it.Kind, it.in[0].Name, err)
	}
	return body, nil
}

// unlessUnavailable drops the error that only one pack is to blame for, which the round reports.
func unlessUnavailable(err error) error {
	if errors.Is(err, errUnavailable) {
		return nil
	}
	return err
}
