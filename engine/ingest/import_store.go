package ingest

import (
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"cce/engine/discover"
	"cce/engine/result"
	"cce/engine/source"
)

// importPlan is the work of one import.
type importPlan struct {
	*Importer
	policy Policy
	report *result.Sync

	jobs     []Job
	listings []*listing
}

// mayHoldChats reports whether a file that was found in a folder is worth a look.
func mayHoldChats(path string) bool {
	return isChatFile(path) ||
		slices.Contains([]string{".db", ".vscdb", ".sqlite", ".sqlite3"}, strings.ToLower(filepath.Ext(path)))
}

// isChatFile goes by the name. A compressed file needs one that an agent knows, as our own archives are compressed too.
func isChatFile(path string) bool {
	name := filepath.Base(path)
	plain, compressed := strings.CutSuffix(name, ".zst")
	return discover.IsChatName(name) || source.IsBundle(path) || (compressed && source.SessionIDOf(path) != plain)
}

// add plans the reading of a file. A store is told by its content, and gives a job for each of its documents.
func (p *importPlan) add(ctx context.Context, path string, named bool) {
	src := sourceFile{File: discover.File{Path: path}, policy: p.policy, imported: true}
	src.Stamp, _ = discover.StampOf(path) // reading it tells why it has none
	l := list(ctx, src, nil)
	if l.store == nil && (source.IsBundle(path) || !source.IsDatabase(path)) {
		if named || isChatFile(path) {
			p.jobs = append(p.jobs, p.importJob(path, p.policy, named))
		}
		return
	}
	p.addListing(path, l, named)
}

// addDatabase plans the reading of an upload if it is a database, and reports whether it is.
func (p *importPlan) addDatabase(ctx context.Context, src sourceFile, content io.ReaderAt) bool {
	isDatabase, hasLog := source.DatabaseHeader(content)
	if !isDatabase {
		return false
	}
	store, err := source.OpenDatabase(ctx, src.Path, io.NewSectionReader(content, 0, src.Size))
	if err != nil {
		p.report.Errors = append(p.report.Errors, result.ProblemOf(src.Path, err))
	} else {
		p.addListing(src.Path, listOpened(ctx, store, src, nil), true)
	}
	if hasLog {
		p.report.Warnings = append(p.report.Warnings, result.Problem{Path: src.Path, Message: logLeftBehind})
	}
	return true
}

const logLeftBehind = "if its program was running, its latest chats are in the -wal file beside it, which cce import reads too"

// addListing plans the reading of a store's documents.
func (p *importPlan) addListing(path string, l *listing, named bool) {
	switch {
	case errors.Is(l.fault, source.ErrUnknownStore) && !named:
	case l.fault != nil:
		p.report.Errors = append(p.report.Errors, result.ProblemOf(path, l.fault))
	case len(l.documents) == 0 && named:
		p.report.Warnings = append(p.report.Warnings, result.Problem{Path: path, Message: noTurn})
	}
	p.listings = append(p.listings, l)
	for _, d := range l.documents {
		read := l.jobFor(p.Reader, d)
		p.jobs = append(p.jobs, func(ctx context.Context) (ReadResult, error) {
			res, err := read(ctx)
			res.endImport(false)
			return res, err
		})
	}
}
