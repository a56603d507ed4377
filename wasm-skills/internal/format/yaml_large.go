package format

import (
	"fmt"
	"sort"
	"strings"

	"gopkg.in/yaml.v3"
)

// maxSmallYAML is as much as the library reads whole. It holds a document as
// nodes some thirty times its size, and is slow to make them.
const maxSmallYAML = 256 << 10

// readLarge shares the work between a blockReader and the library. It is not done if
// the text can only be understood whole.
func (r *yamlReader) readLarge(text string) (documents []Value, done bool, err error) {
	if strings.ContainsFunc(text, isUnusual) {
		return nil, false, nil
	}
	blocks := blockReader{text: text}
	if documents, done = blocks.documents(); !done || len(blocks.pieces) == 0 {
		return documents, done, nil
	}
	pieces := newPieceStream(blocks.pieces)
	r.lineInFile = pieces.lineInFile
	if err = r.fill(documents, pieces, 0); err != nil {
		return nil, !mayComeOfCutting(err), err
	}
	return documents, true, nil
}

// isUnusual reports whether the library refuses c, or may take it for the end of a line.
func isUnusual(c rune) bool {
	return c < ' ' && c != '\n' && c != '\t' || c >= 0x7f && (c < 0xa0 || c == 0x2028 || c == 0x2029 || c == 0xfeff || c == 0xfffe || c == 0xffff)
}

// mayComeOfCutting knows the errors of quotes and brackets that are left open. The
// library lets those go on at any indentation, and so beyond their piece.
func mayComeOfCutting(err error) bool {
	for _, symptom := range []string{"unexpected document indicator", "unexpected end of stream", "expected ','", "expected node content"} {
		if strings.Contains(err.Error(), symptom) {
			return true
		}
	}
	return false
}

// A pieceStream gives the pieces to one decoder, as documents, so that they share anchors.
type pieceStream struct {
	pieces  []piece
	starts  []int // the line of each in text
	text    string
	decoder *yaml.Decoder
}

func newPieceStream(pieces []piece) *pieceStream {
	s := &pieceStream{pieces: pieces}
	var text strings.Builder
	line := 1
	for _, p := range pieces {
		text.WriteString("---\n" + strings.Repeat(" ", p.column))
		text.WriteString(p.text)
		s.starts = append(s.starts, line+1)
		line += 1 + strings.Count(p.text, "\n")
	}
	s.text = text.String()
	s.decoder = yaml.NewDecoder(strings.NewReader(s.text))
	return s
}

// lineInFile counts a marker as the line before its piece, since some errors name that line.
func (s *pieceStream) lineInFile(line int) int {
	i := max(0, sort.SearchInts(s.starts, line+2)-1)
	return max(1, s.pieces[i].line+line-s.starts[i])
}

// fill puts the pieces' values in the holes.
func (r *yamlReader) fill(values []Value, from *pieceStream, depth int) (err error) {
	for i := 0; i < len(values) && err == nil; i++ {
		switch v := values[i].(type) {
		case List:
			err = r.fill(v, from, depth+1)
		case *Object:
			err = r.fill(v.Values, from, depth+1)
		case hole:
			values[i], err = r.nextPiece(from, depth)
		}
	}
	return err
}

func (r *yamlReader) nextPiece(from *pieceStream, depth int) (Value, error) {
	var document yaml.Node
	if err := from.decoder.Decode(&document); err != nil {
		return nil, r.explain(err, from.text)
	}
	entry := document.Content[0].Content
	v, err := r.value(entry[len(entry)-1], depth)
	if err != nil {
		return nil, fmt.Errorf("line %d: %w", r.lineInFile(r.line), err)
	}
	return v, nil
}
