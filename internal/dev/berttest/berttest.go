// Package berttest makes a tiny sentence model, so that no test downloads one.
package berttest

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const (
	width, inner, layers, positions = 32, 12, 2, 40
	// noise is small enough that a word keeps its meaning through the layers.
	noise = 0.2
)

type tensor struct {
	Type    string `json:"dtype"`
	Shape   []int  `json:"shape"`
	Offsets [2]int `json:"data_offsets"`
}

// Files returns a model's files by name. Each meaning lists words, apart by spaces,
// that get one vector. All other weights are seeded noise.
func Files(t testing.TB, meanings ...string) map[string][]byte {
	random := rand.New(rand.NewPCG(1, 2))
	numbers := func(count int, mean, spread float64) []float32 {
		values := make([]float32, count)
		for i := range values {
			values[i] = float32(mean + spread*random.NormFloat64())
		}
		return values
	}
	vocabulary, words := map[string]int{"[UNK]": 0, "[CLS]": 1, "[SEP]": 2}, numbers(3*width, 0, 0)
	for _, meaning := range meanings {
		vector := numbers(width, 0, 5)
		for word := range strings.FieldsSeq(meaning) {
			vocabulary[word], words = len(words)/width, append(words, vector...)
		}
	}

	index, data := map[string]tensor{}, []byte{}
	add := func(name string, values []float32, shape ...int) {
		index[name] = tensor{"F32", shape, [2]int{len(data), len(data) + 4*len(values)}}
		data, _ = binary.Append(data, binary.LittleEndian, values) // float32s always fit
	}
	dense := func(name string, rows, columns int) {
		add(name+".weight", numbers(rows*columns, 0, noise/2), rows, columns)
		add(name+".bias", numbers(rows, 0, noise/4), rows)
	}
	norm := func(name string) {
		add(name+".weight", numbers(width, 1, noise/2), width)
		add(name+".bias", numbers(width, 0, noise/4), width)
	}
	add("embeddings.word_embeddings.weight", words, len(words)/width, width)
	add("embeddings.position_embeddings.weight", numbers(positions*width, 0, noise), positions, width)
	add("embeddings.token_type_embeddings.weight", numbers(2*width, 0, noise/4), 2, width)
	norm("embeddings.LayerNorm")
	for i := range layers {
		prefix := fmt.Sprintf("encoder.layer.%d.", i)
		for _, name := range []string{"self.query", "self.key", "self.value", "output.dense"} {
			dense(prefix+"attention."+name, width, width)
		}
		norm(prefix + "attention.output.LayerNorm")
		dense(prefix+"intermediate.dense", inner, width)
		dense(prefix+"output.dense", width, inner)
		norm(prefix + "output.LayerNorm")
	}

	header, err := json.Marshal(index)
	if err != nil {
		t.Fatal(err)
	}
	vocab, err := json.Marshal(vocabulary)
	if err != nil {
		t.Fatal(err)
	}
	return map[string][]byte{
		"model.safetensors":     append(append(binary.LittleEndian.AppendUint64(nil, uint64(len(header))), header...), data...),
		"tokenizer.json":        fmt.Appendf(nil, `{"model":{"type":"WordPiece","vocab":%s}}`, vocab),
		"1_Pooling/config.json": []byte(`{"pooling_mode_mean_tokens":true}`),
		"config.json": fmt.Appendf(nil, `{"model_type":"bert","hidden_size":%d,"intermediate_size":%d,"num_attention_heads":2,`+
			`"num_hidden_layers":%d,"vocab_size":%d,"max_position_embeddings":%d}`, width, inner, layers, len(words)/width, positions),
	}
}

// Write puts such a model in dir.
func Write(t testing.TB, dir string, meanings ...string) {
	if err := os.MkdirAll(filepath.Join(dir, "1_Pooling"), 0o755); err != nil {
		t.Fatal(err)
	}
	for name, data := range Files(t, meanings...) {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o644); err != nil {
			t.Fatal(err)
		}
	}
}
