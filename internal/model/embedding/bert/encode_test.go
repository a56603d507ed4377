package bert

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
)

// textbook is the encoder as its paper has it, a token to a row and in float64.
func textbook(m *Model, ids []int) [][]float64 {
	width, size := m.shape.Width, m.shape.Width/m.shape.Heads
	project := func(by affine, in [][]float64) (out [][]float64) {
		for _, x := range in {
			y := make([]float64, len(by.bias))
			for i := range y {
				y[i] = float64(by.bias[i])
				for j := range x {
					y[i] += float64(by.weight[i*len(x)+j]) * x[j]
				}
			}
			out = append(out, y)
		}
		return out
	}
	state, changes := make([][]float64, len(ids)), make([][]float64, len(ids))
	normalize := func(by affine, changes [][]float64) {
		for t, x := range state {
			var mean, squares float64
			for i := range x {
				x[i] += changes[t][i]
				mean, squares = mean+x[i]/float64(width), squares+x[i]*x[i]/float64(width)
			}
			for i := range x {
				x[i] = (x[i]-mean)/math.Sqrt(squares-mean*mean)*float64(by.weight[i]) + float64(by.bias[i])
			}
		}
	}
	for t, id := range ids {
		state[t] = make([]float64, width)
		for i := range width {
			changes[t] = append(changes[t], float64(m.words[id*width+i]+m.positions[t*width+i]+m.segments[i]))
		}
	}
	normalize(m.inputNorm, changes)
	for _, l := range m.layers {
		query, key, value := project(l.query, state), project(l.key, state), project(l.value, state)
		mixed := make([][]float64, len(ids))
		for t := range ids {
			for i := range width {
				var sum, total float64
				for other := range ids {
					score := 0.0
					for j := i / size * size; j < (i/size+1)*size; j++ {
						score += query[t][j] * key[other][j] / math.Sqrt(float64(size))
					}
					sum, total = sum+math.Exp(score)*value[other][i], total+math.Exp(score)
				}
				mixed[t] = append(mixed[t], sum/total)
			}
		}
		normalize(l.attentionNorm, project(l.merge, mixed))
		inner := project(l.widen, state)
		for _, x := range inner {
			for i := range x {
				x[i] *= (1 + math.Erf(x[i]/math.Sqrt2)) / 2
			}
		}
		normalize(l.outputNorm, project(l.narrow, inner))
	}
	return state
}

func TestEncoderFollowsTheTextbook(t *testing.T) {
	m := mustParse(t, tiny(t))
	random := rand.New(rand.NewPCG(3, 4))
	for _, length := range []int{2, 15, 16, 17, 40} {
		ids := make([]int, length)
		for i := range ids {
			ids[i] = random.IntN(m.shape.Words)
		}
		states := textbook(m, ids)
		for _, pooled := range []int{1, length} {
			m.firstTokenOnly = pooled == 1
			for i, got := range m.encode(ids) {
				want := 0.0
				for _, state := range states[:pooled] {
					want += state[i] / float64(pooled)
				}
				if !(math.Abs(float64(got)-want) < 1e-4) {
					t.Fatalf("%d of %d tokens, dimension %d: got %v, want %v", pooled, length, i, got, want)
				}
			}
		}
	}
}

// Small whole numbers add up exactly in any order.
func TestTilesAgree(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	a, b := make([]float32, 1000), make([]float32, 1000)
	for i := range a {
		a[i], b[i] = float32(random.IntN(9)-4), float32(random.IntN(9)-4)
	}
	for range 200 {
		got, want := make([]float32, 200), make([]float32, 200)
		outStep, rowStep, columnStep, bStep, depth := 16+random.IntN(20), 1+random.IntN(20), 1+random.IntN(20), 16+random.IntN(20), 1+random.IntN(20)
		tile(got, a, b, outStep, rowStep, columnStep, bStep, depth)
		plainTile(want, a, b, outStep, rowStep, columnStep, bStep, depth)
		if !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	}
}

// BenchmarkModel times the real model in the folder $CORDON_MODEL.
func BenchmarkModel(b *testing.B) {
	dir := os.Getenv("CORDON_MODEL")
	if dir == "" {
		b.Skip("set CORDON_MODEL to a model's folder")
	}
	load := func(b *testing.B) *Model {
		contents, err := Read(dir)
		if err != nil {
			b.Fatal(err)
		}
		contents.Digest()
		return mustParse(b, contents)
	}
	b.Run("load", func(b *testing.B) {
		for b.Loop() {
			load(b)
		}
	})
	m := load(b)
	for _, tokens := range []int{16, 32, 64, MaxTokens} {
		b.Run(fmt.Sprint(tokens, "-tokens"), func(b *testing.B) {
			for b.Loop() {
				if _, err := m.Embed(strings.Repeat("find a ", tokens), tokens); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
