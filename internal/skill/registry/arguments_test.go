package registry

import (
	"encoding/json"
	"errors"
	"flag"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"pgregory.net/rapid"

	"cordon/config"
	"cordon/internal/base/fault"
	"cordon/internal/base/words"
	"cordon/internal/skill/builtin"
)

const sampleManifest = `module = "m.wasm"
param "text" {}
param "path" {
  type    = "path"
  default = "."
}
param "tags" {
  type     = "list"
  required = false
}
param "max_count" {
  type       = "int"
  default    = 3
  positional = false
}
param "to" {
  choices    = ["json", "yaml"]
  required   = false
  positional = false
}
param "all" { type = "bool" }
`

// TestMain makes the property test repeatable.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	m.Run()
}

var place = Place{Workspace: filepath.FromSlash("/ws"), Home: filepath.FromSlash("/home/me")}

func sample(extra string) *Skill {
	return newBuiltIn(builtin.Builtin{Name: "s", Doc: "A sample.", Manifest: sampleManifest + extra})
}

func typed(line string) []Word {
	var all []Word
	for _, word := range words.Split(line) {
		all = append(all, Word{Text: word.Text, Quoted: word.Quoted})
	}
	return all
}

func TestBind(t *testing.T) {
	const runsCommands = "request {\n exec \"**\" {}\n}\n"
	for _, test := range []struct{ line, extra, want string }{
		{line: `a`, want: `{"all":false,"max_count":3,"path":".","text":"a"}`},
		{line: `a b c d --all`, want: `{"all":true,"max_count":3,"path":"b","tags":["c","d"],"text":"a"}`},
		{line: `a b c d --all --help`, extra: runsCommands, want: `{"all":false,"max_count":3,"path":"b","tags":["c","d","--all","--help"],"text":"a"}`},
		{line: `--text=<x> b --max-count -1 --to YAML`, want: `{"all":false,"max_count":-1,"path":"b","text":"<x>","to":"yaml"}`},
		{line: `a --max_count=0 --tags x --tags y --all=false`, want: `{"all":false,"max_count":0,"path":".","tags":["x","y"],"text":"a"}`},
		{line: `"--all" -`, want: `{"all":false,"max_count":3,"path":"-","text":"--all"}`},
		{line: `-- --all ./-`, want: `{"all":false,"max_count":3,"path":"./-","text":"--all"}`},
		{line: `--- /ws/sub/../x`, want: `{"all":false,"max_count":3,"path":"x","text":"---"}`},
		{line: `a ../up`, want: `{"all":false,"max_count":3,"path":"/.cordon/mnt/up","text":"a"}`},
		{line: `a ~/x`, want: `{"all":false,"max_count":3,"path":"/.cordon/mnt/home/me/x","text":"a"}`},
		{line: `a /.cordon/mnt/data/x`, want: `{"all":false,"max_count":3,"path":"/.cordon/mnt/data/x","text":"a"}`},
	} {
		args, err := sample(test.extra).Bind(typed(test.line), place)
		if err != nil || args.Words[0] != test.want {
			t.Errorf("%s: got %s, %v; want %s", test.line, args.Words, err, test.want)
		}
	}
}

func TestBindRefuses(t *testing.T) {
	for line, want := range map[string]string{
		``:                      "text is missing",
		`-i a`:                  "flags are written in full",
		`a --nope`:              "the flags are --text, --path",
		`a --to`:                "--to needs a value",
		`a --to xml`:            "choose one of json, yaml",
		`a --to json --to yaml`: "given twice",
		`a --max-count 1.5`:     "whole number",
		`a --all=maybe`:         "true or false",
		"caf\xe9":               "not valid UTF-8",
	} {
		_, err := sample("").Bind(typed(line), place)
		if fault.Of(err) != fault.Invalid || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "usage: ~s TEXT [PATH] [TAGS…]") {
			t.Errorf("%q: got %v, want %q", line, err, want)
		}
	}
	for _, line := range []string{"--help", "a --help", "-h"} {
		if _, err := sample("").Bind(typed(line), place); !errors.Is(err, ErrHelp) {
			t.Errorf("%q: got %v", line, err)
		}
	}
}

func TestOnlyAPersonsPathsAreTyped(t *testing.T) {
	skill := sample("")
	count := func(args Arguments, err error) int {
		if err != nil {
			t.Fatal(err)
		}
		return len(args.TypedPaths)
	}
	if n := count(skill.Bind(typed("a b"), place)); n != 1 {
		t.Errorf("a typed path: %d", n)
	}
	if n := count(skill.Bind(typed("a"), place)); n != 0 {
		t.Errorf("a default: %d", n)
	}
	if n := count(skill.Bind([]Word{{Text: "--path=b", FromAlias: true}, {Text: "a"}}, place)); n != 0 {
		t.Errorf("an alias's path: %d", n)
	}
	if n := count(skill.BindJSON(json.RawMessage(`{"text":"a","path":"b"}`), place.Workspace)); n != 0 {
		t.Errorf("a model's path: %d", n)
	}
}

// What a model is told must be what is then accepted.
func TestBindJSONAgreesWithTheSchema(t *testing.T) {
	skill := sample("")
	var schema jsonschema.Schema
	if err := json.Unmarshal(skill.Schema(), &schema); err != nil {
		t.Fatal(err)
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		t.Fatal(err)
	}
	values := rapid.SampledFrom([]string{`"a"`, `"json"`, `""`, `7`, `1.5`, `true`, `["x"]`, `[]`, `[1]`, `{}`})
	names := rapid.SampledFrom([]string{"text", "path", "tags", "max_count", "to", "all"})
	rapid.Check(t, func(t *rapid.T) {
		object := map[string]json.RawMessage{"text": json.RawMessage(`"a"`)}
		for name, value := range rapid.MapOfN(names, values, 0, 2).Draw(t, "fields") {
			object[name] = json.RawMessage(value)
		}
		var instance map[string]any
		if err := json.Unmarshal(encode(object), &instance); err != nil {
			t.Fatal(err)
		}
		_, err := skill.BindJSON(encode(object), place.Workspace)
		if invalid := resolved.Validate(instance); invalid == nil && err != nil {
			t.Fatalf("%s: the schema says %v, BindJSON says %v", encode(object), invalid, err)
		}
	})
}

func TestSchemaKeepsTheOrderOfParams(t *testing.T) {
	schema := string(sample("").Schema())
	if strings.Index(schema, `"text":`) > strings.Index(schema, `"path":`) {
		t.Error(schema)
	}
}

func TestBindJSONTakesWhatHasOneMeaning(t *testing.T) {
	skill := sample("")
	bind := func(fields string) (Arguments, error) {
		return skill.BindJSON(json.RawMessage("{"+fields+"}"), place.Workspace)
	}
	for loose, strict := range map[string]string{
		`"text":"a","max_count":"6"`:    `"text":"a","max_count":6`,
		`"text":"a","max-count":6.0`:    `"text":"a","max_count":6`,
		`"text":"a","all":"true"`:       `"text":"a","all":true`,
		`"text":"a","tags":"*.go"`:      `"text":"a","tags":["*.go"]`,
		`"text":"a","tags":"[\"x y\"]"`: `"text":"a","tags":["x y"]`,
		`"text":"a","tags":[1]`:         `"text":"a","tags":["1"]`,
		`"text":"a","to":"","all":""`:   `"text":"a"`,
		`"text":9000`:                   `"text":"9000"`,
		`"text":[{"old":"a"}]`:          `"text":"[{\"old\":\"a\"}]"`,
	} {
		got, err := bind(loose)
		if want, _ := bind(strict); err != nil || !slices.Equal(got.Words, want.Words) {
			t.Errorf("%s: got %q, %v; want %q", loose, got.Words, err, want.Words)
		}
	}
	for _, unclear := range []string{`"max_count":1.5`, `"max_count":"six"`, `"all":"maybe"`, `"tags":"x y"`, `"tags":[null]`, `"path":{}`, `"path":["a"]`, `"to":"xml"`, `"other":1`} {
		if got, err := bind(`"text":"a",` + unclear); err == nil {
			t.Errorf("%s: got %q", unclear, got.Words)
		}
	}
}

func TestACommandAsOneStringIsSplitUnlessItNeedsAShell(t *testing.T) {
	skill := sample("request {\n exec \"**\" {}\n}")
	if args, err := skill.BindJSON(json.RawMessage(`{"text":"a","tags":"git commit -m 'a b'"}`), place.Workspace); err != nil || !strings.Contains(args.Words[0], `["git","commit","-m","a b"]`) {
		t.Errorf("got %q, %v", args.Words, err)
	}
	if _, err := skill.BindJSON(json.RawMessage(`{"text":"a","tags":"ls | wc"}`), place.Workspace); err == nil || !strings.Contains(err.Error(), `["sh","-c","ls | wc"]`) {
		t.Errorf("got %v", err)
	}
}

func TestASkillWithoutParamsGetsWords(t *testing.T) {
	bare := newBare(&config.Config{}, "b", "b.wasm", nil)
	if args, err := bare.Bind(typed(`--help "a b"`), place); err != nil || !slices.Equal(args.Words, []string{"--help", "a b"}) {
		t.Errorf("got %q, %v", args.Words, err)
	}
	args, err := bare.BindJSON(json.RawMessage(`{"args":["-v"],"stdin":"in"}`), place.Workspace)
	if err != nil || !slices.Equal(args.Words, []string{"-v"}) || args.Stdin != "in" {
		t.Errorf("got %+v, %v", args, err)
	}
}

func FuzzBind(f *testing.F) {
	f.Add(`a b --tags=x "c d" --max-count 2 -- --all`)
	skill := sample("")
	f.Fuzz(func(t *testing.T, line string) {
		args, err := skill.Bind(typed(line), place)
		if err != nil {
			return
		}
		var values map[string]json.RawMessage
		if err := json.Unmarshal([]byte(args.Words[0]), &values); err != nil {
			t.Fatal(err)
		}
		if slices.ContainsFunc(skill.Params(), func(p config.Param) bool { return p.Required && values[p.Name] == nil }) {
			t.Fatalf("a required param is missing from %s", args.Words[0])
		}
	})
}
