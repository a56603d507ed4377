// Package hclfile parses HCL that may come from a stranger, and reports problems in it.
//
// HCL's parser recurses without a limit, and a stack overflow cannot be
// recovered. Its lexer does not recurse, so the tokens are checked first.
package hclfile

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// The limits on a file.
const (
	MaxSize       = 1 << 20
	maxDepth      = 32
	maxNumberSize = 20
	maxTextPieces = 5000 // the parser joins the pieces of one text in quadratic time
	maxProblems   = 100
	maxBrackets   = 2000 // in one top-level block or argument
)

// BuiltIn is the name of the embedded default file, as origins give it.
const BuiltIn = "built-in agent.hcl"

// IsBuiltIn reports whether an origin, "file:line", lies in that file.
func IsBuiltIn(origin string) bool { return strings.HasPrefix(origin, BuiltIn+":") }

// Parse parses a file that holds only blocks and plain values.
func Parse(filename string, src []byte) (*hclsyntax.Body, hcl.Diagnostics) {
	if len(src) > MaxSize {
		return nil, hcl.Diagnostics{problem(hcl.Range{Filename: filename}, "The file is too large", "The limit is 1 MiB.")}
	}
	// HCL ends no comment at a lone CR, so the lines after it would be lost.
	if before, _, found := bytes.Cut(bytes.ReplaceAll(src, []byte("\r\n"), []byte(" \n")), []byte("\r")); found {
		at := hcl.Pos{Line: 1 + bytes.Count(before, []byte("\n")), Byte: len(before)}
		return nil, hcl.Diagnostics{problem(hcl.Range{Filename: filename, Start: at, End: at},
			"A line ends in a lone carriage return", "Save the file with LF or CRLF line ends.")}
	}
	tokens, diags := lex(filename, src)
	if diags.HasErrors() {
		return nil, diags
	}
	cuts, diags := checkTokens(tokens)
	if diags.HasErrors() {
		return nil, diags
	}
	// After an error the parser may skip a closing brace, and so go deeper than
	// the tokens show. A large file is therefore tried a part at a time first.
	if len(cuts) > 0 {
		from := hcl.InitialPos
		for _, to := range append(cuts, hcl.Pos{Byte: len(src)}) {
			if _, diags := hclsyntax.ParseConfig(src[from.Byte:to.Byte], filename, from); diags.HasErrors() {
				return nil, diags
			}
			from = to
		}
	}
	return parseUnchecked(filename, src)
}

// lex closes any open comment first, since the lexer would search the rest of
// the file once for each.
func lex(filename string, src []byte) (hclsyntax.Tokens, hcl.Diagnostics) {
	tokens, diags := hclsyntax.LexConfig(slices.Concat(src, []byte("\n#*/")), filename, hcl.InitialPos)
	for len(tokens) > 0 && tokens[len(tokens)-1].Range.End.Byte > len(src) {
		if last := tokens[len(tokens)-1]; last.Type == hclsyntax.TokenComment && bytes.HasPrefix(last.Bytes, []byte("/*")) {
			return nil, hcl.Diagnostics{problem(last.Range, "The comment is not closed", "End it with */, or put a pattern in double quotes.")}
		}
		tokens = tokens[:len(tokens)-1]
	}
	return tokens, diags
}

// parseUnchecked takes half the time, and is for text that is checked or part of the program.
func parseUnchecked(filename string, src []byte) (*hclsyntax.Body, hcl.Diagnostics) {
	file, diags := hclsyntax.ParseConfig(src, filename, hcl.InitialPos)
	if diags.HasErrors() {
		return nil, diags
	}
	return file.Body.(*hclsyntax.Body), nil
}

func problem(at hcl.Range, summary, detail string) *hcl.Diagnostic {
	return &hcl.Diagnostic{Severity: hcl.DiagError, Summary: summary, Detail: detail, Subject: &at}
}

// checkTokens bounds nesting, and refuses every operator, since a chain of
// them nests without a bracket. It returns places between top-level items that
// cut the file into parts with a bounded number of brackets.
func checkTokens(tokens hclsyntax.Tokens) (cuts []hcl.Pos, diags hcl.Diagnostics) {
	var open []hclsyntax.TokenType // the closers that are due
	var last, beforeLast hclsyntax.TokenType
	var pieces, inItem, inPart, reportedLine int
	for _, token := range tokens {
		if token.Type == hclsyntax.TokenNewline || token.Type == hclsyntax.TokenComment {
			if len(open) == 0 && bytes.HasSuffix(token.Bytes, []byte("\n")) {
				inPart, inItem = inPart+inItem, 0
				if inPart > maxBrackets {
					cuts, inPart = append(cuts, token.Range.End), 0
				}
			}
			continue
		}
		if line := token.Range.Start.Line; line != reportedLine && !plain(token, last, beforeLast) {
			reportedLine = line
			diags = append(diags, problem(token.Range, "Expected a plain value",
				"Put text in double quotes and commas between items. There are no operators, functions or loops."))
		}
		if closer, opens := closerOf(token.Type); opens {
			open, inItem = append(open, closer), inItem+1
		} else if n := len(open); n > 0 && open[n-1] == token.Type {
			open = open[:n-1]
		}
		switch token.Type {
		case hclsyntax.TokenQuotedLit, hclsyntax.TokenStringLit:
			pieces++
		case hclsyntax.TokenCQuote, hclsyntax.TokenCHeredoc:
			if !slices.Contains(open, hclsyntax.TokenTemplateSeqEnd) { // or else it ends a text within a text
				pieces = 0
			}
		}
		switch {
		case len(open) > maxDepth:
			return nil, append(diags, problem(token.Range, "Nested too deeply",
				fmt.Sprintf("The limit is %d levels. Look for a bracket that is not closed.", maxDepth)))
		case inItem > maxBrackets:
			return nil, append(diags, problem(token.Range, "The block is too large",
				fmt.Sprintf("One block may hold %d blocks, lists and maps. Look for a bracket that is not closed.", maxBrackets)))
		case pieces > maxTextPieces:
			return nil, append(diags, problem(token.Range, "The text is too long",
				fmt.Sprintf("One text may have %d lines, where each $ or %% counts as two more.", maxTextPieces)))
		case len(diags) >= maxProblems:
			return nil, diags
		}
		beforeLast, last = last, token.Type
	}
	return cuts, diags
}

func closerOf(t hclsyntax.TokenType) (closer hclsyntax.TokenType, opens bool) {
	switch t {
	case hclsyntax.TokenOBrace:
		return hclsyntax.TokenCBrace, true
	case hclsyntax.TokenOBrack:
		return hclsyntax.TokenCBrack, true
	case hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateControl:
		return hclsyntax.TokenTemplateSeqEnd, true
	}
	return 0, false
}

// plain reports whether token can be part of a plain value after the two before it.
func plain(token hclsyntax.Token, last, beforeLast hclsyntax.TokenType) bool {
	beginsValue := last == hclsyntax.TokenEqual || last == hclsyntax.TokenColon ||
		last == hclsyntax.TokenComma || last == hclsyntax.TokenOBrack
	switch token.Type {
	case hclsyntax.TokenOBrack, hclsyntax.TokenMinus: // elsewhere an index, a subtraction
		return beginsValue
	case hclsyntax.TokenDot: // ${secret.NAME}
		return last == hclsyntax.TokenIdent && beforeLast == hclsyntax.TokenTemplateInterp
	case hclsyntax.TokenNumberLit:
		return len(token.Bytes) <= maxNumberSize
	case hclsyntax.TokenOBrace, hclsyntax.TokenCBrace, hclsyntax.TokenCBrack,
		hclsyntax.TokenOQuote, hclsyntax.TokenCQuote, hclsyntax.TokenQuotedLit,
		hclsyntax.TokenOHeredoc, hclsyntax.TokenCHeredoc, hclsyntax.TokenStringLit,
		hclsyntax.TokenTemplateInterp, hclsyntax.TokenTemplateSeqEnd,
		hclsyntax.TokenIdent, hclsyntax.TokenEqual, hclsyntax.TokenColon, hclsyntax.TokenComma, hclsyntax.TokenEOF:
		return true
	}
	return false
}
