package store

import (
	"context"
	"errors"
	"io"
	"os"
	"path"
	"slices"
	"sync"

	"cce/engine/chat"
	"cce/engine/journal"
	"cce/engine/source"
	"cce/engine/textfile"
)

// ImageCache serves the images of the sessions that are being read, for one parse of each. It keeps them
// in scratch files, which every purge removes, in whichever process, and so does CatchUp once they are unused.
type ImageCache struct {
	archives *Archives
	// parsers bounds the memory of the sessions that are being parsed.
	parsers chan struct{}
	filling sync.WaitGroup

	mu sync.Mutex
	// packs has the one that was used last at its end.
	packs  []sessionPack
	parsed int64
}

type sessionPack struct {
	session string
	*imagePack
}

// The packs besides the one in use are kept within these limits.
const (
	maxImagePacks = 32
	maxImageBytes = 512 << 20
)

// NewImageCache returns an empty cache.
func NewImageCache(archives *Archives) *ImageCache {
	return &ImageCache{archives: archives, parsers: make(chan struct{}, 2)}
}

// Image returns the bytes of one of a session's images, or nil if it has no such image.
// It returns as soon as the parser has met it, and the rest are gathered meanwhile.
func (c *ImageCache) Image(ctx context.Context, session chat.Session, id string) ([]byte, error) {
	// The second try is for a pack that has been removed.
	for range 2 {
		pack, err := c.packOf(session.ID)
		if err != nil {
			break
		}
		if data, err := c.await(ctx, pack, session.Sources, id); err == nil || ctx.Err() != nil {
			return data, err
		}
		c.drop(pack)
	}
	// The disk takes no pack.
	found := map[string][]byte{}
	err := c.archives.FindImages(session.Sources, map[string]bool{id: true}, found)
	return found[id], err
}

func (c *ImageCache) packOf(session string) (pack *imagePack, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if at := slices.IndexFunc(c.packs, func(p sessionPack) bool { return p.session == session }); at >= 0 {
		pack = c.packs[at].imagePack
		c.packs = slices.Delete(c.packs, at, at+1)
	} else {
		dir, err := c.archives.Journal.Cache.ScratchDir()
		if err == nil {
			pack, err = newImagePack(dir)
		}
		if err != nil {
			return nil, err
		}
	}
	var size int64
	for _, other := range c.packs {
		size += other.bytes()
	}
	for ; size > maxImageBytes || len(c.packs) > maxImagePacks; c.packs = c.packs[1:] {
		size -= min(size, c.packs[0].bytes())
		c.packs[0].remove()
	}
	c.packs = append(c.packs, sessionPack{session, pack})
	return pack, nil
}

func (c *ImageCache) drop(pack *imagePack) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.packs = slices.DeleteFunc(c.packs, func(p sessionPack) bool { return p.imagePack == pack })
	pack.remove()
}

// await returns an image once the pack has it, or nil once that has been filled for it in vain.
func (c *ImageCache) await(ctx context.Context, pack *imagePack, sources []chat.Source, id string) ([]byte, error) {
	for filled := false; ; {
		pack.mu.Lock()
		place, found := pack.places[id]
		if !found && !filled && pack.news == nil && pack.fault == nil {
			filled, pack.news = true, make(chan struct{})
			c.filling.Go(func() { c.fill(pack, sources, id) })
		}
		news, fault := pack.news, pack.fault
		pack.mu.Unlock()
		switch {
		case found:
			return pack.get(place)
		case news == nil:
			return nil, fault
		}
		select {
		case <-news:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// fill looks through what the pack has not had, until a generation has the wanted image.
func (c *ImageCache) fill(pack *imagePack, sources []chat.Source, wanted string) {
	c.parsers <- struct{}{}
	var err error
	for _, whole := range []bool{false, true} {
		if err == nil {
			err = c.archives.eachGeneration(sources, func(folder string, generation journal.Generation) (more bool, err error) {
				if pack.has(wanted) {
					return false, nil
				}
				return true, c.fillFrom(pack, folder, generation, whole)
			})
		}
	}
	<-c.parsers
	pack.mu.Lock()
	defer pack.mu.Unlock()
	close(pack.news)
	pack.news, pack.fault = nil, err
}

// fillFrom parses a generation unless it has been. Of a log that has grown it parses only the new frames, unless whole is set.
func (c *ImageCache) fillFrom(pack *imagePack, folder string, generation journal.Generation, whole bool) error {
	key, frames := path.Join(folder, generation.File), len(generation.Frames)
	read, part := pack.read[key], generation
	known := read.frames > 0 && read.frames <= frames && generation.Frames[read.frames-1].SHA256 == read.last
	switch {
	case !known:
	case read.frames == frames && (!whole || !read.inPieces):
		return nil
	case !whole && generation.Last().Appends:
		part = generation.Since(read.frames)
	}
	gathering := &imageGathering{pack: pack}
	options := source.Options{Path: generation.Path, Folder: generation.Workspace.Folder(), OnImage: gathering.add}
	parse := func(part journal.Generation) error {
		return c.archives.Journal.Frames.Read(folder, part, func(stored io.Reader) error {
			gathering.text = stored
			_, err := source.Read(textfile.Decode(gathering), options)
			return err
		})
	}
	// The session's warnings already tell of a generation that is damaged.
	_, broken := errors.AsType[*journal.BrokenError](parse(part))
	if broken {
		for _, run := range c.archives.Journal.Frames.Inspect(folder, generation).Runs {
			_ = parse(run)
		}
	} else {
		pack.read[key] = imagesRead{frames, generation.Last().SHA256, len(part.Frames) < frames}
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.parsed += gathering.size
	return gathering.err
}

// imageGathering passes a text to a parser, and the parser's images to a pack. It ends the text once the pack is gone.
type imageGathering struct {
	pack *imagePack
	text io.Reader
	size int64
	err  error
}

func (g *imageGathering) add(id string, data []byte) {
	if g.err == nil {
		g.err = g.pack.add(id, data)
	}
}

func (g *imageGathering) Read(p []byte) (int, error) {
	if g.err == nil {
		_, g.err = os.Stat(g.pack.name)
	}
	if g.err != nil {
		return 0, g.err
	}
	n, err := g.text.Read(p)
	g.size += int64(n)
	return n, err
}

// Parsed waits until nothing is being gathered, and returns how many bytes have been parsed. No Image may be running.
func (c *ImageCache) Parsed() int64 {
	c.filling.Wait()
	return c.parsed
}

// Close removes the packs. No other call may be running.
func (c *ImageCache) Close() {
	c.mu.Lock()
	for _, pack := range c.packs {
		pack.remove()
	}
	c.packs = nil
	c.mu.Unlock()
	c.filling.Wait()
}
