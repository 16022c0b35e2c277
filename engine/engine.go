// Package engine opens a home and wires its services. The CLI, the dashboard, the API and the
// MCP tools each parse a request, make one call to a service and show the result.
package engine

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"cce/engine/activity"
	"cce/engine/assistant"
	"cce/engine/capture"
	"cce/engine/catalog"
	"cce/engine/credentials"
	"cce/engine/discover"
	"cce/engine/disk"
	"cce/engine/exporter"
	"cce/engine/forget"
	"cce/engine/home"
	"cce/engine/indexer"
	"cce/engine/ingest"
	"cce/engine/journal"
	"cce/engine/knowledge"
	"cce/engine/logs"
	"cce/engine/marks"
	"cce/engine/meaning"
	"cce/engine/query"
	"cce/engine/recap"
	"cce/engine/remote"
	"cce/engine/remote/objects"
	"cce/engine/remote/pack"
	"cce/engine/repair"
	"cce/engine/repo"
	"cce/engine/resume"
	"cce/engine/search"
	"cce/engine/setup"
	"cce/engine/status"
	"cce/engine/store"
	"cce/engine/usage"
	"cce/engine/versions"
	"cce/engine/window"
)

// Engine is one process's handle on a journal. Its services are safe for concurrent use, and listed from the bottom up.
type Engine struct {
	Home          *home.Home
	Activity      *activity.Tracker
	Journal       *journal.Journal
	Catalog       *catalog.Catalog
	Scanner       *discover.Scanner
	Store         *store.Store
	Archives      *store.Archives
	Server        *store.Server
	Indexer       *indexer.Indexer
	Snapshots     *query.Snapshots
	Projects      *query.Projects
	Sessions      *query.Sessions
	Timeline      *query.Timeline
	Files         *query.Files
	Embedder      *meaning.Embedder
	Meaning       *meaning.Service
	Search        *search.Service
	Usage         *usage.Service
	Rules         *ingest.Rules
	Reader        *ingest.Reader
	Pipeline      *ingest.Pipeline
	Syncer        *ingest.Syncer
	Importer      *ingest.Importer
	OwnChats      *ingest.OwnChats
	WindowUpdater *window.Updater
	Windows       *window.Service
	Marks         *marks.Service
	Identities    *repo.Identities
	Repo          *repo.Service
	Versions      *versions.Service
	Recaps        *recap.Service
	Exporter      *exporter.Service
	Forget        *forget.Service
	Scrubber      *forget.Scrubber
	Redactions    *forget.Redactions
	Credentials   *credentials.Service
	Repair        *repair.Service
	Status        *status.Service
	Knowledge     *knowledge.Base
	Remote        *remote.Service
	Resume        *resume.Service
	Doctor        *setup.Doctor
}

// Open opens the journal under config.Home, and makes one if there is none. It
// returns at once; Store.CatchUp, Syncer.Sync or Syncer.Watch brings the cache up to date.
func Open(ctx context.Context, config home.Config) (*Engine, error) {
	if config.Now == nil {
		config.Now = time.Now
	}
	opened, err := journal.Open(ctx, filepath.Join(config.Home, "journals"))
	if disk.IsFull(err) {
		return nil, &disk.Refusal{Folder: config.Home, Err: err}
	}
	if err != nil {
		return nil, err
	}
	dir, _ := opened.Cache.DerivedDir(store.CacheVersion) // the catalog meets, and gets round, a failure to make it
	e := &Engine{Activity: &activity.Tracker{}, Journal: opened, Catalog: catalog.New(dir), Scanner: discover.NewScanner(config.Env)}
	writers := opened.NewLock("catalog")
	e.Catalog.Self, e.Catalog.InTurn, e.Catalog.Waiting = opened.ID(), writers.Do, writers.Waiting
	e.makeServices(config)
	e.linkUpwards()
	if err := e.Store.OpenCatalog(ctx, false); err != nil {
		return nil, errors.Join(err, e.Close())
	}
	return e, nil
}

// Close releases the journal. No other call may be running.
func (e *Engine) Close() error {
	e.Sessions.Images.Close()
	return errors.Join(e.Server.Close(), e.Indexer.Close(), e.Catalog.Close(), e.Journal.Close())
}

// NewAssistant returns an assistant that answers from this journal with some tools.
func (e *Engine) NewAssistant(tools assistant.Toolbox) *assistant.Assistant {
	return assistant.New(assistant.Services{
		Home: e.Home, Activity: e.Activity, Journal: e.Journal, Store: e.Store, Projects: e.Projects, Sessions: e.Sessions,
		Search: e.Search, OwnChats: e.OwnChats,
	}, tools)
}

func (e *Engine) makeServices(config home.Config) {
	e.Home = &home.Home{
		Activity: e.Activity, Config: config, Log: logs.Open(config.Home, logs.MainFile, config.Env.Getenv),
	}
	e.Store = &store.Store{
		Home: e.Home, Activity: e.Activity, Journal: e.Journal, Catalog: e.Catalog, Deriving: e.Journal.NewLock("derive"),
		Opening: e.Journal.NewLock("open"),
	}
	e.Archives = &store.Archives{
		Home: e.Home, Journal: e.Journal, Catalog: e.Catalog, Store: e.Store,
		Recent: store.NewRecentReadings(e.Journal, config.Version), Redactors: capture.NewRedactors(),
	}
	e.Server = &store.Server{Journal: e.Journal, Store: e.Store, Lock: e.Journal.NewLock(journal.ServerLock)}
	e.Indexer = &indexer.Indexer{
		Journal: e.Journal, Home: e.Home, Catalog: e.Catalog, Store: e.Store, Server: e.Server, Lock: e.Journal.NewLock("index"),
	}
	e.Snapshots = &query.Snapshots{Home: e.Home, Catalog: e.Catalog}
	e.Projects = &query.Projects{Home: e.Home, Catalog: e.Catalog, Scanner: e.Scanner, Snapshots: e.Snapshots}
	e.Sessions = &query.Sessions{
		Journal: e.Journal, Catalog: e.Catalog, Store: e.Store, Archives: e.Archives, Snapshots: e.Snapshots,
		Projects: e.Projects, Images: store.NewImageCache(e.Archives),
	}
	e.Timeline = &query.Timeline{Home: e.Home, Snapshots: e.Snapshots, Sessions: e.Sessions}
	e.Files = &query.Files{Home: e.Home, Catalog: e.Catalog, Server: e.Server, Snapshots: e.Snapshots}
	models := &meaning.Models{Home: e.Home, Published: meaning.MiniLM()}
	e.Embedder = &meaning.Embedder{
		Home: e.Home, Activity: e.Activity, Journal: e.Journal, Catalog: e.Catalog, Models: models, Lock: e.Journal.NewLock("vectors"),
	}
	e.Meaning = &meaning.Service{
		Home: e.Home, Activity: e.Activity, Server: e.Server, Models: models, Embedder: e.Embedder, Fetching: e.Journal.NewLock("model"),
	}
	e.Search = &search.Service{
		Indexer: e.Indexer, Home: e.Home, Activity: e.Activity, Catalog: e.Catalog, Snapshots: e.Snapshots, Sessions: e.Sessions,
		Meaning: e.Meaning,
	}
	e.Usage = &usage.Service{Home: e.Home, Catalog: e.Catalog, Snapshots: e.Snapshots}
	e.Rules = &ingest.Rules{Home: e.Home, Journal: e.Journal, Catalog: e.Catalog, Scanner: e.Scanner, Store: e.Store}
	e.Reader = &ingest.Reader{Home: e.Home, Journal: e.Journal, Catalog: e.Catalog, Scanner: e.Scanner, Archives: e.Archives}
	e.Pipeline = &ingest.Pipeline{
		Activity: e.Activity, Journal: e.Journal, Catalog: e.Catalog, Store: e.Store, Archives: e.Archives,
		Indexer: e.Indexer, Linked: ingest.NewLinked(),
	}
	e.Syncer = &ingest.Syncer{
		Home: e.Home, Activity: e.Activity, Journal: e.Journal, Catalog: e.Catalog, Scanner: e.Scanner, Store: e.Store,
		Server: e.Server, Indexer: e.Indexer, Rules: e.Rules, Reader: e.Reader, Pipeline: e.Pipeline,
	}
	e.Importer = &ingest.Importer{
		Home: e.Home, Journal: e.Journal, Catalog: e.Catalog, Scanner: e.Scanner, Store: e.Store, Rules: e.Rules,
		Reader: e.Reader, Pipeline: e.Pipeline, Syncer: e.Syncer,
	}
	e.OwnChats = &ingest.OwnChats{
		Home: e.Home, Journal: e.Journal, Catalog: e.Catalog, Reader: e.Reader, Pipeline: e.Pipeline, Syncer: e.Syncer,
	}
	e.WindowUpdater = &window.Updater{Home: e.Home, Journal: e.Journal, Catalog: e.Catalog, Store: e.Store, Snapshots: e.Snapshots}
	e.Windows = &window.Service{
		Home: e.Home, Activity: e.Activity, Journal: e.Journal, Catalog: e.Catalog, Scanner: e.Scanner, Store: e.Store,
		Snapshots: e.Snapshots, Projects: e.Projects, Timeline: e.Timeline, Sessions: e.Sessions, Syncer: e.Syncer, Updater: e.WindowUpdater,
		Usage:   e.Usage,
		Records: &window.Records{Home: e.Home, Journal: e.Journal, Catalog: e.Catalog, Store: e.Store, Updater: e.WindowUpdater},
	}
	e.Marks = &marks.Service{
		Home: e.Home, Journal: e.Journal, Catalog: e.Catalog, Store: e.Store, Snapshots: e.Snapshots, Projects: e.Projects,
		Sessions: e.Sessions, OwnChats: e.OwnChats,
		Amender: &marks.Amender{Home: e.Home, Store: e.Store, Updater: e.WindowUpdater},
	}
	e.Identities = &repo.Identities{Home: e.Home, Catalog: e.Catalog, Scanner: e.Scanner, Store: e.Store}
	e.Repo = &repo.Service{
		Home: e.Home, Catalog: e.Catalog, Scanner: e.Scanner, Snapshots: e.Snapshots, Projects: e.Projects, Sessions: e.Sessions,
		Files: e.Files, Windows: e.Windows, Identities: e.Identities,
	}
	e.Versions = &versions.Service{Home: e.Home, Catalog: e.Catalog, Archives: e.Archives, Files: e.Files, Repo: e.Repo}
	e.Repo.Versions = e.Versions
	e.Recaps = &recap.Service{
		Home: e.Home, Catalog: e.Catalog, Snapshots: e.Snapshots, Projects: e.Projects, Sessions: e.Sessions,
		Windows: e.Windows, Usage: e.Usage,
	}
	e.Exporter = &exporter.Service{
		Home: e.Home, Journal: e.Journal, Store: e.Store, Archives: e.Archives, Snapshots: e.Snapshots,
		Sessions: e.Sessions, Search: e.Search, Windows: e.Windows,
	}
	e.Forget = &forget.Service{
		Journal: e.Journal, Catalog: e.Catalog, Store: e.Store, Archives: e.Archives, Indexer: e.Indexer,
		Sessions: e.Sessions, Pipeline: e.Pipeline, Updater: e.WindowUpdater,
	}
	e.Scrubber = &forget.Scrubber{
		Journal: e.Journal, Catalog: e.Catalog, Store: e.Store, Archives: e.Archives, Sessions: e.Sessions, Rules: e.Rules,
		OwnChats: e.OwnChats, Forget: e.Forget, Checked: forget.NewChecked(),
	}
	e.Redactions = &forget.Redactions{
		Home: e.Home, Activity: e.Activity, Journal: e.Journal, Catalog: e.Catalog, Store: e.Store, Forget: e.Forget,
	}
	e.Credentials = &credentials.Service{
		Activity: e.Activity, Journal: e.Journal, Catalog: e.Catalog, Store: e.Store, Redactions: e.Redactions,
	}
	e.Repair = &repair.Service{
		Home: e.Home, Activity: e.Activity, Journal: e.Journal, Catalog: e.Catalog, Store: e.Store, Archives: e.Archives,
		Indexer: e.Indexer, Pipeline: e.Pipeline, Syncer: e.Syncer, Importer: e.Importer,
		Updater: e.WindowUpdater, Forget: e.Forget, Redactions: e.Redactions,
	}
	e.Status = &status.Service{
		Home: e.Home, Activity: e.Activity, Journal: e.Journal, Catalog: e.Catalog, Store: e.Store, Server: e.Server,
		Indexer: e.Indexer, Rules: e.Rules, Syncer: e.Syncer, OwnChats: e.OwnChats, Scrubber: e.Scrubber, Repair: e.Repair,
	}
	e.Resume = &resume.Service{Home: e.Home, Sessions: e.Sessions}
	e.Doctor = &setup.Doctor{
		Home: e.Home, Journal: e.Journal, Store: e.Store, Projects: e.Projects, OwnChats: e.OwnChats, Windows: e.Windows, Status: e.Status,
	}
	e.Knowledge = knowledge.Open(knowledge.Services{
		Home: e.Home, Activity: e.Activity, Journal: e.Journal, Store: e.Store,
		Projects: e.Projects, Sessions: e.Sessions, Files: e.Files, Windows: e.Windows, Marks: e.Marks, Rules: e.Rules,
	})
	e.Remote = &remote.Service{
		Home: e.Home, Activity: e.Activity, Journal: e.Journal, Catalog: e.Catalog, Store: e.Store, Rules: e.Rules, Pipeline: e.Pipeline,
		Syncer: e.Syncer, Forget: e.Forget, Redactions: e.Redactions, Repair: e.Repair, Knowledge: e.Knowledge.Sharing,
		Lock: e.Journal.NewLock("remote"), OpenStore: objects.Open, WorkFactor: pack.WorkFactor,
	}
}

// linkUpwards gives a service the few things that it needs of those made after it.
func (e *Engine) linkUpwards() {
	e.Store.Steps = store.Steps{
		Upgrade: e.Scrubber.Upgrade, FinishForgets: e.Forget.FinishForgets, MergeArchives: e.Pipeline.CatchUpArchives,
		Upkeep: []store.Step{
			e.Forget.WithholdForkedTurns, e.Redactions.Apply, e.Forget.FinishPurges, e.Marks.EndRenameRules, e.Windows.FinishCloses,
			e.WindowUpdater.UpdateAll,
		},
	}
	e.Projects.Identities = e.Identities
	e.Search.Knowledge = e.Knowledge
	e.Reader.OwnChats = e.OwnChats
	e.Syncer.Updater = e.WindowUpdater
	e.Syncer.Forget = e.Forget
	e.Syncer.Identities = e.Identities
	e.Syncer.Scrubber = e.Scrubber
	e.Syncer.Knowledge = e.Knowledge
	e.Importer.Forget = e.Forget
	e.Importer.Knowledge = e.Knowledge
	e.Marks.Knowledge = e.Knowledge
	e.Forget.Knowledge = e.Knowledge
	e.Scrubber.Knowledge = e.Knowledge
	e.Forget.AfterPurge = append(e.Forget.AfterPurge,
		e.Credentials.DropOutdated, e.Embedder.Purge, e.Pipeline.DropRecent, e.Scrubber.DropChecked)
	e.Redactions.Knowledge = e.Knowledge
	e.Syncer.Redactions = e.Redactions
	e.Repair.Knowledge = e.Knowledge
	e.Repair.Remote = e.Remote
	e.Doctor.Remote = e.Remote
}
