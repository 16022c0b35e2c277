package result

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"cce/engine/chat"
	"cce/engine/reply"
)

// Exchange is what one round with the remote did.
type Exchange struct {
	// Sent, Fetched and Removed count packs.
	Sent      int   `json:"packs_sent"`
	SentBytes int64 `json:"bytes_sent"`
	Fetched   int   `json:"packs_fetched"`
	Removed   int   `json:"packs_removed"`
	Requests  int64 `json:"requests"`
	// Sessions lists those that changed here, and the counts are of what else did.
	Sessions  []SessionRef `json:"sessions"`
	Marks     int          `json:"marks"`
	Windows   int          `json:"windows"`
	Cards     int          `json:"cards"`
	Forgotten int          `json:"forgotten"`
	// Problems names the packs that cannot be read. Failure says why the round ended early, if it did.
	Problems []Problem `json:"problems"`
	Failure  string    `json:"failure,omitempty"`
}

// Words describes the round in a sentence.
func (e Exchange) Words() string {
	if e.Failure != "" {
		return "The remote was not synced: " + strings.TrimSuffix(e.Failure, ".") + ". Your chats are safe on this machine."
	}
	var got, did []string
	for _, kind := range []struct {
		count int
		name  string
	}{{len(e.Sessions), "session"}, {e.Marks, "mark"}, {e.Windows, "window"}, {e.Cards, "card"}} {
		if kind.count > 0 {
			got = append(got, Count(kind.count, kind.name))
		}
	}
	if e.Sent > 0 {
		did = append(did, "sent "+ByteCount(e.SentBytes))
	}
	if got != nil {
		did = append(did, "fetched "+strings.Join(got, ", "))
	}
	if e.Forgotten > 0 {
		did = append(did, "forgot "+Count(e.Forgotten, "session"))
	}
	if len(e.Problems) > 0 {
		did = append(did, "met "+Count(len(e.Problems), "problem"))
	}
	if did == nil {
		return "The remote is up to date."
	}
	return "Remote: " + strings.Join(did, "; ") + "."
}

// Remote is how the remote was last found. With no URL, none is set.
type Remote struct {
	Code reply.Code `json:"-"`
	URL  string     `json:"url"`
	// Machine is this machine's name.
	Machine  string    `json:"machine"`
	Machines []Machine `json:"machines"`
	// Synced is when a round last ended well, and Failure why the last one did not.
	Synced   chat.Time `json:"synced_at,omitzero"`
	Failure  string    `json:"failure"`
	Problems []Problem `json:"problems"`
	Packs    int       `json:"packs"`
	Bytes    int64     `json:"bytes"`
	// Begun means that setting it made its key, and Exchange is the round that followed.
	Begun    bool      `json:"begun,omitzero"`
	Exchange *Exchange `json:"exchange,omitzero"`
}

// Machine is one of the user's machines.
type Machine struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Here is set for this one.
	Here     bool      `json:"here"`
	Heard    chat.Time `json:"heard_at,omitzero"`
	Sessions int       `json:"sessions"`
}

// Summary implements reply.Outcome.
func (r Remote) Summary() (reply.Code, string) {
	switch {
	case r.URL == "":
		return r.Code, "No remote is set."
	case r.Code != reply.RemoteSet:
		return r.Code, fmt.Sprintf("%s holds %s, for %s.", r.URL, ByteCount(r.Bytes), Count(len(r.Machines), "machine"))
	}
	message := fmt.Sprintf("This machine, %s, now syncs with %s.", r.Machine, r.URL)
	if r.Begun {
		message += " Keep the passphrase safe: nothing there can be read without it."
	}
	if r.Exchange != nil {
		message += " " + r.Exchange.Words()
	}
	return r.Code, message
}

// RemoteCheck is the result of reading all of the remote.
type RemoteCheck struct {
	Packs  int       `json:"packs"`
	Bytes  int64     `json:"bytes"`
	Damage []Problem `json:"damage"`
	// Unsent counts the sessions of which the remote does not have everything yet.
	Unsent int `json:"unsent_sessions"`
}

// ByteCount spells a size.
func ByteCount(size int64) string { return humanize.Bytes(uint64(max(size, 0))) }
