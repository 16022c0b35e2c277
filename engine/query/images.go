package query

import (
	"context"

	"cce/engine/input"
)

// Image returns the bytes of an image that was pasted into a session. Images are
// kept only in the archive, so this reads it.
func (s *Sessions) Image(ctx context.Context, sessionID, imageID string) ([]byte, error) {
	session, err := s.Find(ctx, sessionID)
	if err != nil {
		return nil, err
	}
	images := map[string][]byte{}
	if err := s.Archives.FindImages(session.Stored.Sources, map[string]bool{imageID: true}, images); err != nil || images[imageID] != nil {
		return images[imageID], err
	}
	return nil, input.Unknown("Image", imageID)
}
