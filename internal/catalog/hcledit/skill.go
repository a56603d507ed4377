package hcledit

import (
	"bytes"
	"fmt"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"cordon/runtime/rights"
)

// SetSkill gives the skill block of that name a source and a grant, and adds
// the block if there is none. The rest of the block stays, and so does the
// ask list of the grant that is replaced.
func SetSkill(text []byte, name, source string, grant rights.Grant, typedPaths string) ([]byte, error) {
	var w writer
	file, skill, err := w.skillWithSource(text, name, source)
	if err != nil {
		return nil, err
	}
	var ask []string
	old := skill.Body().FirstMatchingBlock("grant", nil)
	if old != nil {
		ask = askList(old)
		skill.Body().RemoveBlock(old)
	}
	body := w.grant(grant, typedPaths, ask)
	if len(body) == 0 && old == nil {
		return finish(file, &w)
	}
	var block lines
	if old != nil {
		block = comments(old)
	} else {
		skill.Body().AppendNewline()
	}
	block.block("grant", body)
	parsed, err := w.parsed(block)
	if err != nil {
		return nil, err
	}
	skill.Body().AppendBlock(parsed)
	return finish(file, &w)
}

// SetSource is SetSkill for an update that leaves the grant exactly as written.
func SetSource(text []byte, name, source string) ([]byte, error) {
	var w writer
	file, _, err := w.skillWithSource(text, name, source)
	if err != nil {
		return nil, err
	}
	return finish(file, &w)
}

func (w *writer) skillWithSource(text []byte, name, source string) (*hclwrite.File, *hclwrite.Block, error) {
	file, err := parse(unfold(text, "skill", name))
	if err != nil {
		return nil, nil, err
	}
	skill := file.Body().FirstMatchingBlock("skill", []string{name})
	if skill == nil {
		if skill, err = w.parsed(lines{"skill " + w.quote(name) + " {", "}"}); err != nil {
			return nil, nil, err
		}
		appendBlock(file, skill)
	}
	skill.Body().SetAttributeRaw("source", raw(w.quote(source)))
	return file, skill, nil
}

// askList returns nil if the grant has none.
func askList(grant *hclwrite.Block) []string {
	attribute := grant.Body().GetAttribute("ask")
	if attribute == nil {
		return nil
	}
	kinds := []string{}
	for _, token := range attribute.Expr().BuildTokens(nil) {
		if token.Type == hclsyntax.TokenQuotedLit {
			kinds = append(kinds, string(token.Bytes))
		}
	}
	return kinds
}

// comments returns those in and above block, which are to outlive it.
func comments(block *hclwrite.Block) (found lines) {
	for _, token := range block.BuildTokens(nil) {
		if token.Type == hclsyntax.TokenComment {
			found = append(found, string(bytes.TrimSpace(token.Bytes)))
		}
	}
	return found
}

// RemoveSkill removes a skill's block and its saved approvals, with the
// comments in and directly above them.
func RemoveSkill(text []byte, name string) ([]byte, error) {
	file, err := parse(text)
	if err != nil {
		return nil, err
	}
	if file.Body().FirstMatchingBlock("skill", []string{name}) == nil {
		return nil, fmt.Errorf("the file has no skill %q block", name)
	}
	removeBlocks(file, name, "skill", "approval", "allow")
	return withoutSpareLines(file), nil
}

func removeBlocks(file *hclwrite.File, name string, kinds ...string) {
	for _, kind := range kinds {
		for file.Body().RemoveBlock(file.Body().FirstMatchingBlock(kind, []string{name})) {
		}
	}
}

// withoutSpareLines leaves at most one blank line in a row, and none at either end.
func withoutSpareLines(file *hclwrite.File) []byte {
	var kept hclwrite.Tokens
	lineEnds := 2
	for _, token := range file.BuildTokens(nil) {
		switch {
		case token.Type == hclsyntax.TokenNewline:
			lineEnds++
			if lineEnds > 2 {
				continue
			}
		case bytes.HasSuffix(token.Bytes, []byte("\n")):
			lineEnds = 1
		default:
			lineEnds = 0
		}
		kept = append(kept, token)
	}
	return Format(bytes.TrimRight(kept.Bytes(), "\n"))
}
