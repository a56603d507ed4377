package format

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"gopkg.in/yaml.v3"
)

const (
	maxAliasBytes = 4 << 20 // what aliases may add to a file, all together
	nodeBytes     = 16      // what a value counts for, besides its text
)

var plainTags = []string{"!!str", "!!int", "!!float", "!!bool", "!!null", "!!timestamp", "!!seq", "!!map", "!!merge"}

type yamlReader struct {
	inAlias    int // how many aliases are being expanded
	aliasBytes int
	line       int
	tagged     *yaml.Node // the first value whose tag says more than its type
	// lineInFile takes a line of what the library is given.
	lineInFile func(int) int
}

func readYAML(text string, notef Notef) (documents []Value, err error) {
	var r yamlReader
	done := false
	if len(text) > maxSmallYAML {
		documents, done, err = r.readLarge(text)
	}
	if !done {
		r = yamlReader{}
		documents, err = r.readWhole(text)
	}
	if err == nil && r.tagged != nil {
		notef("YAML tags are dropped and their values kept; the first is %.40q on line %d", r.tagged.Tag, r.lineInFile(r.tagged.Line))
	}
	return documents, err
}

func (r *yamlReader) readWhole(text string) ([]Value, error) {
	r.lineInFile = func(line int) int { return line }
	var documents []Value
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var node yaml.Node
		if err := decoder.Decode(&node); errors.Is(err, io.EOF) {
			return documents, nil
		} else if err != nil {
			return nil, r.explain(err, text)
		}
		root := node.Content[0]
		if root.ShortTag() == "!!null" && root.Value == "" {
			continue // a stray ---
		}
		v, err := r.value(root, 0)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", r.line, err)
		}
		documents = append(documents, v)
	}
}

func (r *yamlReader) explain(err error, text string) error {
	message := strings.TrimPrefix(err.Error(), "yaml: ")
	place, cause, _ := strings.Cut(message, ": ")
	if line, err := strconv.Atoi(strings.TrimPrefix(place, "line ")); err == nil {
		message = fmt.Sprintf("line %d: %s", r.lineInFile(line), cause)
	}
	switch {
	case strings.Contains(message, "exceeded max depth"):
		return ErrTooDeep
	case strings.Contains(message, "cannot start any token") && strings.Contains(text, "\n\t"):
		message += "; indent with spaces, not tabs"
	}
	return errors.New(message)
}

func (r *yamlReader) value(node *yaml.Node, depth int) (Value, error) {
	if r.inAlias == 0 {
		r.line = node.Line
	} else if r.aliasBytes += nodeBytes + len(node.Value); r.aliasBytes > maxAliasBytes {
		return nil, fmt.Errorf("the aliases expand to more than the limit of %d MiB; repeat less", maxAliasBytes>>20)
	}
	if node.Style&yaml.TaggedStyle != 0 && r.tagged == nil && !slices.Contains(plainTags, node.ShortTag()) {
		r.tagged = node
	}
	switch {
	case node.Kind == yaml.AliasNode:
		r.inAlias++
		defer func() { r.inAlias-- }()
		return r.value(node.Alias, depth)
	case node.Kind == yaml.ScalarNode:
		return yamlScalar(node), nil
	case depth == MaxDepth:
		return nil, ErrTooDeep
	case node.Kind == yaml.MappingNode:
		return r.mapping(node, depth+1)
	}
	list := make(List, len(node.Content))
	for i, item := range node.Content {
		var err error
		if list[i], err = r.value(item, depth+1); err != nil {
			return nil, err
		}
	}
	return list, nil
}

func (r *yamlReader) mapping(node *yaml.Node, depth int) (Value, error) {
	var object objectBuilder
	merged := map[string]bool{} // keys that only << has set
	for i := 0; i < len(node.Content); i += 2 {
		key := node.Content[i]
		if _, err := r.value(key, depth); err != nil { // counts it, if it is an alias
			return nil, err
		}
		if key.Kind == yaml.AliasNode {
			key = key.Alias
		}
		v, err := r.value(node.Content[i+1], depth)
		if err != nil {
			return nil, err
		}
		at, repeated := object.find(key.Value)
		switch {
		case key.Kind != yaml.ScalarNode:
			return nil, errors.New("a key is a list or a mapping; put it in quotes")
		case key.ShortTag() == "!!merge":
			if err := merge(&object, v, merged); err != nil {
				return nil, err
			}
		case !repeated:
			object.add(key.Value, v)
		case merged[key.Value]:
			object.Values[at], merged[key.Value] = v, false
		default:
			r.line = key.Line
			return nil, errRepeatedKey(key.Value)
		}
	}
	return &object.Object, nil
}

// merge adds the keys that object lacks, from one mapping or a list of them.
func merge(object *objectBuilder, from Value, merged map[string]bool) error {
	sources, ok := from.(List)
	if !ok {
		sources = List{from}
	}
	for _, v := range sources {
		source, ok := v.(*Object)
		if !ok {
			return errors.New("<< takes a mapping or a list of mappings")
		}
		for i, key := range source.Keys {
			if object.add(key, source.Values[i]) {
				merged[key] = true
			}
		}
	}
	return nil
}

func yamlScalar(node *yaml.Node) Value {
	switch tag := node.ShortTag(); {
	case tag == "!!null":
		return nil
	case tag == "!!bool":
		switch strings.ToLower(node.Value) { // only an explicit tag brings the older spellings here
		case "true", "yes", "on":
			return Bool(true)
		case "false", "no", "off":
			return Bool(false)
		}
	case tag == "!!timestamp" && isTimestamp(node.Value):
		return Time(node.Value)
	case tag == "!!int" || tag == "!!float" || node.Style == 0 && isNumber(node.Value): // the last is beyond a float64
		if n, ok := respell(node.Value); ok {
			return n
		}
	}
	return String(node.Value)
}

// isTimestamp reports whether YAML and TOML both read text as a date.
func isTimestamp(text string) bool {
	_, dateErr := time.Parse(time.DateOnly, text)
	return dateErr == nil || new(time.Time).UnmarshalText([]byte(text)) == nil && text[13] == ':' && !strings.Contains(text, ",")
}
