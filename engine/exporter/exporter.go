// Package exporter chooses what an export holds, and has package export write it.
package exporter

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"cce/engine/chat"
	"cce/engine/export"
	"cce/engine/home"
	"cce/engine/input"
	"cce/engine/journal"
	"cce/engine/query"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/engine/search"
	"cce/engine/source"
	"cce/engine/store"
	"cce/engine/window"
)

// Service makes documents of sessions, windows and searches.
type Service struct {
	Home      *home.Home
	Journal   *journal.Journal
	Store     *store.Store
	Archives  *store.Archives
	Snapshots *query.Snapshots
	Sessions  *query.Sessions
	Search    *search.Service
	Windows   *window.Service
}

// Request chooses what to export: a session, a window or a search.
type Request struct {
	Session, Window, Search string
	// Format is md, html, json, vscode or raw.
	Format string
	// KeepSecrets leaves secrets unmasked, as raw always does.
	KeepSecrets bool
}

// Document is an export that is ready to be written.
type Document struct {
	result.Export
	write func(io.Writer) error
}

// Write writes the document.
func (d Document) Write(w io.Writer) error { return d.write(w) }

// Inline returns the export with the document inside it, as a reply carries it.
func (d Document) Inline() (result.Export, error) {
	if d.MediaType == zipType {
		return d.Export, reply.Errorf(reply.BadRequest, "Several sessions in this format make a zip archive, which has to go to a file.")
	}
	var text strings.Builder
	err := d.write(&text)
	d.Document = text.String()
	return d.Export, err
}

const zipType = "application/zip"

type exportFormat struct{ extension, mediaType string }

var exportFormats = map[string]exportFormat{
	"md": {".md", "text/markdown; charset=utf-8"}, "html": {".html", "text/html; charset=utf-8"},
	"json": {".json", "application/json"}, "vscode": {".chat.json", "application/json"}, "raw": {".json", "application/octet-stream"},
}

// Formats names the formats.
func Formats() []string { return slices.Sorted(maps.Keys(exportFormats)) }

// Export prepares a document. The formats vscode and raw hold one session to a
// file, so several come as a zip archive. Raw is always the whole of a session.
func (s *Service) Export(ctx context.Context, request Request) (Document, error) {
	format, err := input.OneOf("format", request.Format, Formats())
	if err != nil {
		return Document{}, err
	}
	title, sessions, err := s.chosenSessions(ctx, request)
	if err != nil {
		return Document{}, err
	}
	if format == "raw" && request.Session != "" {
		if ref, err := s.Sessions.ParseRef(ctx, request.Session); err == nil && ref.Turn != "" {
			return Document{}, reply.Errorf(reply.BadRequest, "The raw format is a session's whole file. Name the session alone, or choose another format for the turn.")
		}
	}
	if format != "raw" {
		sessions = shareable(sessions, request)
	}
	if len(sessions) == 0 {
		return Document{}, reply.Errorf(reply.NotFound, "There is nothing to export: that holds only turns that were edited away.")
	}
	stem := slug(export.MaskedTitle(title))
	if !request.KeepSecrets {
		title = export.MaskedTitle(title)
	}
	document := Document{Export: result.Export{Format: format, Sessions: len(sessions), Name: stem + exportFormats[format].extension, MediaType: exportFormats[format].mediaType}}
	switch {
	case format == "md":
		document.write = func(w io.Writer) error { return writeMarkdown(w, sessions) }
	case format == "html":
		document.write = func(w io.Writer) error { return s.writeHTML(ctx, w, title, sessions) }
	case format == "json" && request.Session != "":
		document.write = func(w io.Writer) error { return export.JSON(w, sessions[0].Exported()) }
	case format == "json":
		document.write = func(w io.Writer) error { return writeJSONList(w, title, sessions) }
	case len(sessions) == 1:
		document.Name = stem + extensionOf(format, sessions[0])
		document.write = func(w io.Writer) error { return s.writeOne(w, format, sessions[0]) }
	default:
		document.Name, document.MediaType = stem+".zip", zipType
		document.write = func(w io.Writer) error { return s.writeZip(w, format, sessions) }
	}
	return document, nil
}

// shareable returns the conversations of sessions, as they may leave CCE.
func shareable(sessions []chat.Session, request Request) (shared []chat.Session) {
	for _, session := range sessions {
		// Only a replaced turn that was asked for by its id comes without a conversation.
		if len(session.Turns) > 0 {
			session.Superseded = nil
		} else if request.Session == "" {
			continue
		}
		session = export.WithoutNotes(session)
		if !request.KeepSecrets {
			session = export.Masked(session)
		}
		shared = append(shared, session)
	}
	return shared
}

func writeJSONList(w io.Writer, title string, sessions []chat.Session) error {
	list := chat.ExportedList{Title: title}
	for _, session := range sessions {
		list.Sessions = append(list.Sessions, session.Exported())
	}
	return export.JSON(w, list)
}

func slug(title string) string {
	words := strings.FieldsFunc(strings.ToLower(chat.Excerpt(title, 60)), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if name := strings.Join(words, "-"); name != "" && !chat.ReservedName(name) {
		return name
	}
	return "chat"
}

func (s *Service) chosenSessions(ctx context.Context, request Request) (title string, sessions []chat.Session, err error) {
	var shares []query.SessionTurns
	switch given := slices.DeleteFunc([]string{request.Session, request.Window, request.Search}, func(s string) bool { return s == "" }); {
	case len(given) != 1:
		return "", nil, reply.Errorf(reply.BadRequest, "Name one thing to export: a session, a window or a search.")
	case request.Session != "":
		shown, err := s.Sessions.ShowRef(ctx, request.Session)
		return shown.Session.Title, []chat.Session{shown.Session}, err
	case request.Window != "":
		title, shares, err = s.windowSessions(ctx, request.Window)
	default:
		title = "Search: " + request.Search
		shares, err = s.searchSessions(ctx, request.Search)
	}
	if err == nil && len(shares) == 0 {
		err = reply.Errorf(reply.NotFound, "There is nothing to export: that holds no turn.")
	}
	for _, part := range shares {
		if err == nil {
			var session chat.Session
			session, err = s.Store.WithTurns(ctx, part.Session, part.Summaries())
			sessions = append(sessions, session)
		}
	}
	return title, sessions, err
}

func (s *Service) windowSessions(ctx context.Context, id string) (string, []query.SessionTurns, error) {
	window, err := s.Windows.Find(ctx, id)
	if err != nil {
		return "", nil, err
	}
	snapshot, err := s.Snapshots.Current(ctx)
	if err != nil {
		return "", nil, err
	}
	return window.Title(), query.InOrderBegun(snapshot.InWindow[window.ID]), nil
}

func (s *Service) searchSessions(ctx context.Context, text string) (shares []query.SessionTurns, err error) {
	found, err := s.Search.Find(ctx, text, search.Options{})
	hits := map[string]map[string]bool{}
	for _, hit := range found.Hits {
		if hits[hit.SessionID] == nil {
			hits[hit.SessionID] = map[string]bool{}
			session, err := s.Sessions.Find(ctx, hit.SessionID)
			if err != nil {
				return nil, err
			}
			shares = append(shares, query.SessionTurns{Session: session})
		}
		hits[hit.SessionID][hit.TurnID] = true
	}
	for i, part := range shares {
		for j, turn := range part.Session.Turns {
			if hits[part.Session.ID][turn.ID] {
				shares[i].Turns = append(shares[i].Turns, &part.Session.Turns[j])
			}
		}
	}
	return shares, err
}

func writeMarkdown(w io.Writer, sessions []chat.Session) error {
	documents := make([]string, len(sessions))
	for i, session := range sessions {
		documents[i] = export.Markdown(session, time.Local)
	}
	_, err := io.WriteString(w, strings.Join(documents, "\n---\n\n"))
	return err
}

func (s *Service) writeHTML(ctx context.Context, w io.Writer, title string, sessions []chat.Session) error {
	images := map[string][]byte{}
	for _, session := range sessions {
		wanted := map[string]bool{}
		for _, turn := range session.AllTurns() {
			for _, attachment := range turn.Attachments {
				if attachment.Image != "" {
					wanted[attachment.Image] = true
				}
			}
		}
		if err := s.Archives.FindImages(session.Sources, wanted, images); err != nil {
			return err
		}
	}
	return s.Home.Config.RenderHTML(ctx, w, title, sessions, images)
}

func extensionOf(format string, session chat.Session) string {
	if own := source.Describe(session.Format).Extension; format == "raw" && own != "" {
		return own
	}
	return exportFormats[format].extension
}

func (s *Service) writeZip(w io.Writer, format string, sessions []chat.Session) error {
	archive := zip.NewWriter(w)
	for _, session := range sessions {
		file, err := archive.CreateHeader(&zip.FileHeader{Name: chat.FileName(session.ID) + extensionOf(format, session), Method: zip.Deflate, Modified: session.Updated.Local()})
		if err == nil {
			err = s.writeOne(file, format, session)
		}
		if err != nil {
			return err
		}
	}
	return archive.Close()
}

func (s *Service) writeOne(w io.Writer, format string, session chat.Session) error {
	if format == "vscode" {
		return export.VSCode(w, session)
	}
	// Raw is the newest version that has turns of the file that holds the conversation.
	for _, from := range session.Sources {
		archive, err := s.Journal.Archives.Get(from.Archive)
		if err != nil {
			return err
		}
		for _, generation := range slices.Backward(archive.Generations) {
			if generation.Path != from.Path {
				continue
			}
			if reading, err := s.Archives.Parse(archive.Folder, generation, source.Options{}); err == nil && len(reading.Turns) > 0 {
				return s.Journal.Frames.Read(archive.Folder, generation, func(stored io.Reader) error {
					_, err := io.Copy(w, stored)
					return err
				})
			}
		}
	}
	return fmt.Errorf("session %s: %w", session.ID, &journal.BrokenError{Err: errors.New("no generation can be read")})
}
