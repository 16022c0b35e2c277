package exporter

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"cce/engine/chat"
	"cce/engine/discover"
	"cce/engine/export"
	"cce/engine/journal"
	"cce/engine/source"
)

func writeMarkdown(w io.Writer, sessions []chat.Session) error {
	documents := make([]string, len(sessions))
	for i, session := range sessions {
		documents[i] = export.Markdown(session, time.Local)
	}
	_, err := io.WriteString(w, strings.Join(documents, "\n---\n\n"))
	return err
}

// imagesOf returns the bytes of the sessions' images, by their ids.
func (s *Service) imagesOf(sessions ...chat.Session) (map[string][]byte, error) {
	images := map[string][]byte{}
	for _, session := range sessions {
		wanted := map[string]bool{}
		for _, turn := range session.AllTurns() {
			for id := range turn.Images() {
				wanted[id] = true
			}
		}
		if err := s.Archives.FindImages(session.Sources, wanted, images); err != nil {
			return nil, err
		}
	}
	return images, nil
}

func (s *Service) writeHTML(ctx context.Context, w io.Writer, title string, sessions []chat.Session) error {
	images, err := s.imagesOf(sessions...)
	if err != nil {
		return err
	}
	return s.Home.Config.RenderHTML(ctx, w, title, sessions, images)
}

func (s *Service) writeZip(w io.Writer, format string, sessions []chat.Session) error {
	archive := zip.NewWriter(w)
	for _, session := range sessions {
		create := func(name string) (io.Writer, error) {
			return archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: session.Updated.Local()})
		}
		file, err := create(chat.FileName(session.ID) + extensionOf(format, session))
		if err == nil {
			err = s.writeOne(file, format, session)
		}
		if err != nil {
			return err
		}
		taken := map[string]int{}
		for _, from := range subagentFiles(format, session) {
			extension := cmp.Or(source.Describe(from.Format).Extension, ".json")
			name := chat.FileName(session.ID) + "/subagents/" + subagentName(from.Path, taken) + extension
			if file, err = create(name); err == nil {
				err = s.writeRaw(file, session.ID, from)
			}
			if err != nil {
				return err
			}
		}
	}
	return archive.Close()
}

// subagentFiles returns those that an export in a format has besides the session's own.
func subagentFiles(format string, session chat.Session) []chat.Source {
	return slices.DeleteFunc(slices.Clone(session.Sources), func(from chat.Source) bool { return format != "raw" || !from.Child })
}

// subagentName keeps a file's own name, by which some agents link it to its call. Taken counts the uses of each.
func subagentName(path string, taken map[string]int) string {
	_, name, isDocument := discover.SplitDocument(path)
	if !isDocument {
		name = strings.TrimSuffix(chat.BaseName(path), filepath.Ext(path))
	}
	name = chat.FileName(name)
	if taken[name]++; taken[name] > 1 {
		return fmt.Sprintf("%s-%d", name, taken[name])
	}
	return name
}

func (s *Service) writeOne(w io.Writer, format string, session chat.Session) error {
	write := exportFormats[format].write
	if write == nil {
		return s.writeRaw(w, session.ID, session.Sources...)
	}
	images, err := s.imagesOf(session)
	if err != nil {
		return err
	}
	return write(w, session, images)
}

// writeRaw writes the newest version that has turns, of the first source that has such a version. A subagent's need have none.
func (s *Service) writeRaw(w io.Writer, id string, sources ...chat.Source) error {
	for _, from := range sources {
		archive, err := s.Journal.Archives.Get(from.Archive)
		if err != nil {
			return err
		}
		for _, generation := range slices.Backward(archive.Generations) {
			if generation.Path != from.Path {
				continue
			}
			reading, err := s.Archives.Parse(archive.Folder, generation, source.Options{})
			if err == nil && (len(reading.Turns) > 0 || from.Child) {
				return s.Journal.Frames.Read(archive.Folder, generation, func(stored io.Reader) error {
					_, err := io.Copy(w, stored)
					return err
				})
			}
		}
	}
	return fmt.Errorf("session %s: %w", id, &journal.BrokenError{Err: errors.New("no generation can be read")})
}
