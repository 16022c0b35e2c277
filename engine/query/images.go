package query

import (
	"context"

	"cce/engine/input"
)

// Image returns the bytes of an image that was pasted into a session, or that a call returned.
func (s *Sessions) Image(ctx context.Context, sessionID, imageID string) ([]byte, error) {
	// The overview spares reading a long session's turns for each image.
	overview, err := s.Catalog.Overview(ctx)
	if err != nil {
		return nil, err
	}
	session := overview.Session(sessionID)
	if session == nil {
		if session, err = s.Find(ctx, sessionID); err != nil {
			return nil, err
		}
	}
	if data, err := s.Images.Image(ctx, session.Stored, imageID); err != nil || data != nil {
		return data, err
	}
	return nil, input.Unknown("Image", imageID)
}
