package reply

import "strings"

// Code says what came of a request. It has the form JRN-AREA-TYPE-NNN, and is
// never reused for another meaning.
type Code string

// The registry of codes.
const (
	Retrieved  Code = "JRN-ACC-S-001" // something was read from the journal
	NotFound   Code = "JRN-ACC-I-001" // no such id
	Ambiguous  Code = "JRN-ACC-I-002" // an id prefix fits several things
	OutOfScope Code = "JRN-ACC-D-001" // an id or path points outside the journal

	ParseFailed  Code = "JRN-SYS-E-001" // no file could be parsed
	SystemFailed Code = "JRN-SYS-E-002" // a fault of the disk, the cache or CCE
	NewerJournal Code = "JRN-SYS-E-003" // the journal was written by a later release

	BadRequest  Code = "JRN-VAL-I-001" // an argument is missing or wrong
	Unconfirmed Code = "JRN-VAL-I-002" // a step that cannot be undone needs confirming

	Synced   Code = "JRN-SYNC-S-001"
	Imported Code = "JRN-SYNC-S-002"

	WindowStarted Code = "JRN-WIN-S-001"
	WindowClosed  Code = "JRN-WIN-S-002"
	WindowChanged Code = "JRN-WIN-S-003"
	NoOpenWindow  Code = "JRN-WIN-I-001"

	Searched Code = "JRN-QRY-S-001"
	BadQuery Code = "JRN-QRY-I-001"

	MeaningState  Code = "JRN-MEAN-S-001"
	MeaningFailed Code = "JRN-MEAN-E-001" // the model could not be fetched, or does not run

	Marked Code = "JRN-MARK-S-001"

	Exported Code = "JRN-EXP-S-001"

	Verified  Code = "JRN-STORE-S-001"
	Rebuilt   Code = "JRN-STORE-S-002"
	Forgotten Code = "JRN-STORE-S-003"
	Repaired  Code = "JRN-STORE-S-004"
	Scrubbed  Code = "JRN-STORE-S-005"
	Damaged   Code = "JRN-STORE-E-001" // verify found damage

	SettingsSaved Code = "JRN-CFG-S-001"
	BadSettings   Code = "JRN-CFG-I-001"

	KnowledgeSaved Code = "JRN-KNOW-S-001"
	TaskStarted    Code = "JRN-KNOW-S-002"
	StaleEdit      Code = "JRN-KNOW-I-001" // the card changed after it was read

	Answered    Code = "JRN-MODEL-S-001"
	NoModel     Code = "JRN-MODEL-I-001" // no endpoint is set
	Cancelled   Code = "JRN-MODEL-I-002" // the user stopped it
	Declined    Code = "JRN-MODEL-D-001" // the user did not allow a tool to write
	ModelFailed Code = "JRN-MODEL-E-001" // the endpoint failed, or its answer was of no use
	OverLimit   Code = "JRN-MODEL-E-002" // the rounds or the time ran out

	RemoteSet       Code = "JRN-REM-S-001"
	RemoteUnset     Code = "JRN-REM-S-002"
	NoRemote        Code = "JRN-REM-I-001"
	WrongPassphrase Code = "JRN-REM-D-001" //nolint:gosec // it is only a code
	RemoteFailed    Code = "JRN-REM-E-001" // it cannot be reached, read or written

	SetUp     Code = "JRN-SETUP-S-001"
	Healthy   Code = "JRN-SETUP-S-002" // no check failed, though some may warn
	Unhealthy Code = "JRN-SETUP-E-001"

	Serving      Code = "JRN-WEB-S-001"
	Unauthorized Code = "JRN-WEB-D-001" // the token is missing or wrong
	Refused      Code = "JRN-WEB-D-002" // a foreign host, origin or listening address
)

// Type is the class of a reply.
type Type string

// The types of reply.
const (
	Success Type = "S"
	Invalid Type = "I"
	Denied  Type = "D"
	Fault   Type = "E"
)

// Type returns the code's third part.
func (c Code) Type() Type {
	if parts := strings.Split(string(c), "-"); len(parts) == 4 {
		return Type(parts[2])
	}
	return Fault
}

// ExitCode returns the status that a command ends with.
func (t Type) ExitCode() int {
	switch t {
	case Success:
		return 0
	case Invalid:
		return 2
	case Denied:
		return 3
	default:
		return 1
	}
}
