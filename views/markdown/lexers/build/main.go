// Command build writes the lexers of the module's chroma, as data, into the folder chroma.
package main

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/alecthomas/chroma/v2"
	original "github.com/alecthomas/chroma/v2/lexers"
	"github.com/go-json-experiment/json"

	"cce/views/markdown/lexers"
)

func main() {
	if err := build(context.Background()); err != nil {
		log.Fatal(err)
	}
}

// builder gathers the files of the archive.
type builder struct {
	// module is the folder of chroma's source.
	module string
	files  map[string][]byte
}

func build(ctx context.Context) error {
	folder, err := exec.CommandContext(ctx, "go", "list", "-m", "-f", "{{.Dir}}", "github.com/alecthomas/chroma/v2").Output()
	if err != nil {
		return fmt.Errorf("find chroma: %w", err)
	}
	b := builder{module: strings.TrimSpace(string(folder)), files: map[string][]byte{}}
	var index []lexers.Definition
	for _, lexer := range original.GlobalLexerRegistry.Lexers {
		definition, err := b.define(lexer)
		if err != nil {
			return fmt.Errorf("%s: %w", lexer.Config().Name, err)
		}
		index = append(index, definition)
	}
	if b.files[lexers.IndexFile], err = json.Marshal(index, json.OmitZeroStructFields(true)); err != nil {
		return err
	}
	packed, packErr := b.pack()
	licence, err := os.ReadFile(filepath.Join(b.module, "COPYING"))
	if err = errors.Join(packErr, err); err != nil {
		return err
	}
	return errors.Join(os.WriteFile("chroma/lexers.zip", packed, 0o600), os.WriteFile("chroma/COPYING", licence, 0o600))
}

// define takes chroma's wrappers off a lexer, down to its rules.
func (b builder) define(lexer chroma.Lexer) (definition lexers.Definition, err error) {
	switch kind := fmt.Sprintf("%T", lexer); kind {
	case "*chroma.RegexLexer":
		definition = lexers.Definition{Config: *lexer.Config(), Rules: strings.ReplaceAll(lexer.Config().Name, "/", "-") + ".xml"}
		definition.Config.Analyse = nil // a block of code names its language
		b.files[definition.Rules], err = rulesOf(lexer.(*chroma.RegexLexer))
		return definition, err
	case "*chroma.delegatingLexer":
		within, withinErr := b.define(field[chroma.Lexer](lexer, "root"))
		definition, err = b.define(field[chroma.Lexer](lexer, "language"))
		definition.Within = &within
		return definition, errors.Join(withinErr, err)
	case "*chroma.remappingLexer":
		words, wordsErr := b.remapped(field[func(chroma.Token) []chroma.Token](lexer, "mapper"))
		definition, err = b.define(field[chroma.Lexer](lexer, "lexer"))
		definition.Words = words
		return definition, errors.Join(wordsErr, err)
	case "*lexers.markdownLexer", "*lexers.httpBodyContentTyper":
		return b.define(field[chroma.Lexer](lexer, "Lexer")) // asData has rules in their place
	default:
		return definition, fmt.Errorf("no definition can hold a %s", kind)
	}
}

// field reads a wrapper's field, which chroma does not export.
func field[T any](wrapper chroma.Lexer, name string) T {
	value := reflect.ValueOf(wrapper).Elem().FieldByName(name)
	return reflect.NewAt(value.Type(), value.Addr().UnsafePointer()).Elem().Interface().(T)
}

// remapped finds the words of a Lisp's mapper, which does not list them, among the strings of its source.
func (b builder) remapped(mapper func(chroma.Token) []chroma.Token) (mapping chroma.TypeMapping, err error) {
	words := map[chroma.TokenType][]string{}
	for _, name := range []string{"cl.go", "emacs.go"} {
		source, err := os.ReadFile(filepath.Join(b.module, "lexers", name))
		if err != nil {
			return nil, err
		}
		for _, match := range regexp.MustCompile(`"([^"\s]+)"`).FindAllStringSubmatch(string(source), -1) {
			to := mapper(chroma.Token{Type: chroma.NameVariable, Value: match[1]})[0].Type
			if to != chroma.NameVariable && !slices.Contains(words[to], match[1]) {
				words[to] = append(words[to], match[1])
			}
		}
	}
	mapping = make(chroma.TypeMapping, len(words))
	for i, to := range slices.Sorted(maps.Keys(words)) {
		mapping[i].From, mapping[i].To, mapping[i].Words = chroma.NameVariable, to, words[to]
	}
	return mapping, nil
}

func (b builder) pack() ([]byte, error) {
	var packed bytes.Buffer
	archive := zip.NewWriter(&packed)
	for _, name := range slices.Sorted(maps.Keys(b.files)) {
		file, err := archive.Create(name)
		if err == nil {
			_, err = file.Write(b.files[name])
		}
		if err != nil {
			return nil, err
		}
	}
	err := archive.Close()
	return packed.Bytes(), err
}
