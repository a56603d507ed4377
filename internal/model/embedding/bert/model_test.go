package bert

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"cordon/internal/dev/berttest"
)

const pieces = `{"model":{"type":"Unigram","vocab":[["<s>",0],["</s>",0],["<unk>",0],["▁",-1],["▁ab",-2],["c",-9],["▁a",-3],["bc",-3]]}}`

func tiny(t testing.TB) Contents {
	files := berttest.Files(t, "cafe", "un ##tie ##d", "海", "! untie")
	return Contents{files[Files[0].Name], files[Files[1].Name], files[Files[2].Name], files[Files[3].Name]}
}

func mustParse(t testing.TB, c Contents) *Model {
	t.Helper()
	m, err := c.Parse()
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestTokens(t *testing.T) {
	unigram := tiny(t)
	unigram.tokenizer = []byte("\ufeff" + pieces)
	w, u := mustParse(t, tiny(t)).tokenizer, mustParse(t, unigram).tokenizer
	for _, c := range []struct {
		*tokenizer
		text string
		want []int
	}{
		{w, "CAFÉ!海海", []int{1, 3, 8, 7, 7, 2}},
		{w, "untied un\u200bd unx", []int{1, 9, 6, 4, 6, 0, 2}},
		{w, "[SEP]", []int{1, 0, 0, 0, 2}},
		{w, "un" + strings.Repeat("d", maxWordRunes), []int{1, 0, 2}},
		{w, strings.Repeat("cafe ", 50), []int{1, 3, 3, 3, 3, 3, 3, 2}},
		{u, "abc ａｂ", []int{0, 6, 7, 4, 1}}, // the likeliest cut, not the longest start
		{u, "</s>c", []int{0, 3, 2, 5, 1}},
	} {
		if got := c.encode(c.text, 8); !slices.Equal(got, c.want) {
			t.Errorf("%.20q: got %v, want %v", c.text, got, c.want)
		}
	}
}

func TestBadFilesAreRefused(t *testing.T) {
	swap := func(file *[]byte, before, after string) {
		*file = bytes.Replace(*file, []byte(before), []byte(after), 1)
	}
	for want, damage := range map[string]func(c *Contents){
		"only bert":                   func(c *Contents) { swap(&c.config, `"bert"`, `"mpnet"`) },
		"num_hidden_layers is 999999": func(c *Contents) { swap(&c.config, `layers":2`, `layers":999999`) },
		"num_attention_heads is 0":    func(c *Contents) { swap(&c.config, `heads":2`, `heads":0`) },
		"multiples of 4":              func(c *Contents) { swap(&c.config, `heads":2`, `heads":16`) },
		"layer.2.attention":           func(c *Contents) { swap(&c.config, `layers":2`, `layers":3`) },
		"does not have the shape":     func(c *Contents) { swap(&c.config, `size":12`, `size":16`) },
		"mean or the CLS":             func(c *Contents) { c.pooling = []byte("{}") },
		"not F32":                     func(c *Contents) { swap(&c.weights, "F32", "F16") },
		"does not lie within":         func(c *Contents) { c.weights = c.weights[:len(c.weights)-1] },
		"it is cut short":             func(c *Contents) { c.weights = nil },
		"no safetensors header":       func(c *Contents) { c.weights[7] = 0xff },
		"git lfs pull":                func(c *Contents) { c.weights = []byte("version https://git-lfs.github.com/spec/v1\n") },
		"only WordPiece":              func(c *Contents) { swap(&c.tokenizer, "WordPiece", "BPE") },
		"has no [SEP]":                func(c *Contents) { swap(&c.tokenizer, "[SEP]", "x") },
		"the number 99":               func(c *Contents) { swap(&c.tokenizer, `"cafe":3`, `"cafe":99`) },
		"not finite":                  func(c *Contents) { copy(c.weights[len(c.weights)-4:], "\xff\xff\xff\x7f") },
	} {
		c := tiny(t)
		damage(&c)
		m, err := c.Parse()
		if err == nil {
			_, err = m.Embed("cafe", MaxTokens)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestPooling(t *testing.T) {
	for text, firstTokenOnly := range map[string]bool{
		`{"pooling_mode":"mean"}`: false, `{"pooling_mode_mean_tokens":true}`: false,
		`{"pooling_mode":"cls"}`: true, `{"pooling_mode_cls_token":true}`: true,
	} {
		c := tiny(t)
		c.pooling = []byte(text)
		if got := mustParse(t, c).firstTokenOnly; got != firstTokenOnly {
			t.Errorf("%s: got %v", text, got)
		}
	}
}

func TestReadIsBounded(t *testing.T) {
	dir := t.TempDir()
	berttest.Write(t, dir)
	if err := os.Truncate(filepath.Join(dir, "config.json"), Files[1].MaxBytes+1); err != nil {
		t.Fatal(err)
	}
	if _, err := Read(dir); err == nil || !strings.Contains(err.Error(), "config.json is over") {
		t.Errorf("got %v", err)
	}
}
