package ingest

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"slices"

	"cce/engine/activity"
	"cce/engine/catalog"
	"cce/engine/chat"
	"cce/engine/journal"
	"cce/engine/redact"
	"cce/engine/result"
	"cce/engine/store"
)

// importJournal merges another journal into this one: its archives, marks, knowledge and
// closed windows. It only reads the other.
func (im *Importer) importJournal(ctx context.Context, dir string, acceptForgets bool, report *result.Sync) (err error) {
	other, err := journal.OpenOther(dir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, other.Close()) }()
	revisions, err := other.Archives.Revisions(nil)
	if err != nil {
		return err
	}
	folders := slices.Sorted(maps.Keys(revisions))
	excluded, err := im.excludedIn(ctx, other, folders, report)
	if err != nil {
		return err
	}
	var jobs []Job
	for _, folder := range slices.DeleteFunc(folders, func(folder string) bool { return excluded[folder] }) {
		jobs = append(jobs, func(context.Context) (ReadResult, error) { return im.ReadArchive(other, folder) })
	}
	report.Files, report.Good = report.Files+len(jobs), report.Good+1
	if err := im.Pipeline.Run(ctx, activity.TaskReading, jobs, report); err != nil {
		return err
	}
	if err := im.importMarks(ctx, other, excluded, acceptForgets, report); err != nil {
		return err
	}
	if err := im.Knowledge.Import(ctx, other, report); err != nil {
		return err
	}
	return im.Store.Deriving.Do(ctx, func() error { return im.importWindows(ctx, other, excluded, report) })
}

// ReadArchive stages the generations and the title of another journal's folder
// that this one lacks.
func (im *Importer) ReadArchive(other *journal.Journal, folder string) (res ReadResult, err error) {
	theirs, err := other.Archives.Get(folder)
	if err != nil {
		return ReadResult{problem: result.ProblemOf(other.Path(journal.ArchivePath(folder)), err)}, nil
	}
	if len(theirs.Damage) > 0 {
		res.problem = theirs.Damage[0]
	}
	ours, err := im.Journal.Archives.Get(chat.FileName(theirs.Session))
	var values *redact.Values
	for _, generation := range theirs.Generations {
		if err != nil || im.Journal.Archives.Holds(ours, generation.Last().Hash) {
			continue
		}
		entry := &journal.Entry{Record: generation.Last()}
		entry.Origin, entry.Session, entry.File, entry.From = generation.Origin, theirs.Session, "", 0
		entry.Machine, entry.Imported = cmp.Or(entry.Machine, other.ID()), true
		if entry.Staged, err = im.Journal.Stage(); err != nil {
			break
		}
		if values == nil {
			values = other.Frames.ValuesIn(theirs, entry.Staged.Redactor())
		}
		filter := other.Frames.PiecesIn(folder, generation, values).Filter(entry.Staged.Redactor())
		err = other.Frames.Read(folder, generation, func(stored io.Reader) error {
			_, err := filter(entry.Staged, stored)
			return errors.Join(err, entry.Staged.Close())
		})
		if _, broken := errors.AsType[*journal.BrokenError](err); broken || errors.Is(err, journal.ErrOversize) {
			res.problem, err = result.Problem{
				Path: other.Path(journal.ArchivePath(folder), generation.File), Message: store.BrokenFirst(err).Error(),
			}, entry.Staged.Discard()
			continue
		}
		res.entries, res.size = append(res.entries, entry), res.size+entry.To
	}
	redactor, redactorErr := im.Journal.Redactor()
	err = errors.Join(err, redactorErr)
	for _, title := range theirs.Titles {
		title.Title = redactor.Text(title.Title)
		if !slices.ContainsFunc(ours.Titles, func(known journal.Record) bool {
			return known.Title == title.Title && known.ModTime == title.ModTime
		}) {
			title.Session = theirs.Session
			res.entries, res.titlesMayWait = append(res.entries, &journal.Entry{Record: title}), true
		}
	}
	return res, err
}

func (im *Importer) importMarks(ctx context.Context, other *journal.Journal,
	excluded map[string]bool, acceptForgets bool, report *result.Sync) error {
	byMachine, damage, err := other.Marks.ByMachine()
	report.Warnings = append(report.Warnings, damage...)
	forgotten, forgottenErr := im.Store.Forgotten(ctx)
	if err = errors.Join(err, forgottenErr); err != nil {
		return err
	}
	theirForgets := map[string]bool{}
	var forks []chat.Mark
	err = im.Journal.Locked(ctx, func() error {
		ours, err := im.Journal.Marks.All()
		known := make(map[string]bool, len(ours))
		for _, mark := range ours {
			known[mark.ID] = true
		}
		for machine, marks := range byMachine {
			marks = slices.DeleteFunc(marks, func(mark chat.Mark) bool {
				gone := mark.Session != "" && forgotten[chat.FileName(mark.Session)] != ""
				if mark.Kind == chat.ForgetMark && !gone && !mark.Local {
					theirForgets[mark.Session] = true
					if mark.Transcript != "" {
						forks = append(forks, mark)
					}
				}
				return known[mark.ID] || gone || excluded[chat.FileName(mark.Session)] || mark.Kind == chat.ForgetMark
			})
			if err == nil && len(marks) > 0 {
				report.Marks, err = report.Marks+len(marks), im.Journal.Marks.Add(machine, marks...)
			}
		}
		return errors.Join(err, im.Store.ReloadMarks(ctx))
	})
	if err != nil || len(theirForgets) == 0 {
		return err
	}
	return im.importForgets(ctx, slices.Sorted(maps.Keys(theirForgets)), forks, acceptForgets, report)
}

func (im *Importer) importForgets(ctx context.Context, ids []string, forks []chat.Mark, accept bool, report *result.Sync) error {
	all := slices.Clone(ids)
	for _, id := range ids {
		session, err := im.Catalog.Sessions.Summary(ctx, id)
		if err != nil {
			return err
		}
		if session != nil {
			all = slices.Concat(all, []string{session.ID}, session.Stored.Aliases)
			if !slices.Contains(report.PendingForgets, session.ID) {
				report.PendingForgets = append(report.PendingForgets, session.ID)
			}
		}
	}
	if !accept {
		return nil
	}
	report.Forgotten, report.PendingForgets = report.Forgotten+len(report.PendingForgets), nil
	if _, _, err := im.Forget.ForgetAll(ctx, slices.Compact(slices.Sorted(slices.Values(all))), forks...); err != nil {
		return err
	}
	return im.Forget.FinishPurges(ctx)
}

// importWindows copies the manifests that this journal lacks. Settling them
// writes their exports afresh.
func (im *Importer) importWindows(ctx context.Context, other *journal.Journal, excluded map[string]bool, report *result.Sync) error {
	theirs, theirsErr := other.Windows.Revisions()
	ours, oursErr := im.Catalog.Windows.All(ctx)
	forgotten, err := im.Store.Forgotten(ctx)
	if err = errors.Join(err, theirsErr, oursErr); err != nil {
		return err
	}
	for ref, revision := range theirs {
		if !journal.HasManifest(revision) || slices.ContainsFunc(ours, func(w catalog.Window) bool { return w.ID == ref.ID }) {
			continue
		}
		manifest, err := other.Windows.Manifest(ref)
		if err != nil {
			if !errors.Is(err, journal.ErrForeign) {
				report.Errors = append(report.Errors, result.Problem{Path: other.Windows.ManifestPath(ref), Message: err.Error()})
			}
			continue
		}
		manifest.Exports = slices.DeleteFunc(manifest.Exports, func(export journal.Export) bool {
			folder := chat.FileName(export.SessionID)
			return forgotten[folder] != "" || excluded[folder]
		})
		for i := range manifest.Exports {
			export, name := &manifest.Exports[i], chat.FileName(manifest.Exports[i].SessionID)
			export.FileName, export.MDName, export.SHA256, export.MDSHA256 = name+".json", name+".md", "", ""
		}
		if err := im.Journal.Locked(ctx, func() error { return im.Journal.Windows.SaveManifest(manifest) }); err != nil {
			return err
		}
		report.Windows++
	}
	return im.Store.ReloadWindows(ctx)
}

// KnowledgeImporter adds another journal's knowledge, and reports the cards that were new and the files that it could not read.
type KnowledgeImporter interface {
	Import(ctx context.Context, other *journal.Journal, report *result.Sync) error
}
