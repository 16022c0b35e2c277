package store

import (
	"errors"
	"os"
	"sync"
	"time"
)

// imagePack is a file of a session's images, one after another. Only this process knows where each one lies.
// The file is opened by name for each use and never made again, so whoever removes it is rid of the images.
type imagePack struct {
	name string

	mu     sync.Mutex
	places map[string]imagePlace
	size   int64
	// fault is why the file is of no more use.
	fault error
	// news is there while the pack is being filled. It is closed, and replaced, for each image.
	news chan struct{}

	// read says how far each generation has been looked through, by its path. It belongs to the one who fills.
	read map[string]imagesRead
}

type imagePlace struct{ offset, size int64 }

type imagesRead struct {
	// last is the hash of the last of the frames.
	frames int
	last   string
	// inPieces means that some were parsed without those before them, which may miss an image.
	inPieces bool
}

func newImagePack(dir string) (*imagePack, error) {
	file, err := os.CreateTemp(dir, "images-")
	if err != nil {
		return nil, err
	}
	return &imagePack{name: file.Name(), places: map[string]imagePlace{}, read: map[string]imagesRead{}}, file.Close()
}

func (p *imagePack) has(id string) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	_, found := p.places[id]
	return found
}

func (p *imagePack) bytes() int64 {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.size
}

// add is called only by the one who fills.
func (p *imagePack) add(id string, data []byte) error {
	if p.has(id) {
		return nil
	}
	place := imagePlace{p.bytes(), int64(len(data))}
	file, err := os.OpenFile(p.name, os.O_WRONLY, 0)
	if err != nil {
		return err
	}
	_, err = file.WriteAt(data, place.offset)
	if err = errors.Join(err, file.Close()); err != nil {
		return err
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.places[id], p.size = place, p.size+place.size
	close(p.news)
	p.news = make(chan struct{})
	return nil
}

func (p *imagePack) get(place imagePlace) ([]byte, error) {
	file, err := os.Open(p.name)
	if err != nil {
		return nil, err
	}
	data := make([]byte, place.size)
	_, err = file.ReadAt(data, place.offset)
	_ = os.Chtimes(p.name, time.Time{}, time.Now()) // at worst it is cleared as an old scratch file, and made again
	return data, errors.Join(err, file.Close())
}

// remove removes the file, which also ends its filling.
func (p *imagePack) remove() {
	_ = os.Remove(p.name) // one that stays is cleared with the other scratch files
}
