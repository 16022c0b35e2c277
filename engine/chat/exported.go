package chat

// ExportedSession is a session in CCE's json format, which it also imports.
type ExportedSession struct {
	Session
	Turns []ExportedTurn `json:"turns"`
}

// ExportedTurn is a turn with what tells a copy of it from a new one.
type ExportedTurn struct {
	Turn
	ResponseID string `json:"response_id,omitempty"`
}

// ExportedList is the json format of a window or a search.
type ExportedList struct {
	Title    string            `json:"title"`
	Sessions []ExportedSession `json:"sessions"`
}

// Exported returns s in the json format.
func (s Session) Exported() ExportedSession {
	exported := ExportedSession{Session: s}
	for _, turn := range s.Turns {
		exported.Turns = append(exported.Turns, ExportedTurn{turn, turn.Trace.Response})
	}
	return exported
}
