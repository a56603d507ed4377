package config_test

import "testing"

func TestABadEmbeddingBlock(t *testing.T) {
	const hub = "hub = \"https://hub.example.com\"\n"
	for body, want := range map[string]string{
		hub + `folder = "m"`:                    "comes from one place",
		hub + `base_url = "http://127.0.0.1:1"`: "comes from one place",
		hub + `id = "../other"`:                 "name on the hub",
		hub + "id = \"a\"\nrevision = \"../b\"": "a branch, a tag or a commit",
		"folder = \"m\"\ndigest = \"../..\"":    "64 hexadecimal digits",
	} {
		newMachine(t).named("embedding {\n" + body + "\n}").refuses(want)
	}
}
