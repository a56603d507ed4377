// Package bert runs a small sentence model, as sentence-transformers saves it: a
// BERT encoder with float32 weights. The files are a stranger's, so every size
// in them is bounded, and checked against the bytes that are there.
package bert

import (
	"encoding/json"
	"errors"
	"fmt"

	"cordon/internal/base/textfile"
)

// Model is read-only, and safe for concurrent use.
type Model struct {
	shape     shape
	tokenizer *tokenizer
	// firstTokenOnly is set if the first token stands for the text, rather than the mean of all.
	firstTokenOnly bool

	words, positions, segments []float32 // a row for each
	inputNorm                  affine
	layers                     []layer
}

// shape is config.json.
type shape struct {
	Type         string  `json:"model_type"`
	Activation   string  `json:"hidden_act"`
	PositionType string  `json:"position_embedding_type"`
	Width        int     `json:"hidden_size"`
	InnerWidth   int     `json:"intermediate_size"`
	Heads        int     `json:"num_attention_heads"`
	Layers       int     `json:"num_hidden_layers"`
	Words        int     `json:"vocab_size"`
	Positions    int     `json:"max_position_embeddings"`
	Segments     int     `json:"type_vocab_size"`
	Epsilon      float64 `json:"layer_norm_eps"`
}

type affine struct{ weight, bias []float32 }

type layer struct {
	query, key, value, merge, attentionNorm affine
	widen, narrow, outputNorm               affine
}

// Parse checks the files against one another. The model shares their memory.
func (c Contents) Parse() (*Model, error) {
	m := &Model{}
	if err := m.readShape(c.config); err != nil {
		return nil, fmt.Errorf("config.json: %w", err)
	}
	if err := m.readPooling(c.pooling); err != nil {
		return nil, fmt.Errorf("1_Pooling/config.json: %w", err)
	}
	if err := m.readWeights(c.weights); err != nil {
		return nil, fmt.Errorf("model.safetensors: %w", err)
	}
	var err error
	m.tokenizer, err = parseTokenizer(c.tokenizer, m.shape.Words)
	if err != nil {
		return nil, fmt.Errorf("tokenizer.json: %w", err)
	}
	return m, nil
}

func (m *Model) readShape(file []byte) error {
	s := shape{Activation: "gelu", PositionType: "absolute", Segments: 2, Epsilon: 1e-12}
	if err := json.Unmarshal([]byte(textfile.Decode(file)), &s); err != nil {
		return err
	}
	if s.Type != "bert" || s.Activation != "gelu" || s.PositionType != "absolute" {
		return fmt.Errorf("the model is %.40q with %.40q and %.40q positions; only bert with gelu and absolute positions can run here", s.Type, s.Activation, s.PositionType)
	}
	for _, size := range []struct {
		name               string
		value, least, most int
	}{
		{"hidden_size", s.Width, 1, 1024},
		{"intermediate_size", s.InnerWidth, 1, 4096},
		{"num_attention_heads", s.Heads, 1, 32},
		{"num_hidden_layers", s.Layers, 1, 24},
		{"vocab_size", s.Words, 1, 1 << 20},
		{"max_position_embeddings", s.Positions, 3, 1 << 16},
		{"type_vocab_size", s.Segments, 1, 16},
	} {
		if size.value < size.least || size.value > size.most {
			return fmt.Errorf("%s is %d, and must be from %d to %d", size.name, size.value, size.least, size.most)
		}
	}
	if s.Width%(s.Heads*tileRows) != 0 || s.InnerWidth%tileRows != 0 {
		return fmt.Errorf("the size of a head, and intermediate_size, must be multiples of %d", tileRows)
	}
	m.shape = s
	return nil
}

func (m *Model) readPooling(file []byte) error {
	var pooling struct {
		Mode string `json:"pooling_mode"`
		// Older versions of sentence-transformers write these instead.
		First bool `json:"pooling_mode_cls_token"`
		Mean  bool `json:"pooling_mode_mean_tokens"`
	}
	if err := json.Unmarshal([]byte(textfile.Decode(file)), &pooling); err != nil {
		return err
	}
	if pooling.Mode != "" {
		pooling.First, pooling.Mean = pooling.Mode == "cls", pooling.Mode == "mean"
	}
	if pooling.First == pooling.Mean {
		return errors.New("it must pool by either the mean or the CLS token")
	}
	m.firstTokenOnly = pooling.First
	return nil
}

func (m *Model) readWeights(file []byte) error {
	t, err := parseTensors(file)
	if err != nil {
		return err
	}
	get := func(name string, shape ...int) affine {
		return affine{t.get(name+".weight", shape...), t.get(name+".bias", shape[0])}
	}
	width, inner := m.shape.Width, m.shape.InnerWidth
	m.words = t.get("embeddings.word_embeddings.weight", m.shape.Words, width)
	m.positions = t.get("embeddings.position_embeddings.weight", m.shape.Positions, width)
	m.segments = t.get("embeddings.token_type_embeddings.weight", m.shape.Segments, width)
	m.inputNorm = get("embeddings.LayerNorm", width)
	for i := range m.shape.Layers {
		prefix := fmt.Sprintf("encoder.layer.%d.", i)
		m.layers = append(m.layers, layer{
			query:         get(prefix+"attention.self.query", width, width),
			key:           get(prefix+"attention.self.key", width, width),
			value:         get(prefix+"attention.self.value", width, width),
			merge:         get(prefix+"attention.output.dense", width, width),
			attentionNorm: get(prefix+"attention.output.LayerNorm", width),
			widen:         get(prefix+"intermediate.dense", inner, width),
			narrow:        get(prefix+"output.dense", width, inner),
			outputNorm:    get(prefix+"output.LayerNorm", width),
		})
	}
	return t.err
}
