package exporter

import (
	"io"

	"cce/engine/chat"
	"cce/engine/export"
)

// writeJSON writes sessions as a list under a title or, unless asList is set, the first alone.
func (s *Service) writeJSON(w io.Writer, title string, sessions []chat.Session, asList bool) (err error) {
	list := chat.ExportedList{Title: title}
	for _, session := range sessions {
		exported := session.Exported()
		if exported.Images, err = s.imagesOf(session); err != nil {
			return err
		}
		list.Sessions = append(list.Sessions, exported)
	}
	if asList {
		return export.JSON(w, list)
	}
	return export.JSON(w, list.Sessions[0])
}
