package meaning

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"sync"

	"github.com/cespare/xxhash/v2"
	"golang.org/x/sync/errgroup"

	"cce/engine/discover"
	"cce/engine/embed"
	"cce/engine/home"
	"cce/engine/textfile"
)

// checkedFile holds the digest that the fetched model had when its pinned checksums were last checked.
// That is quick enough to compare at every load, which SHA-256 is not.
const checkedFile = "checked"

// Models fetches the model, and keeps it loaded. Its methods take the folder in the settings, which is empty for the published model.
type Models struct {
	Home      *home.Home
	Published Published

	mu sync.Mutex
	// last is what came of the last load.
	last *loading
}

type loading struct {
	dir    string
	stamps [4]discover.Stamp
	model  *model
	err    error
}

type model struct {
	*embed.Model
	// digest tells this model's vectors from another's.
	digest string
}

func (m *Models) dir(folder string) string {
	if folder != "" {
		return m.Home.Absolute(folder)
	}
	return filepath.Join(m.Home.Config.Home, "models", path.Base(m.Published.Repository))
}

// isFetched reports whether the published model has been downloaded whole.
func (m *Models) isFetched() bool {
	_, checked := os.Stat(filepath.Join(m.dir(""), checkedFile))
	_, weights := os.Stat(filepath.Join(m.dir(""), embed.WeightsFile))
	return checked == nil && weights == nil
}

func (m *Models) fetch(ctx context.Context, arrived func(bytes int64)) error {
	hub, err := hubAddress(m.Home.Config.Env.Getenv)
	if err == nil {
		err = m.Published.fetch(ctx, hub, m.dir(""), arrived)
	}
	if err != nil {
		return err
	}
	digest, err := digestOf(m.dir(""))
	if err != nil {
		return err
	}
	return textfile.Replace(filepath.Join(m.dir(""), checkedFile), []byte(digest), 0o600)
}

// load returns the model, and reads it again only if its files have changed.
func (m *Models) load(folder string) (*model, error) {
	if err := m.Home.Confine("search by meaning"); err != nil {
		return nil, err
	}
	now := &loading{dir: m.dir(folder)}
	for i, name := range []string{embed.ConfigFile, embed.VocabularyFile, embed.WeightsFile, checkedFile} {
		now.stamps[i], _ = discover.StampOf(filepath.Join(now.dir, name)) // reading the file meets the error
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.last == nil || m.last.dir != now.dir || m.last.stamps != now.stamps {
		now.model, now.err = readModel(now.dir, folder == "")
		m.last = now
	}
	return m.last.model, m.last.err
}

func readModel(dir string, fetched bool) (*model, error) {
	var read model
	var digesting errgroup.Group
	digesting.Go(func() (err error) {
		read.digest, err = digestOf(dir)
		return err
	})
	var err error
	read.Model, err = embed.Load(dir)
	err = cmp.Or(err, digesting.Wait())
	if fetched {
		checked, checkErr := textfile.Read(filepath.Join(dir, checkedFile))
		if err != nil || checkErr != nil || string(checked) != read.digest {
			return nil, fmt.Errorf("the model in %s is missing or damaged; cce meaning on fetches it again", dir)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("%s holds no model that CCE can run (%w); it needs a BERT sentence model's %s, %s and %s",
			dir, err, embed.ConfigFile, embed.VocabularyFile, embed.WeightsFile)
	}
	return &read, nil
}

func (m *Models) unload() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.last = nil
}

func digestOf(dir string) (string, error) {
	digest := xxhash.New()
	for _, name := range []string{embed.ConfigFile, embed.VocabularyFile, embed.WeightsFile} {
		file, err := textfile.Open(filepath.Join(dir, name))
		if err != nil {
			return "", err
		}
		_, err = io.Copy(digest, file)
		if err = errors.Join(err, file.Close()); err != nil {
			return "", err
		}
	}
	return strconv.FormatUint(digest.Sum64(), 16), nil
}
