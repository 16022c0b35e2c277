// Package pack is the format of the remote's objects: its keys, and the packs that carry a journal.
//
// A pack is a tar archive, compressed with zstd and encrypted with age. Each of its pieces is in zstd frames of its own, so that it
// can be read alone. The last file, contents.json, lists them, and a frame that zstd skips says where that starts.
package pack

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"cce/engine/chat"
)

// Format is the version of the packs that this release writes.
const Format = 1

// Contents is what a pack says of itself.
type Contents struct {
	Format int `json:"format"`
	// Machine is the id of the journal that sent it.
	Machine string    `json:"machine"`
	Sent    chat.Time `json:"sent"`
	// After names earlier packs, each with its machine, so that one which is missing is noticed.
	After map[string]string `json:"after,omitempty"`
	// Replaces names the packs that are no longer needed, since what they held is in others or was to go.
	Replaces []string `json:"replaces,omitempty"`
	Items    []Item   `json:"items,omitempty"`
	Pieces   []Piece  `json:"pieces,omitempty"`
}

// Kind says what an item's body is.
type Kind string

// The kinds of item. Those of a later release are carried along, and otherwise left alone.
const (
	Frame     Kind = "frame"
	Move      Kind = "move"
	Title     Kind = "title"
	Mark      Kind = "mark"
	Window    Kind = "window"
	Members   Kind = "members"
	Knowledge Kind = "knowledge"
)

// Item is one fact of a journal. All but its body is hashes and numbers, which a machine may remember even of what it excludes.
type Item struct {
	Kind Kind `json:"kind"`
	// Key identifies the fact, and Version what this item says of it. Of two revisions the higher counts.
	Key      string `json:"key"`
	Version  string `json:"version"`
	Revision int64  `json:"revision,omitzero"`
	// Session is set on what goes when that session is forgotten.
	Session string `json:"session,omitempty"`
	// Group stands for a frame's source file, a mark's turn, or a window.
	Group string `json:"group,omitempty"`
	// Order sorts the items of one source file.
	Order int64 `json:"order,omitzero"`
	// After is the key of the frame that this one continues, or that a move follows.
	After string `json:"after,omitempty"`
	// Covers holds the keys of the frames of the generations that this one makes needless.
	Covers []string `json:"covers,omitempty"`
	// Pieces are the ids of a frame's text, in order. They may be in other packs.
	Pieces []string       `json:"pieces,omitempty"`
	Body   jsontext.Value `json:"body,omitzero"`
}

// ID is the same for the copies of an item in several packs.
func (i Item) ID() string { return i.Key + i.Version + strconv.FormatInt(i.Revision, 36) }

// Piece is some of a session's text.
type Piece struct {
	ID      string `json:"id"`
	Session string `json:"session"`
	// Dir is its folder in the tar archive, and Length the size of its text.
	Dir    string `json:"dir,omitempty"`
	Length int64  `json:"length,omitzero"`
	// Offset and Size place its frames in the decrypted pack.
	Offset int64 `json:"offset,omitzero"`
	Size   int64 `json:"size,omitzero"`
}

// Outline returns the contents without the items' bodies or the pieces' places.
func (c Contents) Outline() Contents {
	items, pieces := make([]Item, len(c.Items)), make([]Piece, len(c.Pieces))
	for i, item := range c.Items {
		item.Body = nil
		items[i] = item
	}
	for i, piece := range c.Pieces {
		pieces[i] = Piece{ID: piece.ID, Session: piece.Session}
	}
	c.Items, c.Pieces = items, pieces
	return c
}

// Encoding is that of the contents and of the items' bodies.
var Encoding = json.JoinOptions(json.Deterministic(true), jsontext.AllowInvalidUTF8(true))

// hashBytes is how much of a SHA-256 an id keeps.
const hashBytes = 12

// Hash returns an id for some texts.
func Hash(texts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(texts, "\x00")))
	return hex.EncodeToString(sum[:hashBytes])
}

// Dir is the folder of the packs.
const Dir = "packs"

var namePattern = regexp.MustCompile(`^\d{9}-[0-9a-f]{24}\.age$`)

// IsName reports whether a file is named as a pack is: a number above that of every pack its sender knew, and its hash.
func IsName(name string) bool { return namePattern.MatchString(name) }

// NameStart sorts before the names of the packs with a number, and after those with a lower one.
func NameStart(number int) string { return fmt.Sprintf("%09d", number) }

// NumberOf returns the number in a pack's name.
func NumberOf(name string) int {
	digits, _, _ := strings.Cut(name, "-")
	number, _ := strconv.Atoi(digits) // what is no pack's name has none
	return number
}

func nameOf(number int, sum []byte) string {
	return NameStart(number) + "-" + hex.EncodeToString(sum[:hashBytes]) + ".age"
}
