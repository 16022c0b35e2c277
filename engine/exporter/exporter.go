// Package exporter chooses what an export holds, and has package export write it.
package exporter

import (
	"context"
	"io"
	"maps"
	"slices"
	"strings"

	"cce/engine/chat"
	"cce/engine/export"
	"cce/engine/home"
	"cce/engine/input"
	"cce/engine/journal"
	"cce/engine/lazyregexp"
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

// Request chooses what to export: a session, several, a window or a search.
type Request struct {
	Session, Window, Search string
	Sessions                []string
	// Format is one of Formats.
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
		return d.Export, reply.Errorf(reply.BadRequest, "This export has several files and makes a zip archive, which has to go to a file.")
	}
	var text strings.Builder
	err := d.write(&text)
	d.Document = text.String()
	return d.Export, err
}

const zipType = "application/zip"

type exportFormat struct {
	extension, mediaType string
	// write is set for an agent's format.
	write func(io.Writer, chat.Session, map[string][]byte) error
}

var exportFormats = func() map[string]exportFormat {
	formats := map[string]exportFormat{
		"md": {".md", "text/markdown; charset=utf-8", nil}, "html": {".html", "text/html; charset=utf-8", nil},
		"json": {".json", "application/json", nil}, "raw": {".json", "application/octet-stream", nil},
	}
	for _, format := range source.ExportFormats() {
		formats[format.Name] = exportFormat{format.Extension, "application/json", format.Write}
	}
	return formats
}()

// Formats names the formats.
func Formats() []string { return slices.Sorted(maps.Keys(exportFormats)) }

// Export prepares a document. Raw and the agents' formats hold one session to a
// file, so several come as a zip archive. Raw is always the whole of a session, with its subagents' files.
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
			return Document{}, reply.Errorf(reply.BadRequest,
				"The raw format is a session's whole file. Name the session alone, or choose another format for the turn.")
		}
	}
	if format != "raw" {
		sessions = forExport(sessions, request)
	}
	if len(sessions) == 0 {
		return Document{}, reply.Errorf(reply.NotFound, "There is nothing to export: that holds only turns that were edited away.")
	}
	stem := chat.Slug(export.MaskedTitle(title), "chat", notInSlug)
	if !request.KeepSecrets {
		title = export.MaskedTitle(title)
	}
	document := Document{Export: result.Export{
		Format: format, Sessions: len(sessions), Name: stem + exportFormats[format].extension, MediaType: exportFormats[format].mediaType,
	}}
	switch {
	case format == "md":
		document.write = func(w io.Writer) error { return writeMarkdown(w, sessions) }
	case format == "html":
		document.write = func(w io.Writer) error { return s.writeHTML(ctx, w, title, sessions) }
	case format == "json":
		document.write = func(w io.Writer) error { return s.writeJSON(w, title, sessions, request.Session == "") }
	case len(sessions) == 1 && len(subagentFiles(format, sessions[0])) == 0:
		document.Name = stem + extensionOf(format, sessions[0])
		document.write = func(w io.Writer) error { return s.writeOne(w, format, sessions[0]) }
	default:
		document.Name, document.MediaType = stem+".zip", zipType
		document.write = func(w io.Writer) error { return s.writeZip(w, format, sessions) }
	}
	return document, nil
}

// forExport returns the conversations of sessions, as they may leave CCE.
func forExport(sessions []chat.Session, request Request) (kept []chat.Session) {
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
		kept = append(kept, session)
	}
	return kept
}

func extensionOf(format string, session chat.Session) string {
	if own := source.Describe(session.Format).Extension; format == "raw" && own != "" {
		return own
	}
	return exportFormats[format].extension
}

var notInSlug = lazyregexp.New(`[^\pL\p{Nd}]+`)
