package objects

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"
	"github.com/minio/minio-go/v7/pkg/s3utils"
)

const (
	amazon = "https://s3.amazonaws.com"
	// A server that is down costs a sync at most tries times connectPatience.
	tries           = 2
	connectPatience = 5 * time.Second
	// silencePatience is how long a connection may carry nothing.
	silencePatience = 20 * time.Second
)

func parseBucket(text string, getenv func(string) string) (Location, error) {
	address, err := url.Parse(text)
	if strings.Contains(text, "@") {
		return Location{}, errors.New("put no credentials in the URL: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY")
	}
	if err != nil || s3utils.CheckValidBucketName(address.Host) != nil {
		return Location{}, errSpelling
	}
	query := address.Query()
	l := Location{
		Bucket: address.Host, Prefix: strings.Trim(path.Clean("/"+address.Path), "/"),
		Endpoint: cmp.Or(query.Get("endpoint"), getenv("AWS_ENDPOINT_URL_S3"), getenv("AWS_ENDPOINT_URL")),
		Region:   cmp.Or(query.Get("region"), getenv("AWS_REGION"), getenv("AWS_DEFAULT_REGION")),
	}
	query.Del("endpoint")
	query.Del("region")
	if len(query) > 0 {
		return Location{}, errors.New("an s3:// URL takes only the options endpoint and region")
	}
	l.Endpoint = strings.TrimRight(strings.TrimSpace(l.Endpoint), "/")
	if l.Endpoint != "" && !strings.Contains(l.Endpoint, "://") {
		l.Endpoint = "https://" + l.Endpoint
	}
	server, err := url.Parse(cmp.Or(l.Endpoint, amazon))
	if err != nil || !slices.Contains([]string{"http", "https"}, server.Scheme) || server.Host == "" ||
		server.User != nil || server.Path+server.RawQuery != "" {
		return Location{}, errors.New("the endpoint must be like https://s3.example.com, with no user, path or query")
	}
	return l, nil
}

// bucket is a store in a bucket.
type bucket struct {
	Location
	client *minio.Client
}

func openBucket(l Location) (Store, error) {
	server, err := url.Parse(cmp.Or(l.Endpoint, amazon))
	if err != nil {
		return nil, errors.New("the remote's endpoint is no URL")
	}
	// No metadata service is asked, which would hold up every sync of a machine that has none.
	keys := credentials.NewChainCredentials([]credentials.Provider{
		&credentials.EnvAWS{}, &credentials.EnvMinio{}, &credentials.FileAWSCredentials{},
	})
	if found, err := keys.GetWithContext(&credentials.CredContext{}); err != nil || found.AccessKeyID == "" {
		return nil, errors.New("there are no credentials for the bucket: " +
			"set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or put them in ~/.aws/credentials")
	}
	transport, err := minio.DefaultTransport(server.Scheme == "https")
	if err != nil {
		return nil, err
	}
	transport.DialContext, transport.IdleConnTimeout = dial, silencePatience/2
	client, err := minio.New(server.Host, &minio.Options{
		Creds: keys, Secure: server.Scheme == "https", Region: l.Region, Transport: transport, MaxRetries: tries,
	})
	return bucket{l, client}, err
}

func dial(ctx context.Context, network, address string) (net.Conn, error) {
	conn, err := (&net.Dialer{Timeout: connectPatience}).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return impatient{conn}, nil
}

// impatient gives up on a connection that stalls, however long a transfer that moves may take.
type impatient struct{ net.Conn }

func (c impatient) Read(p []byte) (int, error) {
	if err := c.SetDeadline(time.Now().Add(silencePatience)); err != nil {
		return 0, err
	}
	return c.Conn.Read(p)
}

func (c impatient) Write(p []byte) (int, error) {
	if err := c.SetDeadline(time.Now().Add(silencePatience)); err != nil {
		return 0, err
	}
	return c.Conn.Write(p)
}

func (b bucket) key(name string) string { return path.Join(b.Prefix, name) }

func (b bucket) List(ctx context.Context, dir, after string) (objects []Object, err error) {
	options := minio.ListObjectsOptions{Prefix: b.key(dir) + "/", Recursive: true}
	if after != "" {
		options.StartAfter = options.Prefix + after
	}
	for found := range b.client.ListObjectsIter(ctx, b.Bucket, options) {
		if found.Err != nil {
			return nil, b.explain(found.Err)
		}
		objects = append(objects, Object{strings.TrimPrefix(found.Key, options.Prefix), found.Size, fmt.Sprint(found.Size, " ", found.ETag)})
	}
	// The listing ends in silence if ctx does.
	return objects, context.Cause(ctx)
}

func (b bucket) Get(ctx context.Context, name string, to io.Writer) error {
	body, _, _, err := minio.Core{Client: b.client}.GetObject(ctx, b.Bucket, b.key(name), minio.GetObjectOptions{})
	if err != nil {
		return b.explain(err)
	}
	_, err = io.Copy(to, body)
	return errors.Join(err, body.Close())
}

func (b bucket) Put(ctx context.Context, name string, content *io.SectionReader) error {
	_, err := b.client.PutObject(ctx, b.Bucket, b.key(name), content, content.Size(), minio.PutObjectOptions{})
	return b.explain(err)
}

func (b bucket) Delete(ctx context.Context, name string) error {
	if err := b.explain(b.client.RemoveObject(ctx, b.Bucket, b.key(name), minio.RemoveObjectOptions{})); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// explain gives the server's code but not its message, which may repeat the access key.
func (b bucket) explain(err error) error {
	server := cmp.Or(b.Endpoint, amazon)
	answer, answered := errors.AsType[minio.ErrorResponse](err)
	switch {
	case err == nil || errors.Is(err, context.Canceled):
		return err
	case !answered:
		if failed, ok := errors.AsType[*url.Error](err); ok {
			err = failed.Err
		}
		return fmt.Errorf("%s cannot be reached: %w", server, err)
	case answer.Code == minio.NoSuchKey:
		return fs.ErrNotExist
	case answer.Code == minio.NoSuchBucket:
		return fmt.Errorf("%s has no bucket %s", server, b.Bucket)
	case answer.StatusCode == http.StatusInsufficientStorage || strings.Contains(answer.Code, "Quota"):
		return fmt.Errorf("the bucket %s is full, or a quota is used up", b.Bucket)
	case answer.StatusCode == http.StatusForbidden || answer.StatusCode == http.StatusUnauthorized:
		return fmt.Errorf("%s refused the credentials for the bucket %s (%s)", server, b.Bucket, answer.Code)
	}
	return fmt.Errorf("%s failed with status %d (%s), as it may when it is full", server, answer.StatusCode, answer.Code)
}
