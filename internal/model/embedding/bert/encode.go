package bert

import (
	"errors"
	"math"
	"slices"
	"sync"
)

// MaxTokens is the most that is read of a text. Small sentence models are trained on no more.
const MaxTokens = 128

// Embed returns the vector of the first tokens of text, at least 2. Its length is not scaled to 1.
func (m *Model) Embed(text string, tokens int) ([]float32, error) {
	vector := m.encode(m.tokenizer.encode(text, min(tokens, MaxTokens, m.shape.Positions)))
	if slices.ContainsFunc(vector, func(v float32) bool { return math.IsNaN(float64(v)) || math.IsInf(float64(v), 0) }) {
		return nil, errors.New("the model gives numbers that are not finite; its weights are damaged")
	}
	return vector, nil
}

// A pass is the memory of one text's way through the layers. Each matrix has a
// column for each token, and more columns, of zeros, to fill its last tile.
type pass struct {
	shape
	tokens                                   int
	state, query, key, value, mixed, changes matrix
	inner, attention                         matrix
}

func (m *Model) encode(ids []int) []float32 {
	columns := (len(ids) + tileColumns - 1) / tileColumns * tileColumns
	p := pass{shape: m.shape, tokens: len(ids), inner: newMatrix(m.shape.InnerWidth, columns), attention: newMatrix(columns, columns)}
	for _, each := range []*matrix{&p.state, &p.query, &p.key, &p.value, &p.mixed, &p.changes} {
		*each = newMatrix(p.Width, columns)
	}
	for token, id := range ids {
		for i := range p.Width {
			p.changes.row(i)[token] = m.words[id*p.Width+i] + m.positions[token*p.Width+i] + m.segments[i]
		}
	}
	p.addAndNormalize(m.inputNorm)
	for _, l := range m.layers {
		p.attend(l)
		p.feedForward(l)
	}
	pooled := p.tokens
	if m.firstTokenOnly {
		pooled = 1
	}
	vector := make([]float32, p.Width)
	for i := range vector {
		for _, value := range p.state.row(i)[:pooled] {
			vector[i] += value / float32(pooled)
		}
	}
	return vector
}

func (p *pass) attend(l layer) {
	p.project(p.query, l.query, p.state)
	p.project(p.key, l.key, p.state)
	p.project(p.value, l.value, p.state)
	size := p.Width / p.Heads
	for first := 0; first < p.Width; first += size {
		multiply(p.attention, p.key.band(first, size).transposed(), p.query.band(first, size))
		p.softmax(1 / math.Sqrt(float64(size)))
		multiply(p.mixed.band(first, size), p.value.band(first, size), p.attention.band(0, p.tokens))
	}
	p.project(p.changes, l.merge, p.mixed)
	p.addAndNormalize(l.attentionNorm)
}

func (p *pass) feedForward(l layer) {
	p.project(p.inner, l.widen, p.state)
	table := geluTable()
	for i := range p.InnerWidth {
		row := p.inner.row(i)[:p.tokens]
		for token, value := range row {
			row[token] = gelu(table, value)
		}
	}
	p.project(p.changes, l.narrow, p.inner)
	p.addAndNormalize(l.outputNorm)
}

func (p *pass) project(out matrix, by affine, in matrix) {
	multiply(out, matrix{by.weight, out.rows, in.rows, in.rows, 1}, in)
	for i, bias := range by.bias {
		row := out.row(i)[:p.tokens]
		for token := range row {
			row[token] += bias
		}
	}
}

// softmax turns each column of the attention into shares that add up to 1.
func (p *pass) softmax(scale float64) {
	var highest, sums [MaxTokens]float32
	copy(highest[:], p.attention.row(0))
	for i := range p.tokens {
		for token, value := range p.attention.row(i)[:p.tokens] {
			highest[token] = max(highest[token], value)
		}
	}
	for i := range p.tokens {
		row := p.attention.row(i)[:p.tokens]
		for token, value := range row {
			// The floor keeps out subnormal numbers, which are many times slower.
			row[token] = float32(math.Exp(max(scale*float64(value-highest[token]), -30)))
			sums[token] += row[token]
		}
	}
	for i := range p.tokens {
		row := p.attention.row(i)[:p.tokens]
		for token := range row {
			row[token] /= sums[token]
		}
	}
}

// addAndNormalize adds the changes to the state, and standardises each token's column.
func (p *pass) addAndNormalize(norm affine) {
	var means, scales [MaxTokens]float32
	for i := range p.Width {
		row := p.state.row(i)
		for token, change := range p.changes.row(i)[:p.tokens] {
			row[token] += change
			means[token] += row[token] / float32(p.Width)
		}
	}
	for i := range p.Width {
		row := p.state.row(i)[:p.tokens]
		for token := range row {
			row[token] -= means[token]
			scales[token] += row[token] * row[token]
		}
	}
	for token, squares := range scales[:p.tokens] {
		scales[token] = float32(1 / math.Sqrt(float64(squares)/float64(p.Width)+p.Epsilon))
	}
	for i := range p.Width {
		row := p.state.row(i)[:p.tokens]
		for token, value := range row {
			row[token] = value*scales[token]*norm.weight[i] + norm.bias[i]
		}
	}
}

// GELU is read from a table, since math.Erf would take as long as all the products.
// Beyond geluReach it is 0 or its argument.
const (
	geluReach = 6
	geluSteps = 256 // for each unit
)

var geluTable = sync.OnceValue(func() []float32 {
	table := make([]float32, 2*geluReach*geluSteps+2)
	for i := range table {
		x := float64(i)/geluSteps - geluReach
		table[i] = float32(x * (1 + math.Erf(x/math.Sqrt2)) / 2)
	}
	return table
})

func gelu(table []float32, x float32) float32 {
	if x > -geluReach && x < geluReach {
		at := (x + geluReach) * geluSteps
		i := int(at)
		return table[i] + (at-float32(i))*(table[i+1]-table[i])
	}
	return max(x, 0)
}
