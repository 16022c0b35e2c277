package chat

// Format names a kind of file that holds chats.
type Format string

// The formats that CCE reads.
const (
	FormatLog        Format = "log"        // VS Code's mutation log
	FormatSnapshot   Format = "snapshot"   // VS Code's whole-session JSON
	FormatLegacy     Format = "legacy"     // a session kept inside another store
	FormatExport     Format = "export"     // the output of Export Chat
	FormatTranscript Format = "transcript" // Copilot Chat's event log
	FormatCLI        Format = "cli"        // Copilot CLI's and the Copilot harness's event log
	FormatRaven      Format = "ck3raven"   // the event journal of Ask and of the ck3raven participant
)

// Traits is what merging has to know of a format. The format's agent states it.
type Traits struct {
	// Rank decides between files that had the same last request. The lowest holds the conversation.
	// Supplements are applied in its order.
	Rank int
	// Supplement means that the file adds detail to a chat, and is the conversation only if nothing else has it.
	Supplement bool
	// Partial marks a supplement that leaves much of the chat out. It cannot tell whether the chat is excluded.
	Partial bool
	// Metadata means that the file has no turns, and only tells of a chat: where it took place, or what its files held.
	Metadata bool
	// Yields means that the file is only a supplement where a file of another format has the chat.
	Yields bool
	// Appends means that the conversation grows by lines.
	Appends bool
	// Compacts means that the program rewrites a log only as one line, so any other shorter log was cut off.
	Compacts bool
	// KeepsLast and KeepsMiddle mean that the user cannot remove the last turns, or one from between others.
	KeepsLast, KeepsMiddle bool
	// CopiesDiverge means that a copy of the file is resumed by itself, and goes its own way.
	CopiesDiverge bool
	// StaysInFolder means that a session belongs to the first folder that it names, wherever it goes on to work.
	StaysInFolder bool
	// LastResort means that the file has so little of a chat that it counts only if no other has any.
	LastResort bool
	// Masked means that secrets in it may have been masked.
	Masked bool
	// InjectedTitle means that a title may be made of text that the program put around a prompt.
	InjectedTitle bool
	// ForkPrefix starts the title of a fork, if the program marks one so.
	ForkPrefix string
}

// Reading is what one version of one file says about a session.
type Reading struct {
	Format Format
	// Agent is the id of the agent that held the chat. A parser sets it only if that is not its format's.
	Agent string
	// SessionID is empty if the file names none. In a subagent's file it is that of the
	// session that it worked for or, if that is unknown, of the subagent that started it.
	SessionID string
	// Child is set in a subagent's file, whose turns are the tasks that it was given.
	Child Child
	// Origin is set in CCE's own export.
	Origin *Origin
	// Repository is the address of the folder's git remote, if the file states it.
	Repository string
	Title      string
	Created    Time
	// Folder is the last working directory, if the file names one, and Remote its machine.
	Folder, Remote string
	// Folders holds every working directory and git root once, in order of first
	// use, where a session can have several.
	Folders []string
	// FolderHash is set by a file that may name its folder in no other way.
	FolderHash FolderHash
	// FolderSlug is likewise, and is what the function of that name makes of the folder.
	FolderSlug string
	// Outputs is set in a file that holds only what calls returned, by their Part.OutputFile.
	Outputs map[string]string
	// Branches is what a metadata file noted of the folder's branch.
	Branches []BranchAt
	// Conversations are Copilot's own ids for the chat. They name its transcript.
	Conversations []string
	Turns         []Turn
	// Dropped holds the turns that the file itself shows being replaced.
	Dropped []Turn
	// Cut is set in a log that holds only what followed a rewind. The session's earlier log stands up to that Provenance.Ordinal.
	Cut *int64
	// Withheld holds the lines of a transcript at which a forgotten session's turns were taken out.
	Withheld []int
	// Emptied means that the file ends with no turns; Turns are the last it had.
	Emptied bool
	// Headless means that the file is a mutation log without its opening snapshot.
	Headless bool
	// Credits is the session's cost, where the file states it apart from the turns'.
	Credits *float64
	// Tags and Actions are those that the file itself records for the session.
	Tags     []string
	Actions  []Action
	Warnings []string
}

// BranchAt is a git branch that was checked out at a time.
type BranchAt struct {
	Name string
	Time Time
}

// Child identifies a subagent.
type Child struct {
	// ID is its own, and CallID that of the call that started it, if known.
	ID, CallID string
}

// IsChild reports whether the file is a subagent's.
func (r Reading) IsChild() bool { return r.Child.ID != "" }

// The roles of a file in its session.
const (
	RoleMain       = "main"
	RoleSupplement = "supplement"
	RoleChild      = "child"
	RoleMetadata   = "metadata"
)

// Link numbers the turns, names each one's predecessor and fills in its answer.
func Link(turns []Turn) {
	follows := ""
	for i := range turns {
		turn := &turns[i]
		turn.Number, turn.Follows, follows = i+1, follows, turn.ID
		if !turn.hasAnswer() {
			turn.Answer = AnswerOf(turn.Parts)
		}
	}
}

// Identify gives an id to each turn that has none, and links the turns. An id
// that a file uses twice is only the first turn's.
func Identify(turns []Turn) {
	var fingerprints []string
	used := make(map[string]bool, 1+len(turns))
	used[""] = true
	for i := range turns {
		if used[turns[i].ID] {
			if fingerprints == nil {
				fingerprints = FingerprintIDs(turns)
			}
			turns[i].ID, turns[i].Trace.Anonymous = fingerprints[i], true
		}
		used[turns[i].ID] = true
	}
	Link(turns)
}
