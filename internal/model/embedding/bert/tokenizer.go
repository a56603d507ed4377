package bert

import (
	"encoding/json"
	"fmt"
	"iter"

	"cordon/internal/base/textfile"
)

// tokenizer turns text into rows of the model's table of words. Text that spells a
// marker, such as [SEP], stays text.
type tokenizer struct {
	vocabulary
	start, end int
}

// A vocabulary is WordPiece or Unigram.
type vocabulary interface {
	words(text string) iter.Seq[string]
	pieces(word string) []int
}

// parseTokenizer reads tokenizer.json, for a model with that many words.
func parseTokenizer(file []byte, words int) (*tokenizer, error) {
	var parsed struct {
		Normalizer bertNormalizer
		Model      struct {
			Type  string
			Vocab json.RawMessage
		}
	}
	parsed.Normalizer = bertNormalizer{Lowercase: true, SplitChinese: true}
	if err := json.Unmarshal([]byte(textfile.Decode(file)), &parsed); err != nil {
		return nil, err
	}
	switch parsed.Model.Type {
	case "WordPiece":
		w := &wordPiece{bertNormalizer: parsed.Normalizer}
		if err := json.Unmarshal(parsed.Model.Vocab, &w.ids); err != nil {
			return nil, err
		}
		return &tokenizer{w, w.ids["[CLS]"], w.ids["[SEP]"]}, checkIDs(w.ids, words, "[CLS]", "[SEP]", "[UNK]")
	case "Unigram":
		u, err := parseUnigram(parsed.Model.Vocab)
		if err != nil {
			return nil, err
		}
		return &tokenizer{u, u.ids["<s>"], u.ids["</s>"]}, checkIDs(u.ids, words, "<s>", "</s>", "<unk>")
	}
	return nil, fmt.Errorf("the tokenizer is %.40q; only WordPiece and Unigram can run here", parsed.Model.Type)
}

func checkIDs(ids map[string]int, words int, markers ...string) error {
	for _, marker := range markers {
		if _, ok := ids[marker]; !ok {
			return fmt.Errorf("the vocabulary has no %s", marker)
		}
	}
	for _, id := range ids {
		if id < 0 || id >= words {
			return fmt.Errorf("the vocabulary has the number %d, but the model has %d words", id, words)
		}
	}
	return nil
}

// encode returns at most limit tokens, the two markers included.
func (t *tokenizer) encode(text string, limit int) []int {
	ids := []int{t.start}
	for word := range t.words(text) {
		ids = append(ids, t.pieces(word)...)
		if len(ids) >= limit {
			ids = ids[:limit-1]
			break
		}
	}
	return append(ids, t.end)
}
