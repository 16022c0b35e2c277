// Package embed turns texts into vectors with a BERT sentence model, such as all-MiniLM-L6-v2, read from a folder.
package embed

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"cce/engine/embed/matrix"
	"cce/engine/textfile"
)

// The files that a model's folder must have.
const (
	ConfigFile     = "config.json"
	VocabularyFile = "vocab.txt"
	WeightsFile    = "model.safetensors"
)

// The limits of a model's shape. BERT's largest is within them.
const (
	maxWidth  = 1024
	maxInner  = 4096
	maxLayers = 24
	maxWords  = 1 << 20
)

// maxTokens is how much of a text is read.
const maxTokens = 128

// settings holds what is used of a model's three files of settings.
type settings struct {
	Type       string  `json:"model_type"`
	Activation string  `json:"hidden_act"`
	Width      int     `json:"hidden_size"`
	Inner      int     `json:"intermediate_size"`
	Heads      int     `json:"num_attention_heads"`
	Layers     int     `json:"num_hidden_layers"`
	Words      int     `json:"vocab_size"`
	Positions  int     `json:"max_position_embeddings"`
	Segments   int     `json:"type_vocab_size"`
	Epsilon    float32 `json:"layer_norm_eps"`
	LowerCase  bool    `json:"do_lower_case"`
	// FirstToken means that a text's vector is that of its first token, not the mean of all.
	FirstToken bool `json:"pooling_mode_cls_token"`
}

func readSettings(dir string) (settings, error) {
	s := settings{LowerCase: true, Epsilon: 1e-12, Segments: 2}
	for _, name := range []string{"tokenizer_config.json", filepath.Join("1_Pooling", ConfigFile), ConfigFile} {
		text, err := textfile.Read(filepath.Join(dir, name))
		if errors.Is(err, fs.ErrNotExist) && name != ConfigFile {
			continue
		}
		if err != nil {
			return s, err
		}
		if err := textfile.UnmarshalTyped(text, &s); err != nil {
			return s, fmt.Errorf("%s: %w", name, err)
		}
	}
	switch {
	case s.Type != "bert" || s.Activation != "gelu":
		return s, fmt.Errorf("%s is of a %q model with %q, and only \"bert\" with \"gelu\" is run", ConfigFile, s.Type, s.Activation)
	case s.Width > maxWidth || s.Inner > maxInner || s.Layers > maxLayers || max(s.Words, s.Positions, s.Segments) > maxWords:
		return s, fmt.Errorf("%s is of too large a model: the limit is %d layers that are %d wide", ConfigFile, maxLayers, maxWidth)
	case min(s.Width, s.Inner, s.Heads, s.Layers, s.Words, s.Segments, s.Positions-2) <= 0,
		s.Width%(s.Heads*matrix.TileColumns) != 0, s.Inner%matrix.TileColumns != 0:
		return s, fmt.Errorf("%s lacks a size, or its layers or heads are no multiple of %d wide", ConfigFile, matrix.TileColumns)
	}
	return s, nil
}

// Model is safe for concurrent use.
type Model struct {
	settings
	tokenizer *tokenizer
	// The words' vectors are half of a model, and a text needs few of them, so they are read from the file as needed.
	path    string
	wordsAt int64
	// positions has the vector of the first segment added in.
	positions []float32
	norm      layerNorm
	layers    []layer
	scratch   sync.Pool
}

type layer struct {
	query, key, value, mix, expand, shrink linear
	afterAttention, afterShrink            layerNorm
}

type linear struct {
	weights matrix.Packed
	bias    []float32
}

type layerNorm struct{ scale, bias []float32 }

// Load reads the model in a folder.
func Load(dir string) (m *Model, err error) {
	m = &Model{path: filepath.Join(dir, WeightsFile)}
	if m.settings, err = readSettings(dir); err != nil {
		return nil, err
	}
	vocabulary, err := textfile.Read(filepath.Join(dir, VocabularyFile))
	if err != nil {
		return nil, err
	}
	if m.tokenizer, err = newTokenizer(string(vocabulary), !m.LowerCase); err != nil {
		return nil, err
	}
	if err := m.readWeights(); err != nil {
		return nil, fmt.Errorf("%s: %w", WeightsFile, err)
	}
	return m, nil
}

func (m *Model) readWeights() (err error) {
	info, err := os.Stat(m.path)
	if err != nil || !info.Mode().IsRegular() {
		return cmp.Or(err, errors.New("it is not a file"))
	}
	file, err := os.Open(m.path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	f, err := openTensors(file, info.Size())
	if err != nil {
		return err
	}
	var buffer []float32
	readLinear := func(name string, outputs, inputs int) (l linear) {
		if buffer = f.read(buffer, name+".weight", outputs, inputs); f.err == nil {
			l.weights.SetTransposed(matrix.View{Values: buffer, Stride: inputs}, outputs, inputs)
		}
		l.bias = f.read(nil, name+".bias", outputs)
		return l
	}
	readNorm := func(name string) layerNorm {
		return layerNorm{f.read(nil, name+".LayerNorm.weight", m.Width), f.read(nil, name+".LayerNorm.bias", m.Width)}
	}
	m.wordsAt, m.norm = f.find("embeddings.word_embeddings.weight", m.Words, m.Width), readNorm("embeddings")
	m.positions = f.read(nil, "embeddings.position_embeddings.weight", m.Positions, m.Width)
	if segments := f.read(nil, "embeddings.token_type_embeddings.weight", m.Segments, m.Width); f.err == nil {
		for i := range m.positions {
			m.positions[i] += segments[i%m.Width]
		}
	}
	for i := range m.Layers {
		name := fmt.Sprintf("encoder.layer.%d.", i)
		m.layers = append(m.layers, layer{
			query:          readLinear(name+"attention.self.query", m.Width, m.Width),
			key:            readLinear(name+"attention.self.key", m.Width, m.Width),
			value:          readLinear(name+"attention.self.value", m.Width, m.Width),
			mix:            readLinear(name+"attention.output.dense", m.Width, m.Width),
			expand:         readLinear(name+"intermediate.dense", m.Inner, m.Width),
			shrink:         readLinear(name+"output.dense", m.Width, m.Inner),
			afterAttention: readNorm(name + "attention.output"),
			afterShrink:    readNorm(name + "output"),
		})
	}
	return f.err
}
