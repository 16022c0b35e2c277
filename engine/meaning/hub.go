package meaning

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"cce/engine/embed"
	"cce/engine/textfile"
)

// Published is a model on Hugging Face, pinned to the bytes of its files.
type Published struct {
	Repository, Revision string
	Files                []File
}

// File is one file of a published model.
type File struct {
	Name   string
	Bytes  int64
	SHA256 string
}

// MiniLM returns the model that CCE fetches. Its licence is Apache 2.0.
func MiniLM() Published {
	return Published{"sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41", []File{
		{embed.ConfigFile, 612, "953f9c0d463486b10a6871cc2fd59f223b2c70184f49815e7efbcab5d8908b41"},
		{embed.VocabularyFile, 231_508, "07eced375cec144d27c900241f3e339478dec958f92fddbc551f295c992038a3"},
		{embed.WeightsFile, 90_868_376, "53aa51172d142c89d9012cce15ae4d6cc0ca6895895114379cacb4fab128d9db"},
	}}
}

func (p Published) bytes() (total int64) {
	for _, file := range p.Files {
		total += file.Bytes
	}
	return total
}

// stallPatience is how long a download may bring nothing.
const stallPatience = time.Minute

var (
	errWrongBytes = errors.New("what arrived does not have the pinned checksum, and was discarded")
	errNotOnHub   = errors.New("the server answered 404 Not Found")
)

// hubAddress returns where models are fetched from: HF_ENDPOINT names a mirror, as it does for Hugging Face's own clients.
func hubAddress(getenv func(string) string) (*url.URL, error) {
	hub, err := url.Parse(cmp.Or(strings.TrimSpace(getenv("HF_ENDPOINT")), "https://huggingface.co"))
	if err != nil || hub.Host == "" || (hub.Scheme != "http" && hub.Scheme != "https") {
		return nil, errors.New("HF_ENDPOINT must be an address like https://huggingface.co")
	}
	return hub, nil
}

// fetch downloads the files that dir lacks or has damaged, and tells arrived how many bytes are there after each piece.
func (p Published) fetch(ctx context.Context, hub *url.URL, dir string, arrived func(bytes int64)) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	var done int64
	for _, file := range p.Files {
		path := filepath.Join(dir, file.Name)
		download := func(revision string) error {
			return file.download(ctx, hub.JoinPath(p.Repository, "resolve", revision, file.Name), path, func(n int64) { arrived(done + n) })
		}
		var err error
		if !file.isAt(path) {
			// A mirror may keep only the main branch. The checksum decides either way.
			if err = download(p.Revision); errors.Is(err, errNotOnHub) {
				err = download("main")
			}
		}
		if err != nil {
			return fmt.Errorf("%s from %s: %w", file.Name, hub.Host, err)
		}
		done += file.Bytes
		arrived(done)
	}
	return nil
}

func (f File) isAt(path string) bool {
	file, err := textfile.Open(path)
	return err == nil && errors.Join(f.copy(io.Discard, file), file.Close()) == nil
}

// copy copies the file, and fails if its bytes are not the pinned ones.
func (f File) copy(to io.Writer, from io.Reader) error {
	sum := sha256.New()
	if _, err := io.Copy(io.MultiWriter(to, sum), io.LimitReader(from, f.Bytes+1)); err != nil {
		return err
	}
	if hex.EncodeToString(sum.Sum(nil)) != f.SHA256 {
		return errWrongBytes
	}
	return nil
}

// download gives the file its name only once it is whole and checked.
func (f File) download(ctx context.Context, address *url.URL, path string, arrived func(bytes int64)) (err error) {
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	stall := time.AfterFunc(stallPatience, func() { giveUp(errors.New("nothing arrived for a minute")) })
	defer stall.Stop()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), http.NoBody)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return errors.Unwrap(err) // without the address, which may hold a mirror's password
	}
	defer func() { err = errors.Join(err, response.Body.Close()) }()
	if response.StatusCode == http.StatusNotFound {
		return errNotOnHub
	}
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the server answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	part, err := os.OpenFile(path+".part", os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	counter := &byteCounter{report: func(bytes int64) { stall.Reset(stallPatience); arrived(bytes) }}
	if err = f.copy(io.MultiWriter(part, counter), response.Body); errors.Is(err, io.ErrUnexpectedEOF) {
		err = fmt.Errorf("the download broke off after %d of %d bytes", counter.bytes, f.Bytes)
	}
	if err = errors.Join(err, part.Close()); err != nil {
		return errors.Join(err, os.Remove(part.Name()))
	}
	return os.Rename(part.Name(), path)
}

type byteCounter struct {
	bytes  int64
	report func(bytes int64)
}

func (c *byteCounter) Write(piece []byte) (int, error) {
	c.bytes += int64(len(piece))
	c.report(c.bytes)
	return len(piece), nil
}
