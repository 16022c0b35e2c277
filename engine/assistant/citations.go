package assistant

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"cce/engine/chat"
)

const maxCitations = 8

type citable struct {
	chat.Citation
	Link string `json:"link"`
}

// toolReply is the places in the tools' replies that name turns.
type toolReply struct {
	Data struct {
		Turns []citable `json:"turns"`
		Items []citable `json:"items"`
		Hits  []citable `json:"hits"`
		Card  struct {
			Sources []citable `json:"sources"`
		} `json:"card"`
	} `json:"data"`
}

// citationsIn returns the turns that an answer links to. If it links to none, they
// are those that the model read, and then those that its searches found.
func citationsIn(calls []chat.Part, answer string) (cited []chat.Citation) {
	var read, found []citable
	for _, call := range calls {
		var parsed toolReply
		if json.Unmarshal([]byte(call.Output), &parsed) == nil {
			read = slices.Concat(read, parsed.Data.Turns, parsed.Data.Card.Sources)
			found = slices.Concat(found, parsed.Data.Hits, parsed.Data.Items)
		}
	}
	seen := slices.DeleteFunc(slices.Concat(read, found), func(turn citable) bool { return turn.SessionID == "" })
	linked := slices.DeleteFunc(slices.Clone(seen), func(turn citable) bool { return !strings.Contains(answer, turn.Link) })
	if len(linked) > 0 {
		seen = linked
	}
	for _, turn := range seen {
		if len(cited) < maxCitations && !slices.Contains(cited, turn.Citation) {
			cited = append(cited, turn.Citation)
		}
	}
	return cited
}
