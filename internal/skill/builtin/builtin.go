// Package builtin gives access to the skills that are embedded in the binary.
// They are ordinary skills: nothing here grants them anything.
package builtin

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"fmt"
	"io"
	"strings"

	wasmskills "cordon/wasm-skills"
)

// A Builtin is the two text files of a built-in skill.
type Builtin struct {
	Name     string
	Doc      string // SKILL.md
	Manifest string // skill.hcl
}

// Skills returns the built-in skills, sorted by name.
func Skills() []Builtin {
	entries, _ := wasmskills.Files.ReadDir("skills") // embedded, so it is there
	skills := make([]Builtin, len(entries))
	for i, entry := range entries {
		dir := "skills/" + entry.Name()
		skills[i] = Builtin{Name: entry.Name(), Doc: text(dir + "/SKILL.md"), Manifest: text(dir + "/skill.hcl")}
	}
	return skills
}

// Module returns the digest of the module that a built-in's manifest names,
// and a function that unpacks it. For any other name, load fails.
func Module(file string) (digest string, load func() ([]byte, error)) {
	return strings.TrimSpace(text("modules/" + file + ".digest")), func() ([]byte, error) {
		module, err := unpack("modules/" + file + ".gz")
		if err != nil {
			return nil, fmt.Errorf("built-in module %s: %w", file, err)
		}
		return module, nil
	}
}

func text(path string) string {
	data, _ := wasmskills.Files.ReadFile(path)
	return string(data)
}

func unpack(path string) ([]byte, error) {
	packed, err := wasmskills.Files.ReadFile(path)
	if err != nil {
		return nil, err
	}
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, err
	}
	module := make([]byte, binary.LittleEndian.Uint32(packed[len(packed)-4:])) // gzip ends with the size
	_, err = io.ReadFull(reader, module)
	return module, err
}
