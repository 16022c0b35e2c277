package ingest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cce/engine/activity"
	"cce/engine/capture"
	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/discover"
	"cce/engine/home"
	"cce/engine/journal"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/engine/source"
	"cce/engine/store"
)

// Importer reads what the user brings: files, folders and other journals.
type Importer struct {
	Home     *home.Home
	Journal  *journal.Journal
	Catalog  *catalog.Catalog
	Scanner  *discover.Scanner
	Store    *store.Store
	Rules    *Rules
	Reader   *Reader
	Pipeline *Pipeline
	Syncer   *Syncer
	// The services above it are called through these.
	Forget interface {
		ForgetAll(ctx context.Context, ids []string, more ...chat.Mark) ([]result.Citing, []string, error)
		FinishPurges(context.Context) error
	}
	Knowledge KnowledgeImporter
}

// Import reads chat files, folders of them, and other CCE journals. Importing
// the same thing again changes nothing. What another journal has forgotten is
// forgotten here only if acceptForgets is set.
func (im *Importer) Import(ctx context.Context, paths []string, acceptForgets bool) (result.Sync, error) {
	report := result.Sync{Import: true}
	if len(paths) == 0 {
		return report, reply.Errorf(reply.BadRequest, "Name a file, a folder or a journal to import.")
	}
	policy, err := im.Rules.ImportPolicy(ctx)
	if err != nil {
		return report, err
	}
	plan := &importPlan{Importer: im, policy: policy, report: &report}
	var journals []string
	missing := 0
	for _, path := range paths {
		path = im.Home.Absolute(path)
		dir, isJournal := journal.Find(path)
		switch info, err := os.Stat(path); {
		case err != nil:
			missing, report.Errors = missing+1, append(report.Errors, result.ProblemOf(path, err))
		case isJournal:
			journals = append(journals, dir)
		case !info.IsDir() && isZip(path):
			report.Errors = append(report.Errors, result.Problem{Path: path, Message: zipped})
		case info.IsDir():
			plan.addFolder(ctx, path)
		default:
			plan.add(ctx, path, true)
		}
	}
	if missing == len(paths) {
		return report, reply.Errorf(reply.NotFound, "Cannot import %s.", result.Named(report.Errors, missing))
	}
	report.Files = len(plan.jobs)
	err = errors.Join(im.Pipeline.Run(ctx, activity.TaskReading, plan.jobs, &report), closeAll(plan.listings))
	for _, dir := range journals {
		if err == nil {
			err = whileImporting(dir, im.importJournal(ctx, dir, acceptForgets, &report))
		}
	}
	if err == nil {
		err = im.Syncer.FinishReading(ctx, &report)
	}
	return report, err
}

const zipped = "it is a zip archive; unpack it, and import what it holds"

func isZip(path string) bool { return strings.EqualFold(filepath.Ext(path), ".zip") }

// whileImporting makes an error, if there is one, name the file that it stopped an import at.
func whileImporting(path string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("import %s: %w", path, err)
}

func (p *importPlan) addFolder(ctx context.Context, dir string) {
	// The function returns no error, so neither does the walk.
	_ = fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(dir, name)
		switch {
		case err != nil:
			p.report.Errors = append(p.report.Errors, result.ProblemOf(path, err))
		case entry.IsDir() && source.HoldsNoChat(entry.Name()):
			return fs.SkipDir
		case !entry.IsDir() && mayHoldChats(path):
			p.add(ctx, path, false)
		}
		return nil
	})
}

// importJob reads one file. One that was only found in a folder may well be
// JSON of another kind, which is no error.
func (im *Importer) importJob(path string, policy Policy, named bool) Job {
	return func(ctx context.Context) (ReadResult, error) {
		src := sourceFile{File: discover.File{Path: path}, policy: policy, imported: true}
		src.Workspace, _ = source.WorkspaceOfFile(im.Scanner, path)
		var err error
		if src.Stamp, err = discover.StampOf(path); err != nil {
			return ReadResult{problem: result.ProblemOf(path, err)}, nil
		}
		res, err := im.Reader.read(ctx, src)
		if !named && strings.HasPrefix(res.problem.Message, source.NotAChat) {
			res.problem = result.Problem{}
		}
		res.endImport(named)
		return res, whileImporting(path, err)
	}
}

const noTurn = "no turn was found in it: the chat was never used, or CCE does not read this format"

// endImport warns of a file that is unfinished, or that was asked for by name and gave nothing.
func (res *ReadResult) endImport(named bool) {
	gave := len(res.folders) > 0 || slices.ContainsFunc(res.entries, func(entry *journal.Entry) bool {
		return entry.Event == journal.FrameEvent
	})
	switch {
	case res.problem.Path != "" || res.warning.Path != "" || res.file.Status == catalog.Passed:
	case res.file.Unfinished != "":
		res.warning = result.Problem{Path: res.file.Path, Message: res.file.Unfinished}
	case named && !gave:
		res.warning = result.Problem{Path: res.file.Path, Message: noTurn}
	}
	// The archive remembers an imported file. The sync's own record of it is left alone.
	res.file, res.imported = catalog.File{}, res.file.Path
}

// Upload is a file that reached CCE as bytes.
type Upload struct {
	Name    string
	Content io.ReaderAt
	Size    int64
}

// ImportUploads imports chat files that have no path on this machine.
func (im *Importer) ImportUploads(ctx context.Context, uploads []Upload) (result.Sync, error) {
	report := result.Sync{Import: true, Upload: true, Files: len(uploads)}
	if len(uploads) == 0 {
		return report, reply.Errorf(reply.BadRequest, "Choose a file to import.")
	}
	policy, err := im.Rules.ImportPolicy(ctx)
	if err != nil {
		return report, err
	}
	plan := &importPlan{Importer: im, policy: policy, report: &report}
	for _, upload := range uploads {
		src := sourceFile{File: discover.File{
			Path:  "upload/" + filepath.Base(upload.Name),
			Stamp: discover.Stamp{Size: upload.Size, ModTime: im.Home.Config.Now().UnixNano()},
		}, policy: policy, imported: true}
		if plan.addDatabase(ctx, src, upload.Content) {
			continue
		}
		plan.jobs = append(plan.jobs, func(context.Context) (ReadResult, error) {
			if isZip(src.Path) {
				return ReadResult{problem: result.Problem{Path: src.Path, Message: zipped}}, nil
			}
			res := src.newResult()
			err := im.Reader.readWhole(src, capture.Source{ReaderAt: upload.Content, Path: src.Path, Size: upload.Size},
				journal.Archive{}, &res)
			if failure, ok := errors.AsType[*capture.SourceError](err); ok {
				res.failed(failure.Err)
				err = nil
			}
			res.endImport(true)
			return res, whileImporting(upload.Name, err)
		})
	}
	err = errors.Join(im.Pipeline.Run(ctx, activity.TaskReading, plan.jobs, &report), closeAll(plan.listings))
	if err == nil {
		err = im.Syncer.FinishReading(ctx, &report)
	}
	return report, err
}
