package registry

import (
	"encoding/json"
	"strings"
	"testing"

	"cordon/config"
	"cordon/internal/skill/listing"
)

func toolWith(schema string) *Skill {
	server := &Server{Settings: config.Skill{Name: "s"}}
	return server.skill(Served{Entry: listing.Entry{Name: "tool", Schema: json.RawMessage(schema)}})
}

func bindLine(tool *Skill, line string) (Arguments, error) {
	var words []Word
	for _, text := range strings.Fields(line) {
		words = append(words, Word{Text: text})
	}
	return tool.Bind(words, Place{})
}

var schemaCases = []struct{ schema, line, want string }{
	{`{"properties":{"b":{"type":"string"},"a":{"type":"integer"}},"required":["b","a"]}`, "x 2", `{"a":2,"b":"x"}`},
	{`{"properties":{"n":{"anyOf":[{"type":"integer"},{"type":"null"}],"default":3}}}`, "--n 4", `{"n":4}`},
	{`{"properties":{"n":{"type":"integer","default":3},"loud":{"type":"boolean"}}}`, "", `{}`},
	{`{"properties":{"k":{"type":["string","null"],"enum":["Big",null]}}}`, "--k big", `{"k":"Big"}`},
	{`{"properties":{"any":true,"ref":{"$ref":"#/$defs/x"}}}`, `--any word --ref {"a":1}`, `{"any":"word","ref":{"a":1}}`},
	{`{"properties":{"$top":{"type":"integer"},"_id":{"type":"string"},"a.b":{"type":"string"}}}`, "--$top 1 --_id x --a.b=y", `{"$top":1,"_id":"x","a.b":"y"}`},
	{`{"oneOf":[{"properties":{"id":{"type":"integer"}},"required":["id"]},{"properties":{"url":{"type":"string"}}}]}`, "--url u", `{"url":"u"}`},
	{`null`, "", `{}`},
	{`{"type":"array","properties":[]}`, "", `{}`},
}

func TestFlagsComeFromASchema(t *testing.T) {
	for _, c := range schemaCases {
		if got, err := bindLine(toolWith(c.schema), c.line); err != nil || got.Words[0] != c.want {
			t.Errorf("%s with %q gave %q, %v; want %s", c.schema, c.line, got.Words, err, c.want)
		}
	}
}

func FuzzServerSchema(f *testing.F) {
	for _, c := range schemaCases {
		f.Add(c.schema, c.line)
	}
	f.Fuzz(func(t *testing.T, schema, line string) {
		tool := toolWith(schema)
		offered := members(tool.Schema())
		if string(offered["type"]) != `"object"` || offered["properties"][0] != '{' || offered["oneOf"] != nil {
			t.Fatalf("a model would be offered %s", tool.Schema())
		}
		if !strings.Contains(tool.Help("s.tool"), "s.tool") {
			t.Fatal("its help does not name it")
		}
		bound, err := bindLine(tool, line)
		if err != nil {
			return
		}
		var sent map[string]json.RawMessage
		if err := json.Unmarshal([]byte(bound.Words[0]), &sent); err != nil {
			t.Fatalf("the server would be sent %q: %v", bound.Words, err)
		}
		for _, p := range tool.Params() {
			if p.Required && sent[p.Name] == nil {
				t.Fatalf("%q is required, and %s lacks it", p.Name, bound.Words[0])
			}
		}
	})
}
