package vscode

import (
	"cmp"
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"cce/engine/chat"
	"cce/engine/source/internal/wire"
)

// variable is one attachment of a prompt.
type variable struct {
	Kind   string         `json:"kind"`
	Name   wire.Text      `json:"name"`
	Value  jsontext.Value `json:"value"`
	Values []struct {
		Value jsontext.Value `json:"value"`
	} `json:"values"`
	Automatic bool      `json:"automaticallyAdded"`
	Code      wire.Text `json:"code"`
	Command   wire.Text `json:"command"`
	Output    wire.Text `json:"output"`
	ExitCode  *int      `json:"exitCode"`
}

func attachmentsOf(variables []variable) []chat.Attachment {
	var attachments []chat.Attachment
	for _, v := range variables {
		if attachment := v.attachment(); attachment.Name != "" {
			attachments = append(attachments, attachment)
		}
	}
	return attachments
}

func (v variable) attachment() chat.Attachment {
	if v.Value == nil && len(v.Values) > 0 {
		v.Value = v.Values[0].Value
	}
	attachment := chat.Attachment{Kind: v.Kind, Name: string(v.Name), Automatic: v.Automatic ||
		v.Kind == "workspace" || v.Name == "implicit"}
	var target resource
	if v.Value.Kind() == '{' {
		target = wire.Loose[resource](v.Value)
	}
	switch {
	case target.image != "":
		attachment.Kind, attachment.Image, attachment.Name = "image", target.image, cmp.Or(attachment.Name, "Image")
	case target.Scheme != "":
		attachment.Kind, attachment.URI, attachment.Path = cmp.Or(v.Kind, "file"), target.String(), target.FilePath()
		if attachment.Kind != "symbol" || attachment.Name == "" {
			attachment.Name = target.label()
		}
	case v.Kind == "paste":
		attachment.Text, attachment.Name = string(v.Code), cmp.Or(attachment.Name, "Pasted code")
	case v.Kind == "terminalCommand":
		attachment.Text, attachment.Name = fmt.Sprintf("$ %s\n%s", v.Command, v.Output), cmp.Or(attachment.Name, string(v.Command))
		if v.ExitCode != nil {
			attachment.Text += fmt.Sprintf("\n(exit %d)", *v.ExitCode)
		}
	case v.Value.Kind() == '"' && !attachment.Automatic && v.Kind != "image":
		attachment.Text = wire.Loose[string](v.Value)
	}
	attachment.Kind = cmp.Or(attachment.Kind, "generic")
	return attachment
}
