package chat

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

const minuteMS = 60_000

// MessageFingerprint hashes a message's role, its text with white space
// collapsed, its attachments' URIs and the minute that it was sent in.
func MessageFingerprint(role, text string, uris []string, sent Time) string {
	uris = slices.DeleteFunc(slices.Sorted(slices.Values(uris)), func(uri string) bool { return uri == "" })
	minute := strconv.FormatInt(int64(sent-sent%minuteMS), 10)
	return hashOf(strings.ToLower(role) + "\x00" + CollapseSpace(text) + "\x00" + strings.Join(uris, "|") + "\x00" + minute)
}

// PromptFingerprint identifies a turn where it has no id. It leaves the answer
// out, because that grows between saves.
func (t Turn) PromptFingerprint() string {
	uris := make([]string, len(t.Attachments))
	for i, attachment := range t.Attachments {
		uris[i] = attachment.URI
	}
	return MessageFingerprint("user", t.Prompt, uris, t.Time)
}

// Fingerprint hashes the messages of turns, in order. Answers carry no time.
func Fingerprint(turns []Turn) string {
	var digests strings.Builder
	for _, turn := range turns {
		digests.WriteString(turn.PromptFingerprint() + "\x00" + MessageFingerprint("assistant", turn.Answer, nil, 0) + "\x00")
	}
	return hashOf(digests.String())
}

// FingerprintIDs returns the id that each turn has when its source gives none.
// Equal prompts in one minute are told apart by their order.
func FingerprintIDs(turns []Turn) []string {
	ids := make([]string, len(turns))
	count := map[string]int{}
	for i, turn := range turns {
		id := "turn-" + turn.PromptFingerprint()[:16]
		if count[id]++; count[id] > 1 {
			id += "-" + strconv.Itoa(count[id])
		}
		ids[i] = id
	}
	return ids
}

// Version tells apart the turns that have had one id.
func (t Turn) Version() string {
	hash := sha256.New()
	var chunk [512]byte
	for _, text := range [...]string{t.Prompt, "\x00", t.Answer} {
		for text != "" {
			size := copy(chunk[:], text)
			hash.Write(chunk[:size])
			text = text[size:]
		}
	}
	return hex.EncodeToString(hash.Sum(chunk[:0])[:4])
}

// VersionID is the id of a superseded turn whose own id was used again.
func VersionID(id, version string) string { return id + "~" + version }

// DerivedID is the id of a session whose file names none. It comes from the
// first turn, so that a later export of the same chat gets it too.
func DerivedID(first Turn) string {
	seed := first.ID + "\x00" + first.Prompt
	if first.Trace.Anonymous && !first.Time.Known() {
		seed += "\x00" + first.Answer
	}
	return derivedPrefix + hashOf(seed)[:derivedDigits]
}

const (
	derivedPrefix = "chat-"
	derivedDigits = 20
)

// IsDerivedID reports whether id has the form that DerivedID gives.
func IsDerivedID(id string) bool {
	return len(id) == len(derivedPrefix)+derivedDigits && strings.HasPrefix(id, derivedPrefix)
}

// CollapseSpace trims text and makes each run of white space, as JavaScript
// defines it, one space.
func CollapseSpace(text string) string {
	isSpace := func(r rune) bool { return r == '\ufeff' || (unicode.IsSpace(r) && r != '\u0085') }
	var collapsed strings.Builder
	collapsed.Grow(len(text))
	for word := range strings.FieldsFuncSeq(text, isSpace) {
		if collapsed.Len() > 0 {
			collapsed.WriteByte(' ')
		}
		collapsed.WriteString(word)
	}
	return collapsed.String()
}

func hashOf(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}
