package main

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cce/engine"
	"cce/engine/exporter"
	"cce/engine/reply"
	"cce/engine/result"
	"cce/engine/textfile"
)

type exportCommand struct {
	Session     string `arg:"" optional:"" help:"SESSION, or SESSION/TURN for one turn."`
	Window      string `help:"Export this window instead." placeholder:"ID"`
	Search      string `help:"Export the turns that this query finds instead." placeholder:"QUERY"`
	Format      string `short:"f" predictor:"format" help:"md, html, json, raw (the source file), or vscode (for Chat: Import Chat). By default it is md, or what the file's name ends in."`
	Output      string `short:"o" help:"Write to this file, not to stdout." placeholder:"PATH"`
	KeepSecrets bool   `aliases:"no-mask" help:"Do not mask tokens and passwords. The raw format never does."`
}

func (exportCommand) Help() string {
	return `Examples:

    cce export last -o chat.md
    cce export 5d2e --format vscode -o chat.json
    cce export --search 'tag:decision' --format html -o decisions.html`
}

var formatOfExtension = map[string]string{".html": "html", ".htm": "html", ".json": "json"}

func (c exportCommand) Run(ctx context.Context, a *app) error {
	return lookUp(ctx, a, func(e *engine.Engine) (result.Export, error) {
		document, err := e.Exporter.Export(ctx, exporter.Request{
			Session: c.Session, Window: c.Window, Search: c.Search,
			Format: cmp.Or(c.Format, formatOfExtension[strings.ToLower(filepath.Ext(c.Output))], "md"), KeepSecrets: c.KeepSecrets,
		})
		switch {
		case err != nil:
			return result.Export{}, err
		case !slices.Contains([]string{"", "-", "/dev/stdout"}, c.Output):
			return saveDocument(document, c.Output)
		case a.JSON:
			return document.Inline()
		}
		return document.Export, document.Write(os.Stdout)
	}, func(p *printer, exported result.Export) {
		if exported.Path != "" {
			p.summary(exported)
		}
	})
}

// saveDocument replaces the file whole, so that a failed export costs no earlier one.
func saveDocument(document exporter.Document, path string) (result.Export, error) {
	info, err := os.Stat(path)
	if err == nil && info.IsDir() {
		path = filepath.Join(path, document.Name)
	}
	special := err == nil && !info.IsDir() && !info.Mode().IsRegular()
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return document.Export, reply.Errorf(reply.BadRequest, "Cannot write %s: there is no folder %s.", path, filepath.Dir(path))
	}
	var content bytes.Buffer
	if err := document.Write(&content); err != nil {
		return document.Export, err
	}
	document.Path = path
	if special {
		return document.Export, os.WriteFile(path, content.Bytes(), 0o600)
	}
	return document.Export, textfile.Replace(path, content.Bytes(), 0o600)
}
