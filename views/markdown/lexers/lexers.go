// Package lexers has chroma's lexers, and reads each when it is first used. chroma's own package
// of this name reads them all before main, which would double the time of every hook.
//
// The folder chroma is a build of that package, with its licence. Run go generate after upgrading the module.
package lexers

import (
	"archive/zip"
	_ "embed"
	"encoding/xml"
	"fmt"
	"io/fs"
	"strings"
	"sync"

	"github.com/alecthomas/chroma/v2"
	"github.com/go-json-experiment/json"
)

//go:generate go run ./build

//go:embed chroma/lexers.zip
var archive string

// IndexFile is the file of the archive that lists the definitions.
const IndexFile = "index.json"

// Definition is a lexer as data.
type Definition struct {
	Config chroma.Config
	// Rules names the file that has them, in chroma's XML.
	Rules string
	// Within is the language that this one is embedded in, if any.
	Within *Definition `json:",omitempty"`
	// Words get another type than the rules give them.
	Words chroma.TypeMapping `json:",omitempty"`
}

// Registry returns all the lexers.
var Registry = sync.OnceValue(func() *chroma.LexerRegistry {
	files := must(zip.NewReader(strings.NewReader(archive), int64(len(archive))))
	registry := chroma.NewLexerRegistry()
	for _, definition := range must(readIndex(files)) {
		registry.Register(definition.lexer(files))
	}
	return registry
})

func readIndex(files fs.FS) (definitions []Definition, err error) {
	text, err := fs.ReadFile(files, IndexFile)
	if err == nil {
		err = json.Unmarshal(text, &definitions)
	}
	return definitions, err
}

// readRules leaves them uncompiled, which chroma.Unmarshal's lexer would not.
func readRules(files fs.FS, name string) (chroma.Rules, error) {
	var file struct {
		Rules chroma.Rules `xml:"rules"`
	}
	text, err := fs.ReadFile(files, name)
	if err == nil {
		err = xml.Unmarshal(text, &file)
	}
	return file.Rules, err
}

func (d Definition) lexer(files fs.FS) (lexer chroma.Lexer) {
	lexer = chroma.MustNewLexer(&d.Config, func() chroma.Rules { return must(readRules(files, d.Rules)) })
	if d.Within != nil {
		lexer = chroma.DelegatingLexer(d.Within.lexer(files), lexer)
	}
	if len(d.Words) > 0 {
		lexer = chroma.TypeRemappingLexer(lexer, d.Words)
	}
	return lexer
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(fmt.Errorf("the lexers built into CCE: %w", err))
	}
	return value
}
