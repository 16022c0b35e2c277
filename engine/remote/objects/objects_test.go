package objects

import (
	"errors"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestALocationIsReadAsUsersTypeIt(t *testing.T) {
	t.Parallel()
	absolute := func(path string) string { return "at " + filepath.ToSlash(path) }
	env := func(name string) string { return map[string]string{"AWS_ENDPOINT_URL": "http://nas:8333/"}[name] }
	for typed, want := range map[string]string{
		"\t~/Dropbox/cce\r\n":                     "at ~/Dropbox/cce",
		"file:///mnt/my%20nas":                    "at /mnt/my nas",
		"S3://backups":                            "s3://backups?endpoint=http://nas:8333",
		"s3://backups/a//b/?endpoint=example.com": "s3://backups/a/b?endpoint=https://example.com",
		"s3://backups/a?region=eu-west-1":         "s3://backups/a?endpoint=http://nas:8333&region=eu-west-1",
		"":                                        "must be a folder",
		"https://example.com/cce":                 "must be a folder",
		"me@nas:/cce":                             "does not speak SSH",
		"s3://":                                   "must be a folder",
		"s3://id:hush/x@backups":                  "no credentials in the URL",
		"s3://backups?secret=hush":                "only the options",
		"s3://backups?endpoint=ftp://example.com": "the endpoint must be",
	} {
		location, err := Parse(typed, env, absolute)
		if err == nil && location.String() != want || err != nil && (!strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hush")) {
			t.Errorf("%q gives %q, %v; want %q", typed, location, err, want)
		}
	}
}

func text(content string) *io.SectionReader {
	return io.NewSectionReader(strings.NewReader(content), 0, int64(len(content)))
}

func TestAFolderListsOnlyWholeObjects(t *testing.T) {
	t.Parallel()
	store, ctx := folder(t.TempDir()), t.Context()
	stale, old := store.path("packs/~killed.tmp"), time.Now().Add(-2*stalePart)
	err := errors.Join(store.Put(ctx, "packs/a", text("1")), store.Put(ctx, "packs/b", text("22")), store.Put(ctx, "packs/c", text("")),
		store.Delete(ctx, "packs/c"), store.Delete(ctx, "packs/c"), os.WriteFile(stale, nil, 0o600), os.Chtimes(stale, old, old))
	listed, listErr := store.List(ctx, "packs", "a")
	if err = errors.Join(err, listErr); err != nil || len(listed) != 1 || listed[0].Name != "b" || listed[0].Size != 2 {
		t.Errorf("got %v, %v", listed, err)
	}
	if err := store.Get(ctx, "packs/~killed.tmp", io.Discard); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("what a kill left is still there: %v", err)
	}
}

func TestABucketsFailuresAreExplainedWithoutItsKeys(t *testing.T) {
	t.Setenv("AWS_ACCESS_KEY_ID", "hush-id")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "hush-key")
	put := func(endpoint string) error {
		store, err := Open(Location{Bucket: "backups", Endpoint: endpoint, Region: "here"})
		if err != nil {
			return err
		}
		return store.Put(t.Context(), "packs/a", text("1"))
	}
	for _, c := range []struct {
		status     int
		code, want string
	}{
		{http.StatusForbidden, "InvalidAccessKeyId", "refused the credentials"},
		{http.StatusNotFound, "NoSuchBucket", "has no bucket backups"},
		{http.StatusInsufficientStorage, "XMinioStorageFull", "is full"},
		{http.StatusForbidden, "QuotaExceeded", "is full"},
	} {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			w.WriteHeader(c.status)
			_, _ = io.WriteString(w, "<Error><Code>"+c.code+"</Code><Message>For hush-id</Message></Error>")
		}))
		if err := put(server.URL); err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "hush") {
			t.Errorf("%s gives %v", c.code, err)
		}
		server.Close()
	}
	closed, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	if err = errors.Join(err, closed.Close()); err != nil {
		t.Fatal(err)
	}
	if err := put("http://" + closed.Addr().String()); err == nil || !strings.Contains(err.Error(), "cannot be reached") {
		t.Errorf("a server that is down gives %v", err)
	}
}
