package journal

import "cce/engine/chat"

// Record is one line of a session's seen.jsonl.
type Record struct {
	Event   string    `json:"event"`
	At      chat.Time `json:"at"`
	Session string    `json:"session,omitempty"`
	Origin
	// File names the generation that the record is about.
	File string `json:"file,omitempty"`
	Frame
	Title string `json:"title,omitempty"`
	// Order is At, or later if the clock went back: it grows with each record of a source. It is stored only where it cannot be worked out.
	Order chat.Time `json:"order,omitzero"`
	// Revision grows whenever something is removed from the stored text.
	Revision int `json:"revision,omitzero"`
	// Thin is set on a first frame that is stored without some of its text. Like End, it holds in this journal alone.
	Thin *Thin `json:"thin,omitzero"`
	// Was names the file that a thinned generation had before.
	Was string `json:"was,omitempty"`
}

// The events of seen.jsonl.
const (
	// FrameEvent adds a frame to a generation. It commits the frame's bytes.
	FrameEvent = "frame"
	// TitleEvent gives a title that is kept outside the session's files.
	TitleEvent = "title"
	// MovedEvent says that a file now belongs to another workspace.
	MovedEvent = "moved"
	// PrunedEvent says that a generation was removed, as a newer one covers it.
	PrunedEvent = "pruned"
	// ThinnedEvent gives a generation a new file, in which its first frame is stored anew with the same text.
	ThinnedEvent = "thinned"
	// ComparedEvent says that a generation stays whole, as it has too little in common with a later one.
	ComparedEvent = "compared"
)

// Origin is the file that something was read from.
type Origin struct {
	Path string `json:"path,omitempty"`
	// Machine is the id of the journal that read it, if not this one.
	Machine   string         `json:"machine,omitempty"`
	Workspace chat.Workspace `json:"workspace,omitzero"`
	// Agent is the id of the agent that wrote it, and Role its part in the session; see the chat.Role constants.
	Agent string `json:"agent,omitempty"`
	Role  string `json:"role,omitempty"`
	// Imported means that the user brought the file; it was not being watched.
	Imported bool `json:"imported,omitzero"`
	// Embedded means that the session is one value inside the file.
	Embedded bool `json:"embedded,omitzero"`
}

// Frame describes one zstd frame. Offsets and Hash describe the source as it
// was, before anything private was removed.
type Frame struct {
	From int64 `json:"from,omitzero"`
	To   int64 `json:"to,omitzero"`
	// Lines counts the source's lines up to To.
	Lines int `json:"lines,omitzero"`
	// Hash is the XXH64 of the source up to To.
	Hash string `json:"xxh64,omitempty"`
	// Appends means that the source is a log, which a later frame can continue.
	Appends bool `json:"appends,omitzero"`
	// Recoded means that the source had a byte order mark, so no frame continues it.
	Recoded bool `json:"recoded,omitzero"`
	// Private means that the source so far bears on how what follows is redacted.
	Private bool `json:"private,omitzero"`
	// Secret means that a redacted secret was taken out as it was read, so that earlier lines may have the start of it.
	Secret bool `json:"secret,omitzero"`
	// Size and ModTime, in Unix nanoseconds, are the source's when it was read.
	Size    int64 `json:"size,omitzero"`
	ModTime int64 `json:"mtime_ns,omitzero"`
	// End is the size of the generation's file with this frame in it.
	End int64 `json:"end,omitzero"`
	// SHA256 is that of the frame as stored.
	SHA256 string `json:"sha256,omitempty"`
}
