package chat

import "strings"

// URI is a VS Code resource. Authority and Path are decoded.
type URI struct {
	Scheme    string `json:"scheme"`
	Authority string `json:"authority"`
	Path      string `json:"path"`
	Fragment  string `json:"fragment"`
}

// ParseURI decodes a URI written as a string. url.Parse will not do: it rejects
// the escapes that VS Code puts in a remote authority.
func ParseURI(text string) URI {
	scheme, rest, found := strings.Cut(text, ":")
	if !found || len(scheme) < 2 || strings.ContainsAny(scheme, `/\ `) {
		return URI{Path: text}
	}
	rest, fragment, _ := strings.Cut(rest, "#")
	rest, _, _ = strings.Cut(rest, "?")
	authority := ""
	if after, found := strings.CutPrefix(rest, "//"); found {
		authority, _, _ = strings.Cut(after, "/")
		rest = after[len(authority):]
	}
	return URI{strings.ToLower(scheme), unescape(authority), unescape(rest), unescape(fragment)}
}

// FilePath spells the URI as its own machine would: c:\src, \\host\share or /src.
func (u URI) FilePath() string {
	switch path := u.Path; {
	case u.Scheme == "http" || u.Scheme == "https":
		return u.String()
	case u.Scheme == "file" && u.Authority != "":
		return `\\` + u.Authority + strings.ReplaceAll(path, "/", `\`)
	case len(path) >= 3 && path[0] == '/' && path[2] == ':':
		return strings.ToLower(path[1:3]) + strings.ReplaceAll(path[3:], "/", `\`)
	default:
		return path
	}
}

// String encodes the URI.
func (u URI) String() string {
	if u.Scheme == "" {
		return u.Path
	}
	return u.Scheme + "://" + u.Authority + escapePath(u.Path)
}
