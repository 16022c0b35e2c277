package embed

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"

	"cce/engine/embed/matrix"
)

// Embed returns a vector of length one for each text, of which it reads the first 128 tokens.
// Texts that go together share each pass over the weights, so a few at a time are faster than one by one.
func (m *Model) Embed(ctx context.Context, texts ...string) ([][]float32, error) {
	p, ok := m.scratch.Get().(*pass)
	if !ok {
		p = &pass{model: m}
	}
	defer m.scratch.Put(p)
	tokens := make([][]int, len(texts))
	for i, text := range texts {
		tokens[i] = m.tokenizer.tokens(text, min(maxTokens, m.Positions))
	}
	if err := p.start(tokens); err != nil {
		return nil, fmt.Errorf("read %s: %w", m.path, err)
	}
	for i := range m.layers {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		p.run(&m.layers[i])
	}
	vectors := make([][]float32, len(texts))
	for i, text := range p.texts {
		if vectors[i] = p.pool(text); vectors[i] == nil {
			return nil, fmt.Errorf("%s is damaged: it gives values that are no numbers", m.path)
		}
	}
	return vectors, nil
}

// span is the rows of one text.
type span struct{ first, count int }

// pass takes some texts through the layers. Its matrices have a row for each token.
type pass struct {
	model *Model
	texts []span
	rows  int

	state, queries, keys, values, attended, expanded, weights matrix.View
	packed                                                    matrix.Packed
}

// reset makes a matrix of zeros, with room for a tile that starts in its last row.
func reset(view *matrix.View, rows, columns int) {
	view.Values, view.Stride = append(view.Values[:0], make([]float32, (rows+matrix.TileRows)*columns)...), columns
}

func (p *pass) start(texts [][]int) (err error) {
	m := p.model
	p.texts, p.rows = p.texts[:0], 0
	for _, tokens := range texts {
		p.texts, p.rows = append(p.texts, span{p.rows, len(tokens)}), p.rows+len(tokens)
	}
	for _, view := range []*matrix.View{&p.state, &p.queries, &p.keys, &p.values} {
		reset(view, p.rows, m.Width)
	}
	reset(&p.expanded, p.rows, m.Inner)
	file, err := os.Open(m.path)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	buffer := make([]byte, 4*m.Width)
	for i, tokens := range texts {
		for position, id := range tokens {
			if id >= m.Words {
				return fmt.Errorf("it has fewer words than %s", VocabularyFile)
			}
			row := p.state.Row(p.texts[i].first + position)
			if err := readFloats(file, m.wordsAt+int64(id*len(buffer)), row, buffer); err != nil {
				return err
			}
			add(row, m.positions[position*m.Width:])
		}
	}
	p.normalise(m.norm)
	return nil
}

func (p *pass) run(l *layer) {
	p.set(p.queries, &l.query, p.state)
	p.set(p.keys, &l.key, p.state)
	p.set(p.values, &l.value, p.state)
	reset(&p.attended, p.rows, p.model.Width)
	for _, text := range p.texts {
		p.attend(text)
	}
	p.addToState(&l.mix, p.attended)
	p.normalise(l.afterAttention)
	p.set(p.expanded, &l.expand, p.state)
	gelu().apply(p.expanded.Values[:p.rows*p.expanded.Stride])
	p.addToState(&l.shrink, p.expanded)
	p.normalise(l.afterShrink)
}

func (p *pass) set(output matrix.View, l *linear, input matrix.View) {
	for row := range p.rows {
		copy(output.Row(row), l.bias)
	}
	clear(output.From(p.rows, 0).Values)
	matrix.AddProduct(output, input, p.rows, &l.weights)
}

func (p *pass) addToState(l *linear, input matrix.View) {
	for row := range p.rows {
		add(p.state.Row(row), l.bias)
	}
	matrix.AddProduct(p.state, input, p.rows, &l.weights)
}

// attend gives each token of a text, head by head, the mean of its tokens' values, weighted by how well their keys fit its query.
func (p *pass) attend(text span) {
	size := p.model.Width / p.model.Heads
	scale := float32(1 / math.Sqrt(float64(size)))
	for column := 0; column < p.model.Width; column += size {
		reset(&p.weights, text.count, matrix.RoundUp(text.count, matrix.TileColumns))
		p.packed.SetTransposed(p.keys.From(text.first, column), text.count, size)
		matrix.AddProduct(p.weights, p.queries.From(text.first, column), text.count, &p.packed)
		for row := range text.count {
			softmax(p.weights.Row(row)[:text.count], scale)
		}
		// The last tile reaches into the next text, to which it must add nothing.
		clear(p.weights.From(text.count, 0).Values)
		p.packed.Set(p.values.From(text.first, column), text.count, size)
		matrix.AddProduct(p.attended.From(text.first, column), p.weights, text.count, &p.packed)
	}
}

func (p *pass) normalise(norm layerNorm) {
	for i := range p.rows {
		row := p.state.Row(i)
		var sum, squares float64
		for _, value := range row {
			sum, squares = sum+float64(value), squares+float64(value*value)
		}
		mean := sum / float64(len(row))
		shift, scale := float32(mean), float32(1/math.Sqrt(squares/float64(len(row))-mean*mean+float64(p.model.Epsilon)))
		for j, value := range row {
			row[j] = (value-shift)*scale*norm.scale[j] + norm.bias[j]
		}
	}
}

// pool returns a text's vector, or nil if its values are no numbers.
func (p *pass) pool(text span) []float32 {
	vector := slices.Clone(p.state.Row(text.first))
	for row := 1; row < text.count && !p.model.FirstToken; row++ {
		add(vector, p.state.Row(text.first+row))
	}
	var squares float64
	for _, value := range vector {
		squares += float64(value * value)
	}
	if math.IsNaN(squares) || math.IsInf(squares, 0) || squares == 0 {
		return nil
	}
	for i := range vector {
		vector[i] /= float32(math.Sqrt(squares))
	}
	return vector
}

func add(sum, values []float32) {
	for i, value := range values[:len(sum)] {
		sum[i] += value
	}
}
