package ingest

import (
	"maps"
	"slices"
	"strings"

	"cce/engine/catalog"
	"cce/engine/discover"
	"cce/engine/journal"
	"cce/engine/result"
	"cce/engine/source"
	"cce/engine/store"
)

func headFile(folder string, generation journal.Generation, read store.Parsed, broken bool) catalog.File {
	last := generation.Last()
	file := catalog.File{
		Path: generation.Path, Size: last.Size, ModTime: last.ModTime, Workspace: generation.Workspace.Key, Archive: folder,
	}
	if read.Err == nil {
		file.Warnings = strings.Join(read.Reading.Warnings, "\n")
	} else if !broken {
		file.Problem = read.Err.Error()
	}
	switch {
	case source.IsBundle(generation.Path):
		file.Archive, file.Status = "", catalog.Unsure
	case generation.Imported:
		file.Status = catalog.Unsure // should it lie under a root, a sync has yet to place it
	case broken:
		file.Status = catalog.Broken
	}
	return file
}

// reportFiles gives each file that was just read its problem and warnings, which
// for a log that grew only the archive can tell.
func (d *derivation) reportFiles(report *result.Sync) {
	warnings := map[string][]string{}
	for _, archive := range d.loaded {
		for _, in := range archive.inputs {
			if !in.Unreadable {
				warnings[in.Path] = in.Warnings
			}
		}
		for _, fault := range archive.faults {
			if slices.Contains(d.imported, fault.Path) || d.copied[archive.Folder] {
				report.Errors = append(report.Errors, fault)
			}
		}
		for _, head := range archive.heads {
			if file, justRead := d.files[head.Path]; justRead && file.Archive == archive.Folder && file.Status == "" {
				file.Problem, file.Warnings, file.Status = head.Problem, head.Warnings, head.Status
				d.files[head.Path] = file
			}
		}
	}
	for _, path := range append(slices.Sorted(maps.Keys(d.files)), d.imported...) {
		if file := d.files[path]; file.Archive != "" && file.Problem != "" {
			report.Errors = append(report.Errors, result.Problem{Path: path, Message: file.Problem})
			continue
		}
		for _, warning := range warnings[path] {
			report.Warnings = append(report.Warnings, result.Problem{Path: path, Message: warning})
		}
	}
}

// putFiles records the sources just read, and those that the catalog lacks after
// a rebuild, so that the next sync does not read them again.
func (d *derivation) putFiles(tx *catalog.Tx) {
	for _, archive := range d.loaded {
		tx.PutFaults(archive.Folder, archive.faults)
		for _, head := range archive.heads {
			if _, justRead := d.files[head.Path]; justRead {
				continue
			}
			file, _, isDocument := discover.SplitDocument(head.Path)
			if isDocument && tx.HasFile(file) && !tx.HasFile(head.Path) {
				continue // its store no longer lists it
			}
			if _, err := discover.StampOf(file); err == nil {
				if head.Status == "" && (isDocument || (head.Problem == "" && archive.mayBeUnfinished(head.Path))) {
					head.Status = catalog.Unsure
				}
				tx.PutArchivedFile(head)
			}
		}
	}
	for _, file := range d.files {
		tx.PutFile(file)
	}
}

// mayBeUnfinished reports whether only the source itself can tell that it is not empty or cut off.
func (a *loadedArchive) mayBeUnfinished(path string) bool {
	head, _ := a.Head(path)
	last := head.Last()
	return last.Recoded || last.To != last.Size || last.To == 0
}
