package vscode

import (
	"fmt"
	"net/http"
	"strings"

	"cce/engine/chat"
)

// exportVariable is an attachment of a prompt. Its kind says which of the fields VS Code reads.
type exportVariable struct {
	Kind string `json:"kind"`
	ID   string `json:"id"`
	Name string `json:"name"`
	// Value is a text, an exportURI or exportBytes.
	Value     any    `json:"value"`
	MediaType string `json:"mimeType,omitempty"`
	*exportPaste
}

type exportPaste struct {
	Code     string `json:"code"`
	Language string `json:"language"`
	FileName string `json:"fileName"`
	Lines    string `json:"pastedLines"`
}

type exportBytes struct {
	Data []byte `json:"$base64"`
}

type exportURI struct {
	// Marker is 1, by which VS Code knows a URI when it reads the file.
	Marker    int    `json:"$mid"`
	Scheme    string `json:"scheme"`
	Authority string `json:"authority,omitempty"`
	Path      string `json:"path"`
}

// exportVariables returns what the user attached to a prompt. What the editor added, it adds again by itself.
func exportVariables(turn chat.Turn, images map[string][]byte) (variables []exportVariable) {
	for i, attachment := range turn.Attachments {
		if !attachment.Automatic {
			variable := variableOf(attachment, images[attachment.Image])
			variable.ID, variable.Name = fmt.Sprintf("%s-%d", turn.ID, i), attachment.Name
			variables = append(variables, variable)
		}
	}
	return variables
}

func variableOf(attachment chat.Attachment, image []byte) exportVariable {
	uri := uriOf(attachment)
	switch {
	case image != nil:
		return exportVariable{Kind: "image", Value: exportBytes{image}, MediaType: http.DetectContentType(image)}
	case attachment.Text != "":
		lines := fmt.Sprintf("%d lines", strings.Count(strings.TrimSpace(attachment.Text), "\n")+1)
		paste := &exportPaste{attachment.Text, "plaintext", attachment.Name, lines}
		return exportVariable{Kind: "paste", Value: attachment.Text, exportPaste: paste}
	case uri.Scheme == "":
		return exportVariable{Kind: "generic", Value: attachment.Path}
	}
	kind := "file"
	if attachment.Kind == "directory" {
		kind = attachment.Kind
	}
	return exportVariable{Kind: kind, Value: exportURI{1, uri.Scheme, uri.Authority, uri.Path}}
}

// uriOf has no scheme for an attachment that names no place, or only a relative path.
func uriOf(attachment chat.Attachment) chat.URI {
	if uri := chat.ParseURI(attachment.URI); uri.Scheme != "" {
		return uri
	}
	switch path := strings.ReplaceAll(attachment.Path, `\`, "/"); {
	case strings.HasPrefix(path, "//"):
		return chat.ParseURI("file:" + path)
	case strings.HasPrefix(path, "/"):
		return chat.URI{Scheme: "file", Path: path}
	case strings.Index(path, ":/") == 1:
		return chat.URI{Scheme: "file", Path: "/" + path}
	}
	return chat.URI{}
}
