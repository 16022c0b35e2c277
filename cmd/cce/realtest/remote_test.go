//go:build real

package realtest

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/minio/minio-go/v7"
	"github.com/minio/minio-go/v7/pkg/credentials"

	"cce/engine/result"
)

const accessKey, secretKey = "test-access-key", "test-secret-key"

func freePort(t *testing.T) int {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	must(t, err)
	defer func() { must(t, listener.Close()) }()
	return listener.Addr().(*net.TCPAddr).Port
}

// bareMachine has an empty home, and no model.
func bareMachine(t *testing.T, variables ...string) *machine {
	home := t.TempDir()
	return &machine{t: t, home: home, project: home, env: append(variables, "HOME="+home, "PATH="+os.Getenv("PATH"))}
}

// startSeaweedFS returns a client of an S3 server that has the bucket "backups".
func startSeaweedFS(t *testing.T) *minio.Client {
	m := bareMachine(t, "TMPDIR="+t.TempDir())
	users := m.write("s3.json", fmt.Sprintf(
		`{"identities":[{"name":"test","credentials":[{"accessKey":%q,"secretKey":%q}],"actions":["Admin","Read","Write","List"]}]}`,
		accessKey, secretKey))
	port := freePort(t)
	args := []string{
		"server", "-dir", t.TempDir(), "-ip", "127.0.0.1", "-ip.bind", "127.0.0.1", "-master.telemetry=false", "-master.peers", "none",
		"-master.volumeSizeLimitMB", "64", "-volume.max", "32", "-volume.minFreeSpace", "100MiB",
		"-s3", "-s3.config", users, "-s3.port", fmt.Sprint(port), "-s3.port.iceberg", "0",
	}
	for _, flag := range strings.Fields("master.port master.port.grpc volume.port volume.port.grpc filer.port filer.port.grpc s3.port.grpc") {
		args = append(args, "-"+flag, fmt.Sprint(freePort(t)))
	}
	log, err := os.Create(filepath.Join(t.ArtifactDir(), "weed.log"))
	must(t, err)
	server := m.command(t.Context(), "weed", args...)
	server.Stdout, server.Stderr = log, log
	must(t, server.Start())
	t.Cleanup(func() { _, _ = server.Wait(), log.Close() }) // it was killed, which is all that the error would say
	client, err := minio.New(fmt.Sprint("127.0.0.1:", port), &minio.Options{Creds: credentials.NewStaticV4(accessKey, secretKey, ""), MaxRetries: 1})
	must(t, err)
	eventually(t, "SeaweedFS stores an object", func() (bool, string) {
		made := client.MakeBucket(t.Context(), "backups", minio.MakeBucketOptions{})
		_, err := client.PutObject(t.Context(), "backups", "unrelated", strings.NewReader("kept"), 4, minio.PutObjectOptions{})
		printed, _ := os.ReadFile(log.Name())
		return err == nil, fmt.Sprint(string(printed), made, err)
	})
	return client
}

// say adds a turn to a chat in the editor's storage.
func (m *machine) say(session, prompt string) {
	name := ".config/Code/User/workspaceStorage/w/chatSessions/" + session + ".jsonl"
	log, err := os.ReadFile(filepath.Join(m.home, name))
	if err != nil {
		log = fmt.Appendf(nil, `{"kind":0,"v":{"version":3,"sessionId":%q,"requests":[]}}`+"\n", session)
	}
	m.write(name, fmt.Sprintf(`%s{"kind":2,"k":["requests"],"v":[{"requestId":"r-%s","timestamp":%d,"message":{"text":%q},`+
		`"response":[{"value":"Done."}],"modelState":{"value":1}}]}`+"\n", log, prompt, 1_770_000_000_000+len(log), prompt))
}

func (m *machine) wantChats(want ...string) {
	m.t.Helper()
	var got []string
	for _, session := range data[result.Sessions](m, "sessions").Sessions {
		got = append(got, fmt.Sprint(session.ID, " ", session.TurnCount, " ", session.Machines))
	}
	if slices.Sort(got); !slices.Equal(got, want) {
		m.t.Errorf("the sessions are %q, want %q", got, want)
	}
}

func (m *machine) exchange() result.Exchange {
	m.t.Helper()
	round := *data[result.Sync](m, "sync").Remote
	if round.Failure != "" || len(round.Problems) > 0 {
		m.t.Fatal(round.Failure, round.Problems)
	}
	return round
}

// fails runs cce, and checks that it fails with some words and without a secret.
func (m *machine) fails(words string, args ...string) {
	m.t.Helper()
	output, err := m.command(m.t.Context(), "cce", args...).CombinedOutput()
	if text := string(output); err == nil || !strings.Contains(text, words) || strings.Contains(text, "test-") {
		m.t.Errorf("cce %q: %v: %s", args, err, text)
	}
}

func TestThreeMachinesShareABucket(t *testing.T) {
	t.Parallel()
	client := startSeaweedFS(t)
	var requests atomic.Int64
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: client.EndpointURL().Host})
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		proxy.ServeHTTP(w, r)
	}))
	defer front.Close()
	objects := func() (names []string) {
		for object := range client.ListObjectsIter(t.Context(), "backups", minio.ListObjectsOptions{Prefix: "cce/", Recursive: true}) {
			must(t, object.Err)
			names = append(names, object.Key)
		}
		return names
	}
	variables := []string{
		"AWS_ENDPOINT_URL=" + front.URL, "AWS_ACCESS_KEY_ID=" + accessKey, "AWS_SECRET_ACCESS_KEY=" + secretKey,
		"CCE_REMOTE_PASSPHRASE=test-passphrase",
	}
	laptop, desktop, server := bareMachine(t, variables...), bareMachine(t, variables...), bareMachine(t, variables...)

	laptop.say("a", "apple")
	laptop.say("gone", "hushhush")
	laptop.run("cce", "remote", "set", "s3://backups/cce", "--name", "laptop")
	desktop.say("b", "banana")
	desktop.fails("has no bucket", "remote", "set", "s3://other/cce")
	desktop.setenv("AWS_SECRET_ACCESS_KEY=test-wrong")
	desktop.fails("refused the credentials", "remote", "set", "s3://backups/cce")
	desktop.setenv("AWS_SECRET_ACCESS_KEY="+secretKey, "CCE_REMOTE_PASSPHRASE=test-wrong")
	desktop.fails("passphrase is wrong", "remote", "set", "s3://backups/cce")
	desktop.setenv("CCE_REMOTE_PASSPHRASE=test-passphrase")
	desktop.run("cce", "remote", "set", "s3://backups/cce", "--name", "desktop")
	desktop.wantChats("a 1 [laptop]", "b 1 [desktop]", "gone 1 [laptop]")

	before := objects()
	desktop.run("cce", "forget", "gone", "--yes")
	if round := desktop.exchange(); round.Removed != 1 || slices.Contains(objects(), before[1]) {
		t.Errorf("the forget removed %d packs: %q became %q", round.Removed, before, objects())
	}
	laptop.say("a", "cherry")
	laptop.exchange()
	laptop.wantChats("a 2 [laptop]", "b 1 [desktop]")
	desktop.exchange()
	laptop.exchange()
	requests.Store(0)
	if laptop.exchange(); requests.Load() > 3 {
		t.Errorf("an idle round made %d requests", requests.Load())
	}

	for _, name := range objects() {
		must(t, client.RemoveObject(t.Context(), "backups", name, minio.RemoveObjectOptions{}))
	}
	laptop.fails("missing", "verify", "--remote")
	desktop.exchange()
	server.run("cce", "remote", "set", "s3://backups/cce", "--name", "server")
	server.wantChats("a 2 [laptop]", "b 1 [desktop]")
	server.run("cce", "verify", "--remote")

	// A server sends unasked.
	server.say("c", "damson")
	server.serve("cce", "serve", "--no-open", "--addr", "127.0.0.1:0")
	eventually(t, "the server has sent its chat", func() (bool, string) { return len(desktop.exchange().Sessions) > 0, "" })
	desktop.wantChats("a 2 [laptop]", "b 1 [desktop]", "c 1 [server]")

	front.Close()
	laptop.say("a", "elder")
	if printed := laptop.run("cce", "sync"); !strings.Contains(printed, "1 session changed") || !strings.Contains(printed, "cannot be reached") {
		t.Errorf("with the bucket down, sync says: %s", printed)
	}
}
