// Package embedtest gives tests a model: a tiny one that it writes, or the real one.
package embedtest

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"math/bits"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cce/engine/enginetest/thorough"
)

// Real returns the folder of all-MiniLM-L6-v2, which $CCE_TEST_MODEL names. Without it the test is skipped, except in CI.
func Real(t testing.TB) string {
	t.Helper()
	dir := os.Getenv("CCE_TEST_MODEL")
	if dir == "" && thorough.On() {
		t.Fatal("CCE_TEST_MODEL is not set")
	}
	if dir == "" {
		t.Skip("set CCE_TEST_MODEL to the folder that cce meaning on fetches")
	}
	return dir
}

const width = 64

// Tiny writes a model to a new folder, and returns that. Each subject is a list of words that mean the same to it,
// and nothing like the other subjects. It passes over all other words.
func Tiny(t testing.TB, subjects ...string) string {
	t.Helper()
	vocabulary, words := []string{"[UNK]", "[SEP]", "[CLS]"}, append(make([]float32, 2*width), direction(width-1, 0.001)...)
	for i, subject := range subjects {
		for word := range strings.FieldsSeq(subject) {
			vocabulary, words = append(vocabulary, word), append(words, direction(uint(i+1), 1)...)
		}
	}
	var f tensorFile
	f.add("embeddings.word_embeddings.weight", words, len(vocabulary), width)
	f.add("embeddings.position_embeddings.weight", nil, 128, width)
	f.add("embeddings.token_type_embeddings.weight", nil, 2, width)
	// With weights of zero, the one layer passes on each word's vector.
	const layer = "encoder.layer.0."
	for _, name := range []string{"attention.self.query", "attention.self.key", "attention.self.value", "attention.output.dense",
		"intermediate.dense", "output.dense"} {
		f.add(layer+name+".weight", nil, width, width)
		f.add(layer+name+".bias", nil, width)
	}
	for _, name := range []string{"embeddings", layer + "attention.output", layer + "output"} {
		f.add(name+".LayerNorm.weight", direction(0, 1), width)
		f.add(name+".LayerNorm.bias", nil, width)
	}
	header, err := json.Marshal(f.header)
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	for name, content := range map[string]string{
		"vocab.txt":         strings.Join(vocabulary, "\n") + "\n",
		"model.safetensors": string(binary.LittleEndian.AppendUint64(nil, uint64(len(header)))) + string(header) + string(f.values),
		"config.json": fmt.Sprintf(`{"model_type": "bert", "hidden_act": "gelu", "hidden_size": %d, "intermediate_size": %[1]d,
			"vocab_size": %d, "num_attention_heads": 2, "num_hidden_layers": 1, "max_position_embeddings": 128,
			"layer_norm_eps": 1}`, width, len(vocabulary)),
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// direction returns a row of a Hadamard matrix. The rows are at right angles to each other, and the first is all ones.
func direction(row uint, size float32) (vector []float32) {
	for column := range uint(width) {
		vector = append(vector, size*float32(1-2*(bits.OnesCount(row&column)%2)))
	}
	return vector
}

type tensor struct {
	Type    string `json:"dtype"`
	Shape   []int  `json:"shape"`
	Offsets [2]int `json:"data_offsets"`
}

type tensorFile struct {
	header map[string]tensor
	values []byte
}

// add appends a tensor. If values is nil, they are zeros.
func (f *tensorFile) add(name string, values []float32, shape ...int) {
	if f.header == nil {
		f.header = map[string]tensor{}
	}
	count := 1
	for _, size := range shape {
		count *= size
	}
	f.header[name] = tensor{"F32", shape, [2]int{len(f.values), len(f.values) + 4*count}}
	for _, value := range append(values, make([]float32, count-len(values))...) {
		f.values = binary.LittleEndian.AppendUint32(f.values, math.Float32bits(value))
	}
}
