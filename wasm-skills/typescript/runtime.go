//go:build !wasip1

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

const notice = "// Generated from wasm-skills/typescript/src. DO NOT EDIT."

func build(options api.BuildOptions) (api.BuildResult, error) {
	result := api.Build(options)
	if len(result.Errors) > 0 {
		return result, errors.New(strings.Join(api.FormatMessages(result.Errors, api.FormatMessagesOptions{}), ""))
	}
	return result, nil
}

// bundleRuntime keeps identifiers, as scripts see the names of classes.
func bundleRuntime() (string, error) {
	result, err := build(api.BuildOptions{
		EntryPoints: []string{"src/main.ts"}, Bundle: true, Format: api.FormatIIFE,
		MinifyWhitespace: true, MinifySyntax: true, LineLimit: 200, Banner: map[string]string{"js": notice},
	})
	if err != nil {
		return "", err
	}
	return string(result.OutputFiles[0].Contents), nil
}

// moduleFiles returns the sources of what a script can import, by the name that it uses.
func moduleFiles() map[string]string {
	files := map[string]string{"cordon": "src/cordon.ts"}
	top, _ := filepath.Glob("src/node/*.ts") // fails only for a bad pattern
	nested, _ := filepath.Glob("src/node/*/*.ts")
	for _, file := range append(top, nested...) {
		file = filepath.ToSlash(file)
		files["node:"+strings.TrimSuffix(strings.TrimPrefix(file, "src/node/"), ".ts")] = file
	}
	return files
}

func listModules() (string, error) {
	var lines []string
	for name, file := range moduleFiles() {
		result, err := build(api.BuildOptions{EntryPoints: []string{file}, Outfile: "out", Bundle: true, Format: api.FormatESModule, Metafile: true})
		if err != nil {
			return "", err
		}
		var meta struct {
			Outputs map[string]struct{ Exports []string }
		}
		if err := json.Unmarshal([]byte(result.Metafile), &meta); err != nil {
			return "", err
		}
		exports := slices.DeleteFunc(meta.Outputs["out"].Exports, func(name string) bool { return name == "default" })
		lines = append(lines, name+" "+strings.Join(exports, " ")+"\n")
	}
	slices.Sort(lines)
	return strings.Join(lines, ""), nil
}

// declare has tsc describe the sources, so that the declarations promise exactly what is there.
func declare() (string, error) {
	const emitted = "node_modules/.cache/all.d.ts"
	if err := npm("exec", "--no", "--", "tsc", "--declaration", "--emitDeclarationOnly", "--newLine", "lf", "--outFile", emitted); err != nil {
		return "", err
	}
	modules, modulesErr := os.ReadFile(emitted)
	globals, globalsErr := os.ReadFile("src/engine.d.ts")
	rename := strings.NewReplacer(`"src/cordon"`, `"cordon"`, `"src/node/`, `"node:`, `"src/`, `"cordon:internal/`)
	text := "// What Cordon gives a script. `cordon skill build` writes this file: do not edit it.\n" + string(globals) + rename.Replace(string(modules))
	var aliases []string
	for name := range moduleFiles() {
		if short, ok := strings.CutPrefix(name, "node:"); ok {
			aliases = append(aliases, fmt.Sprintf("declare module %q {\n    export * from %[2]q;\n    export { default } from %[2]q;\n}\n", short, name))
		}
	}
	slices.Sort(aliases)
	return text + strings.Join(aliases, ""), errors.Join(modulesErr, globalsErr)
}
