package config_test

import (
	"encoding/json"
	"reflect"
	"testing"

	"cordon/config"
	"cordon/runtime/rights"
)

const manifest = `module   = "./out/todo.wasm"
domain   = "files"
keywords = ["todo"]
examples = ["find the notes"]
param "word" { description = "What to find" }
param "path" {
  type    = "path"
  default = "."
}
param "most" {
  type       = "int"
  default    = -1
  positional = false
}
param "all" { type = "bool" }
param "kinds" {
  type     = "list"
  choices  = ["a", "b"]
  required = false
}
request {
  read        = ["**"]
  typed_paths = "read"
}
`

func TestManifest(t *testing.T) {
	got, err := config.ParseManifest("skill.hcl", []byte("\ufeff"+manifest))
	if err != nil {
		t.Fatal(err)
	}
	want := &config.Manifest{
		Module: "out/todo.wasm", Domain: "files", Keywords: []string{"todo"}, Examples: []string{"find the notes"},
		Params: []config.Param{
			{Name: "word", Type: "string", Description: "What to find", Required: true, Positional: true},
			{Name: "path", Type: "path", Default: json.RawMessage(`"."`), Positional: true},
			{Name: "most", Type: "int", Default: json.RawMessage("-1")},
			{Name: "all", Type: "bool"},
			{Name: "kinds", Type: "list", Choices: []string{"a", "b"}, Positional: true},
		},
		Request:    rights.Grant{Read: []rights.PathRule{{Pattern: "**", Origin: "skill.hcl:22"}}, Origin: "skill.hcl:21"},
		TypedPaths: "read",
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func TestManifestMistakes(t *testing.T) {
	const module = "module = \"a.wasm\"\n"
	for text, want := range map[string]string{
		``:                              `Missing argument "module"`,
		`module = "../a.wasm"`:          "inside the skill's folder",
		`module = "node_modules/a.js"`:  "neither trusted nor pinned",
		`module = "/a.wasm"`:            "inside the skill's folder",
		`module = ".GIT/a.wasm"`:        "inside the skill's folder",
		module + `grant {}`:             `Unknown block "grant"`,
		module + `request { ask = [] }`: `Unknown argument "ask"`,
		module + "request {\n http \"https://example.com\" { headers = {} }\n}": `Unknown argument "headers"`,
		module + `param "" {}`:                                            "begins with a letter",
		module + `param "help" {}`:                                        `is not "help"`,
		module + "param \"a_b\" {}\nparam \"a-b\" {}":                     "Duplicate param",
		module + `param "a" { default = 1 }`:                              "Expected text",
		module + `param "a" { choices = [] }`:                             "cannot be used",
		module + "param \"a\" {\n choices = [\"b\"]\n default = \"c\"\n}": "one of the choices",
		module + "param \"a\" {\n required = true\n default = \"c\"\n}":   "no use for a default",
		module + "param \"a\" {\n type = \"bool\"\n positional = true\n}": "cannot be positional",
	} {
		_, err := config.ParseManifest("skill.hcl", []byte(text))
		wantError(t, err, want)
	}
}
