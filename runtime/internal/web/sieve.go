package web

import (
	"cmp"
	"encoding/binary"
	"slices"
	"strings"
)

const (
	// A sample is four bytes, and a clue is at most maxClue characters.
	sampleSize, maxClue = 4, 24
	// caseBit, once set, makes a letter lower case and leaves a digit as it is.
	caseBit  = 0x20
	hashBits = 16
)

// A sieve tells quickly that bytes hold no secret, which the redactor's patterns
// would be far too slow to tell of a download. However a text is escaped, its
// longest run of letters and digits stays: that is its clue. The sieve takes
// samples so close together that one must fall within any clue.
type sieve struct {
	step   int
	hashes [1 << hashBits]bool
	places map[uint32][]place
}

// place is where in a clue a sample stands.
type place struct {
	clue   []byte
	offset int
}

// newSieve returns nil, which holds nothing back, if a text has too short a clue.
func newSieve(texts []string) *sieve {
	if len(texts) == 0 {
		return nil
	}
	s := &sieve{step: maxClue, places: map[uint32][]place{}}
	var clues []string
	for _, text := range texts {
		runs := append(strings.FieldsFunc(text, func(c rune) bool { return !isPlain(c) }), "")
		clue := slices.MaxFunc(runs, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
		clue = clue[:min(len(clue), maxClue)]
		clues, s.step = append(clues, clue), min(s.step, len(clue)-sampleSize+1)
	}
	if s.step < 1 {
		return nil
	}
	for _, clue := range clues {
		for _, gap := range []int{0, 1, maxGap} {
			s.add(widen(clue, gap))
		}
	}
	return s
}

func (s *sieve) add(clue []byte) {
	for offset := range s.step {
		key := sample(clue[offset:])
		s.hashes[hash(key)] = true
		s.places[key] = append(s.places[key], place{clue, offset})
	}
}

func sample(data []byte) uint32 { return binary.LittleEndian.Uint32(data) | caseBit*0x01010101 }

func hash(sample uint32) uint32 { return sample * 0x9e3779b1 >> (32 - hashBits) }

func (s *sieve) mayHold(data []byte) bool {
	if s == nil {
		return true
	}
	alike := func(a, b byte) bool { return a|caseBit == b|caseBit }
	for at := 0; at+sampleSize <= len(data); at += s.step {
		key := sample(data[at:])
		if !s.hashes[hash(key)] {
			continue
		}
		for _, p := range s.places[key] {
			start := at - p.offset
			if end := start + len(p.clue); start >= 0 && end <= len(data) && slices.EqualFunc(data[start:end], p.clue, alike) {
				return true
			}
		}
	}
	return false
}
