package redact

import (
	"bytes"
	"path"
	"strings"

	"go.yaml.in/yaml/v3"
)

// File redacts a whole file, in the way that keeps one of its name readable. It returns content itself if nothing changes.
func (r *Redactor) File(name string, content []byte) (clean []byte, changed bool) {
	if r == nil || strings.Contains(path.Base(name), ".json") || strings.HasSuffix(name, ".log") {
		return r.JSON(content)
	}
	if text := r.Markdown(string(content)); text != string(content) {
		return []byte(text), true
	}
	return content, false
}

// Markdown is Text for a text that may have front matter.
func (r *Redactor) Markdown(text string) string { return r.Text(r.frontMatter(text)) }

// frontMatter redacts the YAML at the head of Markdown, where a placeholder without quotes would be a list.
func (r *Redactor) frontMatter(text string) string {
	rest, hasHead := strings.CutPrefix(strings.ReplaceAll(text, "\r\n", "\n"), "---\n")
	head, body, closed := strings.Cut(rest, "\n---")
	var parsed yaml.Node
	if !hasHead || !closed || r.Text(head) == head || yaml.Unmarshal([]byte(head), &parsed) != nil {
		return text
	}
	r.yaml(&parsed)
	clean, err := yaml.Marshal(&parsed)
	if err != nil {
		return text
	}
	return "---\n" + string(bytes.TrimSuffix(clean, []byte("\n"))) + "\n---" + body
}

func (r *Redactor) yaml(node *yaml.Node) {
	if clean := r.Text(node.Value); clean != node.Value {
		node.SetString(clean)
	}
	for _, child := range node.Content {
		r.yaml(child)
	}
}
