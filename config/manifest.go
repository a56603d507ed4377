package config

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"cordon/internal/base/hclfile"
	"cordon/internal/base/javascript"
	"cordon/internal/base/textfile"
	"cordon/runtime/rights"
)

// Manifest is a skill.hcl: what a skill says of itself.
type Manifest struct {
	// Module is a slash-separated path inside the skill's folder.
	Module, Domain string
	// Command stands in place of Module for a native program: the words that start it.
	Command            []string
	Keywords, Examples []string
	// Params are in the order written.
	Params []Param
	// Request and TypedPaths ("", "read" or "write") are wishes, never rights.
	Request    rights.Grant
	TypedPaths string
	// Tests are for `cordon skill test`.
	Tests []SkillTest
}

// Param is one argument of a skill.
type Param struct {
	Name string
	// Type is "string", "int", "bool", "list" or "path".
	Type, Description string
	// Default is a JSON value of the param's type, or nil.
	Default json.RawMessage
	// Required and Positional have their defaults filled in.
	Required, Positional bool
	// Choices is nil if any value will do.
	Choices []string
}

// ParseManifest reads a skill.hcl. Its error is like that of [Load].
func ParseManifest(filename string, src []byte) (*Manifest, error) {
	l := newLoader("", "")
	if len(src) > hclfile.MaxSize {
		l.Fail(hcl.Range{Filename: filename}, "The file is too large", "The limit is 1 MiB.")
		return nil, l.Err()
	}
	m := &Manifest{Request: rights.Grant{Origin: filename}}
	l.parse(filename, textfile.Decode(src), "skill.hcl", m.read)
	if err := l.Err(); err != nil {
		return nil, err
	}
	return m, nil
}

func (m *Manifest) read(b *block) {
	m.Command = parsedList(b, "command", someText)
	switch {
	case !b.has("command"):
		b.require("module")
	case b.has("module") || len(m.Command) == 0:
		b.Fail(b.where("command"), "A skill has either a module or a command", `Keep one of them. A command is a list of words, such as ["python3", "main.py"].`)
	}
	m.Module, m.Domain = parsed(b, "module", parseModule), parsed(b, "domain", checkName)
	m.Keywords, m.Examples = parsedList(b, "keywords", someText), parsedList(b, "examples", someText)
	b.one("request", func(r *block) {
		m.Request, m.TypedPaths = r.grant(), r.grantedTypedPaths()
		if b.has("command") && len(m.Request.Exec) > 0 {
			r.Fail(r.at, "A skill with a command has no use for exec", "Remove the exec blocks: what the command starts shares its sandbox and its rights.")
		}
	})
	b.each("test", func(t *block) { m.Tests = append(m.Tests, t.skillTest()) })
	flag := func(name string) string { return strings.ReplaceAll(name, "_", "-") }
	b.nested("param", 1, flag, func(p *block) { m.Params = append(m.Params, p.param()) })
}

func parseModule(text string) (string, error) {
	// Trust does not cover .git.
	name := path.Clean(text)
	if name == "." || !fs.ValidPath(name) || strings.ContainsAny(name, "\\:\x00") || slices.Contains(strings.Split(strings.ToLower(name), "/"), ".git") {
		return "", errors.New(`name a file inside the skill's folder, such as "skill.wasm"`)
	}
	if javascript.IsScript(name) && strings.HasPrefix(name, javascript.PackagesFolder+"/") {
		return "", errors.New("a script's node_modules is neither trusted nor pinned; import the file in main.js, and bundle that with `cordon skill build`")
	}
	return name, nil
}

func (b *block) param() Param {
	if _, err := parseVariable(strings.ReplaceAll(b.label, "-", "_")); err != nil || b.label == "help" || strings.ContainsAny(b.label[:1], "-_") {
		b.check(errors.New(`a param's name begins with a letter, has ASCII letters, digits, _ and -, and is not "help"`))
	}
	p := Param{
		Name: b.label, Type: cmp.Or(parsed(b, "type", oneOf("string", "int", "bool", "list", "path")), "string"),
		Description: parsed(b, "description", anyText), Choices: parsedList(b, "choices", anyText),
	}
	if p.Choices != nil && (len(p.Choices) == 0 || p.Type != "string" && p.Type != "list") {
		b.Fail(b.where("choices"), "These choices cannot be used", "Give at least one, and only to a string or a list.")
	}
	p.Default = b.paramDefault(p)
	p.Required = b.boolean("required", p.Default == nil && p.Type != "bool")
	if p.Required && p.Default != nil {
		b.Fail(b.where("required"), "A required param has no use for a default", "Remove one of the two.")
	}
	p.Positional = b.boolean("positional", p.Type != "bool")
	if p.Positional && p.Type == "bool" {
		b.Fail(b.where("positional"), "A bool cannot be positional", "Remove this; it is given as --"+p.Name+".")
	}
	return p
}

func (b *block) paramDefault(p Param) json.RawMessage {
	choice := func(text string) (string, error) {
		if len(p.Choices) > 0 && !slices.Contains(p.Choices, text) {
			return "", errors.New("the default must be one of the choices")
		}
		return text, nil
	}
	var value []byte // none of these types can fail to encode
	switch p.Type {
	case "int":
		value, _ = json.Marshal(b.integer("default", -math.MaxInt32))
	case "bool":
		value, _ = json.Marshal(b.boolean("default", false))
	case "list":
		value, _ = json.Marshal(parsedList(b, "default", choice))
	default:
		value, _ = json.Marshal(parsed(b, "default", choice))
	}
	if !b.has("default") {
		return nil
	}
	return value
}
