package knowledge

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"cce/engine/chat"
	"cce/engine/lazyregexp"
	"cce/engine/private"
	"cce/engine/result"
)

// maxCardFile is the size of the largest file that is read as a card, in bytes.
const maxCardFile = 8 << 20

// frontMatter is the head of a card's file. A nil field is one that the file does not give.
type frontMatter struct {
	ID         string   `yaml:"id"`
	Title      string   `yaml:"title,omitempty"`
	Category   string   `yaml:"category"`
	Tags       tagList  `yaml:"tags,flow"`
	Folder     *string  `yaml:"folder,omitempty"`
	Project    string   `yaml:"project,omitempty"`
	Pinned     *bool    `yaml:"pinned,omitempty"`
	Archived   *bool    `yaml:"archived,omitempty"`
	Global     *bool    `yaml:"global,omitempty"`
	Created    string   `yaml:"created"`
	Updated    string   `yaml:"updated"`
	ConflictOf string   `yaml:"conflict_of,omitempty"`
	Sources    []source `yaml:"sources,omitempty"`
	Anchors    []anchor `yaml:"anchors,omitempty"`
}

type (
	source struct{ Session, Turn string }
	anchor struct {
		Path  string
		Quote quote
	}
)

// quote is some lines of code.
type quote string

// MarshalYAML implements yaml.Marshaler. A block that starts with white space, as indented code does, could not be read back.
func (q quote) MarshalYAML() (any, error) {
	text := strings.ToValidUTF8(string(q), "\ufffd")
	if strings.TrimLeftFunc(text, unicode.IsSpace) == text {
		return text, nil
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Value: text, Style: yaml.DoubleQuotedStyle}, nil
}

var (
	ownKeys = []string{
		"id", "title", "category", "tags", "folder", "project", "pinned", "archived",
		"global", "created", "updated", "conflict_of", "sources", "anchors",
	}
	// otherSpellings has ContextManager's name of a flag, and slips of the hand.
	otherSpellings = map[string]string{"isglobal": "global", "folders": "folder", "tag": "tags"}
)

// tagList is a list, or one text with commas.
type tagList []string

// UnmarshalYAML implements yaml.Unmarshaler.
func (t *tagList) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*t = strings.Split(node.Value, ",")
		return nil
	}
	return node.Decode((*[]string)(t))
}

// cardFile is a card's file, taken apart.
type cardFile struct {
	// head is the front matter as written, so that its comments and unknown keys can be kept.
	head  *yaml.Node
	front frontMatter
	body  string
}

var (
	frontPattern   = lazyregexp.New(`(?s)^\s*---[ \t]*\n(|.*?\n)---[ \t]*(?:\n|$)`)
	unclosedFront  = lazyregexp.New(`^\s*---[ \t]*\n\w+:`)
	blankStart     = lazyregexp.New(`^\s*\n`)
	headingPattern = lazyregexp.New(`^# +(.+)(?:\n|$)`)
	lineEnds       = strings.NewReplacer("\r\n", "\n", "\r", "\n")
)

// parseCardFile reads a file as people and ContextManager write it. Private text goes no further.
func parseCardFile(content []byte) (file cardFile, err error) {
	text := private.Text(lineEnds.Replace(string(content)))
	file.head, file.body = &yaml.Node{Kind: yaml.MappingNode}, withoutBlankEnds(text)
	match := frontPattern.FindStringSubmatch(text)
	switch {
	case !utf8.ValidString(text):
		return file, errors.New("it is not UTF-8 text; save it as that")
	case match == nil && unclosedFront.MatchString(text):
		return file, errors.New("its front matter has no closing line of ---")
	case match == nil:
		return file, nil
	}
	file.body = withoutBlankEnds(text[len(match[0]):])
	var parsed yaml.Node
	// The blank line makes YAML count lines as the file does.
	if err := yaml.Unmarshal([]byte("\n"+match[1]), &parsed); err != nil || len(parsed.Content) == 0 {
		return file, wordYAML(err)
	}
	if file.head = parsed.Content[0]; file.head.Kind != yaml.MappingNode {
		return file, errors.New("its front matter must be lines such as title: Retry rules")
	}
	for pair := range slices.Chunk(file.head.Content, 2) {
		lower := strings.ToLower(pair[0].Value)
		if key := cmp.Or(otherSpellings[lower], lower); slices.Contains(ownKeys, key) {
			pair[0].Value = key
		}
	}
	return file, wordYAML(file.head.Decode(&file.front))
}

// withoutBlankEnds keeps the indent of the first line, which makes it code.
func withoutBlankEnds(text string) string {
	return blankStart.ReplaceAllString(strings.TrimRight(text, " \t\n"), "")
}

func wordYAML(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("its front matter cannot be read (%s); put a text that has a colon in quotes, and true or false in none",
		chat.CollapseSpace(strings.TrimPrefix(err.Error(), "yaml: ")))
}

// over returns card with what the file says. Name is the file's path within its folder of cards.
func (f cardFile) over(card result.Card, name string) result.Card {
	front := f.front
	card.Title, card.Content = chat.CollapseSpace(front.Title), f.body
	heading := headingPattern.FindStringSubmatch(f.body)
	if heading != nil && (card.Title == "" || card.Title == chat.CollapseSpace(heading[1])) {
		card.Title, card.Content = chat.CollapseSpace(heading[1]), withoutBlankEnds(f.body[len(heading[0]):])
	}
	card.ID = cmp.Or(card.ID, strings.TrimSpace(front.ID))
	card.Title = private.Typed(cmp.Or(card.Title, strings.TrimSuffix(path.Base(name), path.Ext(name))))
	card.Category, card.Tags = cmp.Or(strings.ToLower(strings.TrimSpace(front.Category)), result.CardCategories()[0]), tidyTags(front.Tags)
	card.Folder = tidyFolder(*cmp.Or(front.Folder, new(path.Dir(name))))
	card.Pinned = *cmp.Or(front.Pinned, &card.Pinned)
	card.Archived = *cmp.Or(front.Archived, &card.Archived)
	card.Global = *cmp.Or(front.Global, &card.Global)
	card.Created, card.Updated = cmp.Or(timeIn(front.Created), card.Created), cmp.Or(timeIn(front.Updated), card.Updated)
	return card
}

// own adds to card what only the journal's files say.
func (f cardFile) own(card result.Card) result.Card {
	card.Project, card.ConflictOf = strings.TrimSpace(f.front.Project), f.front.ConflictOf
	for _, s := range f.front.Sources {
		card.Sources = append(card.Sources, chat.Citation{SessionID: s.Session, TurnID: s.Turn})
	}
	for _, a := range f.front.Anchors {
		card.Anchors = append(card.Anchors, result.Anchor{Path: a.Path, Quote: string(a.Quote)})
	}
	return card
}

// timeIn is unknown for a date that cannot be read, which is not worth losing a card over.
func timeIn(text string) chat.Time {
	if parsed, err := chat.ParseTime(text, time.Now()); err == nil {
		return parsed
	}
	return 0
}

func tidyTags(tags []string) (tidy []string) {
	for _, tag := range tags {
		if tag = chat.TagName(tag); tag != "" {
			tidy = append(tidy, tag)
		}
	}
	return union(tidy, nil)
}

func tidyFolder(folder string) string {
	var names []string
	for name := range strings.FieldsFuncSeq(folder, func(r rune) bool { return r == '/' || r == '\\' }) {
		if name = chat.CollapseSpace(name); strings.Trim(name, ".") != "" {
			names = append(names, name)
		}
	}
	return strings.Join(names, "/")
}

// sharedFront is what a card's file says in the journal and in a repository alike.
func sharedFront(card result.Card) frontMatter {
	return frontMatter{
		ID: card.ID, Category: card.Category, Tags: card.Tags, Folder: &card.Folder,
		Pinned: &card.Pinned, Archived: &card.Archived, Global: &card.Global,
		Created: card.Created.String(), Updated: card.Updated.String(),
	}
}

func ownFront(card result.Card) frontMatter {
	front := sharedFront(card)
	front.Title, front.Project, front.ConflictOf = card.Title, card.Project, card.ConflictOf
	for _, s := range card.Sources {
		front.Sources = append(front.Sources, source{s.SessionID, s.TurnID})
	}
	for _, a := range card.Anchors {
		front.Anchors = append(front.Anchors, anchor{a.Path, quote(a.Quote)})
	}
	return front
}

// encodeCardFile writes a card over before, its file as it was, whose comments and unknown keys
// stay. If the front matter has no title, that heads the body, which is how ContextManager has it.
func encodeCardFile(before []byte, front frontMatter, title, content string) ([]byte, error) {
	old, err := parseCardFile(before)
	var fresh, stale yaml.Node
	if err = errors.Join(err, fresh.Encode(front), stale.Encode(old.front)); err != nil {
		return nil, err
	}
	for was := range slices.Chunk(old.head.Content, 2) {
		switch now := entryOf(&fresh, was[0].Value); {
		case !slices.Contains(ownKeys, was[0].Value):
			fresh.Content = append(fresh.Content, was...)
		case now == nil:
		case slices.Equal(plainOf(now), plainOf(entryOf(&stale, was[0].Value))):
			copy(now, was)
		default:
			now[0], now[1].LineComment = was[0], was[1].LineComment
		}
	}
	text := bytes.NewBufferString("---\n")
	encoder := yaml.NewEncoder(text)
	encoder.SetIndent(2)
	err = errors.Join(encoder.Encode(&fresh), encoder.Close())
	// A first heading that repeats the title is read as the title, so it needs another before it.
	heading := headingPattern.FindStringSubmatch(content)
	if front.Title == "" || (heading != nil && chat.CollapseSpace(heading[1]) == title) {
		content = "# " + title + "\n\n" + content
	}
	text.WriteString(withoutBlankEnds("---\n\n"+content) + "\n")
	return text.Bytes(), err
}

// entryOf returns a key of a mapping with its value, or nil.
func entryOf(mapping *yaml.Node, key string) []*yaml.Node {
	for entry := range slices.Chunk(mapping.Content, 2) {
		if entry[0].Value == key {
			return entry
		}
	}
	return nil
}

// plainOf lists the values of nodes, whatever their place and style.
func plainOf(nodes []*yaml.Node) (values []string) {
	for _, node := range nodes {
		values = append(append(values, node.Value), plainOf(node.Content)...)
	}
	return values
}

var notInSlug = lazyregexp.New(`[^a-z0-9_]+`)
