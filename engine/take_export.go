package engine

import "cce/engine/source"

// takeSeveral stores each session of an imported export of a window or a search.
func (e *Engine) takeSeveral(o offer, several *source.SeveralError, in *intake) error {
	for _, document := range several.Sessions {
		if err := e.takeEmbedded(o, document, in); err != nil {
			return err
		}
	}
	return nil
}
