package views

import (
	"encoding/base64"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/a-h/templ"

	"cce/engine/chat"
	"cce/engine/result"
)

// link builds an address from a path and pairs of name and value. A pair with an
// empty value is left out.
func link(path string, pairs ...string) string {
	query := url.Values{}
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			query.Add(pair[0], pair[1])
		}
	}
	if len(query) == 0 {
		return path
	}
	return path + "?" + query.Encode()
}

func sessionPath(id string) string { return "/sessions/" + url.PathEscape(id) }
func windowPath(id string) string  { return "/windows/" + url.PathEscape(id) }
func actionPath(id string) string  { return actionOn("actions", id, "") }

func turnPath(session, turn string) string {
	return sessionPath(session) + "/turns/" + url.PathEscape(turn)
}

// anchorOf is the id of a turn's element.
func anchorOf(turn string) string { return "turn-" + chat.FileName(turn) }

// turnLink opens the reader at a turn or, with none, at the start.
func turnLink(session, turn string, pairs ...string) string {
	if turn == "" {
		return link(sessionPath(session), pairs...)
	}
	return link(sessionPath(session), append([]string{"turn", turn}, pairs...)...) + "#" + anchorOf(turn)
}

// TurnLink returns the address of a turn or, with none, of its session, on the dashboard at base.
func TurnLink(base, session, turn string) string { return base + turnLink(session, turn) }

// CardLink returns the address of a card on the dashboard at base.
func CardLink(base, id string) string { return base + cardPath(id) }

// AskLink returns the address of a chat with the assistant.
func AskLink(session string) string { return link("/ask", "session", session) }

func cardPath(id string) string { return "/knowledge" + actionOn("cards", id, "") }

// actionOn is where a form posts to do something to one of a kind of item.
func actionOn(kind, id, verb string) string {
	return "/" + kind + "/" + url.PathEscape(id) + when(verb != "", "/"+verb)
}

func refLink(ref result.TurnRef) string { return turnLink(ref.SessionID, ref.TurnID) }

// shareLink opens the reader where a share begins.
func shareLink(share result.Share) string {
	if len(share.Turns) == 0 || share.Turns[0].Number == 1 {
		return sessionPath(share.Session.ID)
	}
	return refLink(share.Turns[0])
}

const maxHighlights = 8

// hitLink opens the reader on the words that a search found.
func hitLink(hit result.Hit) string {
	var pairs []string
	for _, span := range hit.Spans {
		if span.Hit && len(pairs) < 2*maxHighlights && !slices.Contains(pairs, span.Text) {
			pairs = append(pairs, "hl", span.Text)
		}
	}
	return turnLink(hit.SessionID, hit.TurnID, pairs...)
}

func tagLink(name string) string  { return link("/moments", "tag", name) }
func fileLink(path string) string { return link("/files", "path", path) }

func offsetText(offset int) string { return when(offset > 0, strconv.Itoa(offset)) }

// editorLink reopens a session in the editor. It is empty unless that has the session.
func editorLink(session *chat.SessionSummary) templ.SafeURL {
	w := session.Workspace
	stored := session.Format == chat.FormatLog || session.Format == chat.FormatSnapshot
	if !stored || session.ArchiveOnly || !slices.Contains([]string{"vscode", "vscode-insiders", "vscodium", "code-oss"}, w.Editor) {
		return ""
	}
	address := url.URL{Scheme: w.Editor, Host: "file", Path: strings.ReplaceAll(w.Path, `\`, "/")}
	if w.Remote != "" {
		address.Host, address.Path = "vscode-remote", "/"+w.Remote+address.Path
	}
	address.RawQuery = url.Values{"session": {"vscode-chat-session://local/" + base64.RawURLEncoding.EncodeToString([]byte(session.ID))}}.Encode()
	return templ.SafeURL(address.String())
}
