// Package objects keeps named, unchanging objects in a folder or an S3-compatible bucket.
package objects

import (
	"context"
	"errors"
	"io"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"
)

// Store holds objects, named DIR/NAME. Its errors are in words for the user, and hold no credential.
type Store interface {
	// List returns the objects in a folder whose names sort after one, in order.
	List(ctx context.Context, dir, after string) ([]Object, error)
	// Get copies an object. For one that is not there the error is fs.ErrNotExist.
	Get(ctx context.Context, name string, to io.Writer) error
	// Put stores an object durably, and whole or not at all.
	Put(ctx context.Context, name string, content *io.SectionReader) error
	// Delete removes an object, if it is there.
	Delete(ctx context.Context, name string) error
}

// Object is an entry of a listing. Its name is without the folder.
type Object struct {
	Name string
	Size int64
	// Stamp changes if the object is written again.
	Stamp string
}

// Location is where a store is: a folder, or else a bucket.
type Location struct {
	Folder string `json:"folder,omitempty"`
	Bucket string `json:"bucket,omitempty"`
	Prefix string `json:"prefix,omitempty"`
	// Endpoint is the server's URL, if it is not Amazon's.
	Endpoint string `json:"endpoint,omitempty"`
	Region   string `json:"region,omitempty"`
}

// String returns the location as Parse takes it.
func (l Location) String() string {
	if l.Folder != "" {
		return l.Folder
	}
	address := strings.TrimSuffix("s3://"+l.Bucket+"/"+l.Prefix, "/")
	var query []string
	if l.Endpoint != "" {
		query = append(query, "endpoint="+l.Endpoint)
	}
	if l.Region != "" {
		query = append(query, "region="+l.Region)
	}
	return strings.TrimSuffix(address+"?"+strings.Join(query, "&"), "?")
}

var sshAddress = regexp.MustCompile(`^[\w.-]+@[\w.-]+:`)

var errSpelling = errors.New("the remote must be a folder, or like s3://bucket/prefix")

// Parse reads a folder, a file: URL or an s3: URL. Absolute makes a folder's path a full one.
// Its errors do not quote the text, which may hold a credential.
func Parse(text string, getenv, absolute func(string) string) (Location, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return Location{}, errSpelling
	}
	if sshAddress.MatchString(text) {
		return Location{}, errors.New("CCE does not speak SSH: mount that folder, and name where it is mounted")
	}
	if !strings.Contains(text, "://") {
		return Location{Folder: absolute(text)}, nil
	}
	if strings.HasPrefix(strings.ToLower(text), "s3:") {
		return parseBucket(text, getenv)
	}
	address, err := url.Parse(text)
	if err != nil || address.Scheme != "file" || address.Host != "" || address.Path == "" {
		return Location{}, errSpelling
	}
	if filepath.VolumeName(address.Path[1:]) != "" {
		address.Path = address.Path[1:]
	}
	return Location{Folder: absolute(filepath.FromSlash(address.Path))}, nil
}

// Open returns the store at a location. It makes no request.
func Open(l Location) (Store, error) {
	if l.Folder != "" {
		return folder(l.Folder), nil
	}
	return openBucket(l)
}
