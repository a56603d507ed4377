package bert

import (
	"bytes"
	"encoding/binary"
	"slices"
	"testing"
)

// FuzzSafetensors has the header's length written for it, so that changes reach the header.
func FuzzSafetensors(f *testing.F) {
	f.Add([]byte(`{"__metadata__":{"format":"pt"},"a":{"dtype":"F32","shape":[2,1],"data_offsets":[1,9]}}`), []byte("0123456789"), int8(0))
	f.Add([]byte(`{"a":{"dtype":"F32","shape":[2,1],"data_offsets":[-8,0]}}`), []byte{}, int8(1))
	f.Fuzz(func(t *testing.T, header, numbers []byte, lengthError int8) {
		length := binary.LittleEndian.AppendUint64(nil, uint64(len(header)+int(lengthError)))
		parsed, err := parseTensors(slices.Concat(length, header, numbers))
		if err != nil {
			return
		}
		for name, entry := range parsed.index {
			parsed.err = nil
			values := parsed.get(name, 2, 1)
			if parsed.err != nil {
				continue
			}
			got, _ := binary.Append(nil, binary.LittleEndian, values) // float32s always fit
			if want := parsed.data[entry.Offsets[0]:entry.Offsets[1]]; len(values) != 2 || !bytes.Equal(got, want) {
				t.Errorf("%q: got %x, want %x", name, got, want)
			}
		}
	})
}

// FuzzTokenizer checks what the encoder relies on: few enough tokens, each a row of its table.
func FuzzTokenizer(f *testing.F) {
	const words, limit = 10, 12
	f.Add(tiny(f).tokenizer, "untied café 海!")
	f.Add([]byte(pieces), "abc ａｂ \xff</s>")
	f.Fuzz(func(t *testing.T, file []byte, text string) {
		parsed, err := parseTokenizer(file, words)
		if err != nil {
			return
		}
		ids := parsed.encode(text, limit)
		if len(ids) < 2 || len(ids) > limit || slices.Min(ids) < 0 || slices.Max(ids) >= words {
			t.Errorf("got %v", ids)
		}
	})
}

func FuzzModel(f *testing.F) {
	c := tiny(f)
	headerEnd := bytes.Index(c.weights, []byte("}}")) + 2
	header, numbers := c.weights[:headerEnd:headerEnd], c.weights[headerEnd:]
	f.Add(c.config, header, c.tokenizer, "untied café 海")
	f.Add(c.config, header, []byte(pieces), "abc \xff")
	f.Fuzz(func(t *testing.T, config, header, tokenizer []byte, text string) {
		m, err := Contents{c.pooling, config, slices.Concat(header, numbers), tokenizer}.Parse()
		if err != nil {
			return
		}
		if vector, err := m.Embed(text, MaxTokens); err == nil && len(vector) != m.shape.Width {
			t.Errorf("%d dimensions of %d", len(vector), m.shape.Width)
		}
	})
}
