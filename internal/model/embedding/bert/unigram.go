package bert

import (
	"encoding/json"
	"iter"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const (
	// maxPieceBytes bounds the work at each letter. SentencePiece makes pieces of up to 16 letters.
	maxPieceBytes  = 64
	unknownPenalty = 10
)

// unigram is SentencePiece's tokenizer, which multilingual models use.
type unigram struct {
	ids          map[string]int
	scores       []float64 // by id; the logarithm of a probability
	unknownScore float64
}

type scoredPiece struct {
	text  string
	score float64
}

func (p *scoredPiece) UnmarshalJSON(pair []byte) error {
	return json.Unmarshal(pair, &[2]any{&p.text, &p.score})
}

func parseUnigram(list []byte) (*unigram, error) {
	var pieces []scoredPiece
	if err := json.Unmarshal(list, &pieces); err != nil {
		return nil, err
	}
	u := &unigram{ids: map[string]int{}}
	for id, piece := range pieces {
		u.ids[piece.text] = id
		u.scores = append(u.scores, piece.score)
		u.unknownScore = min(u.unknownScore, piece.score-unknownPenalty)
	}
	return u, nil
}

// words uses NFKC in place of the file's own table of characters, which is built from it.
func (u *unigram) words(text string) iter.Seq[string] {
	return strings.FieldsSeq(norm.NFKC.String(text))
}

// pieces finds the likeliest way to cut the word.
func (u *unigram) pieces(word string) []int {
	word = "▁" + word
	type cut struct {
		reached   bool
		start, id int // of the last piece
		score     float64
	}
	best := make([]cut, len(word)+1) // by where the piece ends
	offer := func(start, end, id int, score float64) {
		score += best[start].score
		if !best[end].reached || score > best[end].score {
			best[end] = cut{true, start, id, score}
		}
	}
	unknown := u.ids["<unk>"]
	for start := range word {
		for end := start + 1; end <= min(len(word), start+maxPieceBytes); end++ {
			if id, ok := u.ids[word[start:end]]; ok && id != u.ids["<s>"] && id != u.ids["</s>"] {
				offer(start, end, id, u.scores[id])
			}
		}
		_, size := utf8.DecodeRuneInString(word[start:])
		offer(start, start+size, unknown, u.unknownScore)
	}
	var ids []int
	for end := len(word); end > 0; end = best[end].start {
		ids = append(ids, best[end].id)
	}
	slices.Reverse(ids)
	return slices.CompactFunc(ids, func(a, b int) bool { return a == unknown && b == unknown })
}
