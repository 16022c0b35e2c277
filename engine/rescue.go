package engine

import (
	"bytes"
	"context"

	"cce/engine/chat"
	"cce/engine/journal"
	"cce/engine/result"
)

// rescueFiles names, by format, the exports that are kept of a session whose archive is damaged.
var rescueFiles = map[string]string{"json": "rescued.json", "vscode": "rescued.chat.json"}

// rescue names the damaged archives. Where the catalog may have the last whole
// copy of a session, it saves that beside the archive, before a rebuild drops it.
func (e *Engine) rescue(ctx context.Context) (damage []result.Problem, err error) {
	overview, err := e.catalog.Overview(ctx)
	if err != nil {
		return nil, err
	}
	for _, session := range overview.Sessions {
		folder, err := e.damagedArchiveOf(session)
		if err != nil {
			return nil, err
		}
		if folder == "" {
			continue
		}
		shelf, remedy := e.journal.Beside(folder), "cce sync stores its source anew"
		if session.ArchiveOnly {
			remedy = "restore it from a backup, or import " + rescueFiles["vscode"] + " from that folder"
			if err := e.saveRescue(ctx, session.ID, shelf); err != nil {
				return nil, err
			}
		}
		damage = append(damage, result.Problem{Path: shelf.Path(""), Message: "the archived copy is damaged; " + remedy})
	}
	return damage, nil
}

func (e *Engine) damagedArchiveOf(session *chat.SessionSummary) (folder string, err error) {
	for _, from := range session.Stored.Sources {
		archive, err := e.journal.Archive(from.Archive)
		if err != nil {
			return "", err
		}
		for _, generation := range archive.Generations {
			if intact, _ := e.journal.Intact(from.Archive, generation); len(intact.Frames) < len(generation.Frames) {
				return from.Archive, nil
			}
		}
	}
	return "", nil
}

// saveRescue keeps an earlier rescue, which was made from a catalog that had more.
func (e *Engine) saveRescue(ctx context.Context, id string, shelf journal.Shelf) error {
	for format, name := range rescueFiles {
		if shelf.Has(name) {
			continue
		}
		document, err := e.Export(ctx, ExportRequest{Session: id, Format: format})
		if err != nil {
			return err
		}
		var content bytes.Buffer
		if err := document.Write(&content); err != nil {
			return err
		}
		if err := shelf.Write(name, content.Bytes()); err != nil {
			return err
		}
	}
	return nil
}
