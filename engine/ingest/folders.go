package ingest

import (
	"cmp"
	"slices"

	"cce/engine/chat"
	"cce/engine/discover"
	"cce/engine/source"
	"cce/engine/textfile"
)

// parentFolders is what a session's log said of its folders when it had a stamp.
type parentFolders struct {
	stamp   discover.Stamp
	folder  string
	folders []string
}

// withParentFolders adds to the reading of a file that belongs to a session's log the folders that
// this names, as either may be read first and the log may be excluded for a folder that only it visits.
func (r *Reader) withParentFolders(src sourceFile, reading chat.Reading) chat.Reading {
	if src.policy.excludeText == "" {
		return reading
	}
	path := source.Identify(src.Path).Parent
	stamp, err := discover.StampOf(path)
	if err != nil {
		return reading
	}
	memo, _ := r.Scanner.Memo.Load(path)
	known, _ := memo.(parentFolders)
	if known.stamp != stamp {
		// A log that cannot be read is reported on its own.
		file, err := textfile.Open(path)
		if err != nil {
			return reading
		}
		parent := r.Archives.Recent.Source(path, file, stamp.Size).Reading
		known, _ = parentFolders{stamp, parent.Folder, parent.Folders}, file.Close()
		r.Scanner.Memo.Store(path, known)
	}
	reading.Folder, reading.Folders = cmp.Or(reading.Folder, known.folder), slices.Concat(reading.Folders, known.folders)
	return reading
}
