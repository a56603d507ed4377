package bert

import (
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A longer word is unknown, which also bounds the search for its pieces.
const maxWordRunes = 100

type bertNormalizer struct {
	Lowercase bool `json:"lowercase"`
	// StripAccents follows Lowercase if it is nil.
	StripAccents *bool `json:"strip_accents"`
	SplitChinese bool  `json:"handle_chinese_chars"`
}

// wordPiece is BERT's own tokenizer.
type wordPiece struct {
	bertNormalizer
	ids map[string]int
}

func (w *wordPiece) words(text string) iter.Seq[string] {
	strip := w.Lowercase
	if w.StripAccents != nil {
		strip = *w.StripAccents
	}
	if strip {
		text = norm.NFD.String(text)
	}
	if w.Lowercase {
		text = strings.ToLower(text)
	}
	var spaced strings.Builder
	for _, c := range text {
		switch {
		case c == utf8.RuneError, unicode.In(c, unicode.Cc, unicode.Cf, unicode.Co) && !strings.ContainsRune("\t\n\r", c):
		case strip && unicode.Is(unicode.Mn, c):
		case unicode.IsPunct(c), c < utf8.RuneSelf && unicode.IsSymbol(c), w.SplitChinese && c >= '㐀' && unicode.Is(unicode.Han, c):
			spaced.WriteString(" " + string(c) + " ")
		default:
			spaced.WriteRune(c)
		}
	}
	return strings.FieldsSeq(spaced.String())
}

// pieces takes the longest known start of the word, again and again.
func (w *wordPiece) pieces(word string) []int {
	unknown := []int{w.ids["[UNK]"]}
	if utf8.RuneCountInString(word) > maxWordRunes {
		return unknown
	}
	var ids []int
	for prefix := ""; word != ""; prefix = "##" {
		end := len(word)
		for ; end > 0; end-- {
			if id, ok := w.ids[prefix+word[:end]]; ok {
				ids = append(ids, id)
				break
			}
		}
		if end == 0 {
			return unknown
		}
		word = word[end:]
	}
	return ids
}
