// Package javascript holds what a skill's script runs on: the engine, and the
// runtime that gives it Node's and the web's names. The files in built/ come
// from wasm-skills/typescript; `go generate ./wasm-skills/typescript` writes them.
package javascript

import (
	_ "embed"
	"path"
	"slices"
	"strings"
)

var (
	// Engine is QuickJS-NG, compiled to WebAssembly.
	//go:embed built/quickjs.wasm
	Engine string
	//go:embed built/quickjs.wasm.digest
	engineDigest string
	// Runtime runs in the engine before any script.
	//go:embed built/runtime.js
	Runtime string
	// Declarations describe Runtime to TypeScript.
	//go:embed built/cordon.d.ts
	Declarations string
	// modules has a line for each: its name, then the names that it exports.
	//go:embed built/modules.txt
	modules string
)

// EngineHash is the SHA-256 of Engine, in hexadecimal.
func EngineHash() string { return strings.TrimSpace(strings.TrimPrefix(engineDigest, "sha256:")) }

// IsScript says whether the module of a skill.hcl is JavaScript.
func IsScript(module string) bool {
	return slices.Contains([]string{".js", ".mjs"}, strings.ToLower(path.Ext(module)))
}

// PackagesFolder is where npm puts what a script is bundled from. Nothing in it runs as it is.
const PackagesFolder = "node_modules"

// A Module is one that Runtime provides. Each also has a default export.
type Module struct {
	Name    string
	Exports []string
}

// Modules lists all that a script can import.
func Modules() (all []Module) {
	for line := range strings.Lines(modules) {
		words := strings.Fields(line)
		all = append(all, Module{words[0], words[1:]})
	}
	return all
}

// Find returns the module that an import names, with or without "node:".
func Find(specifier string) (Module, bool) {
	for _, module := range Modules() {
		if module.Name == specifier || module.Name == "node:"+specifier {
			return module, true
		}
	}
	return Module{}, false
}
