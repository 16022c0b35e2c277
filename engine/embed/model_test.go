package embed_test

import (
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cce/engine/embed"
	"cce/engine/embed/embedtest"
)

func load(t testing.TB, dir string) *embed.Model {
	t.Helper()
	model, err := embed.Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	return model
}

// The values are ONNX Runtime's, with Hugging Face's tokenizer.
func TestTheRealModelGivesTheReferenceVectors(t *testing.T) {
	texts := []string{
		"Hide the spinner once loading ends.", "", "Café naïve 한국어 同期 😀 a\u200bb x\vy computeIdempotencyKeyV2(a+b)",
		strings.Repeat("the cache ", 200),
	}
	want := [][]float64{
		{-0.08970, -0.01588, 0.04754, -0.00785}, {-0.11884, 0.03595, 0.03772, -0.01572},
		{-0.06340, -0.02307, 0.04403, -0.06686}, {-0.02402, 0.08761, 0.00126, -0.09102},
	}
	model := load(t, embedtest.Real(t))
	// They go together, and twice, to show that a text takes nothing from its neighbours or from an earlier call.
	for range 2 {
		vectors, err := model.Embed(t.Context(), texts...)
		if err != nil {
			t.Fatal(err)
		}
		for i, vector := range vectors {
			for j, at := range []int{0, 100, 200, 383} {
				if math.Abs(float64(vector[at])-want[i][j]) > 1e-4 {
					t.Errorf("%.20q has %v at %d, want %v", texts[i], vector[at], at, want[i][j])
				}
			}
		}
	}
	for word, want := range map[string]bool{"spinner": true, "Caching": true, "asdfghjkl": false, "a8f3e9c1d2": false, "😀": false} {
		if model.Knows(word) != want {
			t.Errorf("Knows(%q) is not %v", word, want)
		}
	}
}

func change(t *testing.T, path string, edit func(string) string) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err == nil {
		err = os.WriteFile(path, []byte(edit(string(text))), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestAFolderIsReadAsWindowsSavesIt(t *testing.T) {
	dir := embedtest.Tiny(t, "car automobile", "fruit")
	for _, name := range []string{embed.ConfigFile, embed.VocabularyFile} {
		change(t, filepath.Join(dir, name), func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") })
	}
	vectors, err := load(t, dir).Embed(t.Context(), "My CÄR!", "an automobile", "fruit")
	if err != nil {
		t.Fatal(err)
	}
	for other, want := range []float64{1, 1, 0} {
		var got float64
		for i, value := range vectors[0] {
			got += float64(value * vectors[other][i])
		}
		if math.Abs(got-want) > 0.01 {
			t.Errorf("text %d is %v like the first, want %v", other, got, want)
		}
	}
}

func TestAModelThatCannotRunSaysWhy(t *testing.T) {
	replace := func(old, with string) func(string) string {
		return func(text string) string { return strings.ReplaceAll(text, old, with) }
	}
	for _, c := range []struct {
		file string
		edit func(string) string
		want string
	}{
		{embed.ConfigFile, replace("bert", "mpnet"), `a "mpnet" model`},
		{embed.ConfigFile, replace("{", "["), "config.json: "},
		{embed.ConfigFile, replace(": 64", ": 64000"), "too large"},
		{embed.ConfigFile, replace(`heads": 2`, `heads": 0`), "lacks a size"},
		{embed.ConfigFile, replace(`layers": 1`, `layers": 2`), "lacks encoder.layer.1."},
		{embed.ConfigFile, replace(": 64", ": 128"), "has the shape"},
		{embed.VocabularyFile, replace("[CLS]", "x"), "lacks [CLS]"},
		{embed.VocabularyFile, replace("car", "a\nb\ncar"), "fewer words"},
		{embed.WeightsFile, func(text string) string { return text[:len(text)-9] }, "cut short"},
		{embed.WeightsFile, func(string) string { return "version https://git-lfs.github.com/spec/v1" }, "not in the safetensors format"},
		{embed.WeightsFile, replace("F32", "F16"), "only F32"},
		{embed.WeightsFile, replace("\x00\x00\x80\x3f", "\xff\xff\xff\xff"), "no numbers"},
	} {
		dir := embedtest.Tiny(t, "car")
		change(t, filepath.Join(dir, c.file), c.edit)
		model, err := embed.Load(dir)
		if err == nil {
			_, err = model.Embed(t.Context(), "car")
		}
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}

func BenchmarkEmbed(b *testing.B) {
	model := load(b, embedtest.Real(b))
	for name, pairs := range map[string]int{"12 tokens": 5, "128 tokens": 63} {
		text := strings.Repeat("the cache ", pairs)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if _, err := model.Embed(b.Context(), text); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
