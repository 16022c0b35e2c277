package window

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"cce/engine/chat"
	"cce/engine/disk"
	"cce/engine/export"
	"cce/engine/journal"
	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/store"
)

// exportFailed starts the manifest's error for exports that could not be written.
const exportFailed = "the exports could not be written: "

// writeWindow writes a window's exports, manifest and tag index. If the exports
// fail, the manifest says so and retry is 1, as it is if the disk has no room for the index.
func (u *Updater) writeWindow(ctx context.Context, manifest journal.Manifest, turns *membership) (retry int, err error) {
	ref, files := journal.RefOf(manifest.Window.Window), map[string][]byte{}
	var tags []journal.TagLine
	var fresh []journal.Export
	for _, part := range turns.bySession() {
		tags = append(tags, tagLines(part, ref.ID, u.Home.Now())...)
		if _, kept := turns.kept[part.Session.ID]; kept {
			continue
		}
		session, err := u.Store.WithTurns(ctx, part.Session, part.Summaries())
		if err != nil {
			return 0, err
		}
		entry, err := exportSession(ref.ID, session, files)
		if err != nil {
			return 0, err
		}
		fresh = append(fresh, entry)
	}
	manifest.Unexported = turns.leftOut()
	manifest.Errors = slices.DeleteFunc(manifest.Errors, func(failure journal.ManifestError) bool {
		return strings.HasPrefix(failure.Message, exportFailed)
	})
	err = u.Journal.Locked(ctx, func() error {
		if err := u.Journal.Windows.SaveExports(ref, files); err != nil {
			retry = 1
			manifest.Errors = append(manifest.Errors,
				journal.ManifestError{Code: string(reply.SystemFailed), Message: exportFailed + err.Error()})
			for i := range fresh {
				fresh[i].SHA256, fresh[i].MDSHA256 = "", ""
			}
		}
		manifest.Exports = slices.AppendSeq(fresh, maps.Values(turns.kept))
		slices.SortFunc(manifest.Exports, func(a, b journal.Export) int { return strings.Compare(a.SessionID, b.SessionID) })
		if err := u.Journal.Windows.SaveManifest(manifest); err != nil {
			return err
		}
		err := u.Journal.Windows.SaveTags(ref, tags)
		if disk.Refuses(err) {
			retry = 1
		}
		return store.UnlessRefused(err)
	})
	return retry, err
}

func tagLines(s query.SessionTurns, window string, now chat.Time) (lines []journal.TagLine) {
	for _, tag := range s.Session.Tags {
		lines = append(lines, journal.TagLine{Tag: tag, WindowID: window, SessionID: s.Session.ID, IndexedAt: now})
	}
	for _, turn := range s.Turns {
		for _, tag := range turn.Tags {
			lines = append(lines,
				journal.TagLine{Tag: tag.Name, WindowID: window, SessionID: s.Session.ID, TurnID: turn.ID, IndexedAt: now})
		}
	}
	return lines
}

// windowExport is the content of a window's <session>.json.
type windowExport struct {
	WindowID  string `json:"window_id"`
	SessionID string `json:"session_id"`
	// Archive is the folder of the raw source, from the top of the journal.
	Archive string `json:"archive"`
	chat.Session
}

// exportSession adds a session's two files to files, and returns its manifest entry.
func exportSession(window string, session chat.Session, files map[string][]byte) (journal.Export, error) {
	// These tell of the whole session and of today, and would rewrite old windows for nothing.
	session.Updated, session.Usage, session.ArchiveOnly = 0, chat.Usage{}, false
	name := chat.FileName(session.ID)
	entry := journal.Export{
		SessionID: session.ID, Title: session.Title, FileName: name + ".json", MDName: name + ".md",
		Fingerprint: chat.Fingerprint(session.Turns), Tags: slices.Clone(session.Tags),
	}
	for _, turn := range session.AllTurns() {
		entry.TurnIDs, entry.Tags = append(entry.TurnIDs, turn.ID), append(entry.Tags, turn.Tags...)
		session.Updated, session.Usage = max(session.Updated, turn.Time), session.Usage.Plus(turn.Usage)
	}
	entry.Tags = slices.Compact(slices.Sorted(slices.Values(entry.Tags)))
	var data bytes.Buffer
	err := export.JSON(&data, windowExport{window, session.ID, journal.ArchivePath(session.Sources[0].Archive), session})
	// In UTC the file is the same wherever the journal is opened.
	files[entry.FileName], files[entry.MDName] = data.Bytes(), []byte(export.Markdown(session, time.UTC))
	entry.SHA256, entry.MDSHA256 = journal.Sum(files[entry.FileName]), journal.Sum(files[entry.MDName])
	return entry, err
}
