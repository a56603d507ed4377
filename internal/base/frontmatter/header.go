package frontmatter

import (
	"fmt"
	"strings"

	"gopkg.in/yaml.v3"
)

// entry is a top-level key with the lines that belong to it.
type entry struct {
	key    string
	value  string // the source text after the colon
	source string
	line   int
}

func parseHeader(header string, firstLine int) (map[string]field, error) {
	entries, strayLine := splitEntries(header, firstLine)
	fields := make(map[string]field, len(entries))
	if readPlain(header, entries, fields) {
		return fields, nil
	}
	clear(fields)
	return fields, readYAML(header, firstLine, entries, strayLine, fields)
}

func readYAML(header string, firstLine int, entries []entry, strayLine int, fields map[string]field) error {
	if parsed, err := readMapping(header, firstLine, entries, fields); parsed || err != nil {
		return err
	}
	if strayLine != 0 {
		return &Error{strayLine, `expected "key: value" in the frontmatter; move other text below the closing ---`}
	}
	for i, e := range entries {
		parsed, err := readMapping(e.source, e.line, entries[i:i+1], fields)
		if err != nil {
			return err
		}
		if !parsed {
			fields[normalKey(e.key)] = field{e.text(), e.line}
		}
	}
	return nil
}

// splitEntries also returns the first line of text that precedes every key, or 0.
func splitEntries(header string, firstLine int) (entries []entry, strayLine int) {
	start, end, number := 0, 0, firstLine
	for line := range strings.Lines(header) {
		if key, ok := keyOf(line); ok {
			entries, start = append(entries, entry{key: key, line: number}), end
		}
		end += len(line)
		if len(entries) > 0 {
			last := &entries[len(entries)-1]
			last.source, last.value = header[start:end], header[start+len(last.key)+1:end]
		} else if text := strings.TrimSpace(line); text != "" && text[0] != '#' && strayLine == 0 {
			strayLine = number
		}
		number++
	}
	return entries, strayLine
}

func keyOf(line string) (string, bool) {
	for i, c := range []byte(line) {
		switch {
		case 'a' <= c && c <= 'z', 'A' <= c && c <= 'Z', c == '_':
		case i > 0 && ('0' <= c && c <= '9' || c == '-' || c == '.'):
		default:
			return line[:i], i > 0 && c == ':' && !strings.HasPrefix(line[i:], "://")
		}
	}
	return "", false
}

// text is the value as it was written, on one line.
func (e entry) text() string {
	var lines []string
	for line := range strings.Lines(e.value) {
		if text := strings.TrimSpace(line); text != "" && line[0] != '#' {
			lines = append(lines, text)
		}
	}
	return strings.Join(lines, " ")
}

// readMapping adds the keys of source to fields, if source is a YAML mapping.
// It decodes no further than nodes, so aliases are never written out.
func readMapping(source string, firstLine int, entries []entry, fields map[string]field) (parsed bool, err error) {
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(source), &document); err != nil {
		if strings.Contains(err.Error(), "exceeded max depth") {
			return false, tooDeep(firstLine)
		}
		return false, nil
	}
	if len(document.Content) == 0 || document.Content[0].Kind != yaml.MappingNode {
		return false, nil
	}
	root := document.Content[0]
	budget := maxValues
	for i := 0; i+1 < len(root.Content); i += 2 {
		key, value := root.Content[i], root.Content[i+1]
		name, line := normalKey(key.Value), firstLine+key.Line-1
		if err := checkLimits(value, 1, &budget, line); err != nil {
			return false, err
		}
		for len(entries) > 0 && entries[0].line < line {
			entries = entries[1:]
		}
		if meantAsText(value) &&
			len(entries) > 0 && entries[0].line == line {
			fields[name] = field{entries[0].text(), line}
		} else {
			fields[name] = field{textOf(value), line}
		}
		value = dealias(value)
		if value.Kind == yaml.MappingNode {
			for j := 0; j+1 < len(value.Content); j += 2 {
				inner := value.Content[j]
				fields[name+"."+normalKey(inner.Value)] = field{textOf(value.Content[j+1]), firstLine + inner.Line - 1}
			}
		}
	}
	return true, nil
}

func dealias(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func textOf(node *yaml.Node) string {
	node = dealias(node)
	if node.Kind == yaml.SequenceNode {
		var items []string
		for _, item := range node.Content {
			if item.Kind == yaml.ScalarNode {
				items = append(items, item.Value)
			}
		}
		return strings.TrimSpace(strings.Join(items, " "))
	}
	if node.Tag == "!!null" {
		return ""
	}
	return strings.TrimSpace(node.Value)
}

func checkLimits(node *yaml.Node, depth int, budget *int, line int) error {
	if depth > maxDepth {
		return tooDeep(line)
	}
	*budget--
	if *budget < 0 {
		return &Error{line, fmt.Sprintf("the frontmatter holds over %d values once its aliases are written out; simplify it", maxValues)}
	}
	for _, child := range dealias(node).Content {
		if err := checkLimits(child, depth+1, budget, line); err != nil {
			return err
		}
	}
	return nil
}

func tooDeep(line int) error {
	return &Error{line, fmt.Sprintf("the frontmatter is nested over %d levels deep; flatten it", maxDepth)}
}

// meantAsText is true where YAML sees a list in "[file]" or a tag in "!important".
func meantAsText(node *yaml.Node) bool {
	return node.Style&yaml.FlowStyle != 0 || node.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(node.Tag, "!!")
}
