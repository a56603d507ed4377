package hcledit

import "fmt"

// SetSigners sets who must have signed a skill that has a block.
func SetSigners(text []byte, skill string, keys []string) ([]byte, error) {
	return setList(text, skill, "", "signers", keys)
}

// SetAsk sets what the grant of a skill asks about.
func SetAsk(text []byte, skill string, kinds []string) ([]byte, error) {
	return setList(text, skill, "grant", "ask", kinds)
}

func setList(text []byte, skill, inner, name string, values []string) ([]byte, error) {
	file, err := parse(unfold(text, "skill", skill))
	if err != nil {
		return nil, err
	}
	block := file.Body().FirstMatchingBlock("skill", []string{skill})
	if block == nil {
		return nil, fmt.Errorf("the file has no skill %q block", skill)
	}
	if inner != "" {
		outer := block.Body()
		block = outer.FirstMatchingBlock(inner, nil)
		if block == nil {
			outer.AppendNewline()
			block = outer.AppendNewBlock(inner, nil)
		}
	}
	var w writer
	block.Body().SetAttributeRaw(name, raw(w.list(values)))
	return finish(file, &w)
}
