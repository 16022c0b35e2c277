package journal

import (
	"errors"
	"io"

	"cce/engine/chat"
	"cce/engine/redact"
)

// ValuesIn returns the redacted values that an archive has, as far as it can be read.
func (s *Frames) ValuesIn(archive Archive, redactor *redact.Redactor) *redact.Values {
	values := redactor.Values()
	for i := 0; i < len(archive.Generations) && redactor != nil; i++ {
		_ = s.Read(archive.Folder, archive.Generations[i], values.Learn) // verify names the damage
	}
	return values
}

// PiecesIn returns what a generation has of some values in pieces. One that is damaged has none.
func (s *Frames) PiecesIn(folder string, generation Generation, values *redact.Values) (pieces redact.Pieces) {
	if values.Empty() {
		return nil
	}
	err := s.Read(folder, generation, func(text io.Reader) (err error) {
		pieces, err = values.PiecesIn(text)
		return err
	})
	if err != nil {
		return nil
	}
	return pieces
}

// redactPieces leaves the whole values, so that they are still known if it is interrupted.
func (s *Frames) redactPieces(folder string, redactor *redact.Redactor, now chat.Time) error {
	archive, err := s.archives.Get(folder)
	if err != nil {
		return err
	}
	values := s.ValuesIn(archive, redactor)
	for _, generation := range archive.Generations {
		pieces := s.PiecesIn(folder, generation, values)
		if len(pieces) == 0 || s.Inspect(folder, generation).Fault != nil {
			continue
		}
		err := s.Revise(folder, generation, pieces.Filter(nil), now)
		if _, broken := errors.AsType[*BrokenError](err); err != nil && !broken {
			return err
		}
	}
	return nil
}
