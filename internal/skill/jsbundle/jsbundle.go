// Package jsbundle joins a skill's TypeScript, JavaScript and npm packages into one script.
// It runs none of them, and needs neither Node nor the network.
package jsbundle

import (
	"bytes"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	"cordon/internal/base/printable"
)

const (
	banner = "// Written by `cordon skill build`. Edit the sources, not this file."
	// skillFolder is where a script finds its skill's files.
	skillFolder = "/.cordon/skill"
)

// IsBundle says whether Build wrote script.
func IsBundle(script []byte) bool { return bytes.HasPrefix(script, []byte(banner)) }

// Build returns the script that begins at entry, a slash-separated path in dir.
// Warnings and errors go to messages, with their places in the source.
func Build(dir, entry string, messages io.Writer) ([]byte, error) {
	root, err := filepath.Abs(dir)
	if err == nil {
		root, err = filepath.EvalSymlinks(root) // or the source map would name files by way of the link
	}
	if err != nil {
		return nil, err
	}
	file := path.Join(skillFolder, entry)
	result := api.Build(api.BuildOptions{
		AbsWorkingDir: root, EntryPoints: []string{"./" + entry}, Outfile: "bundle.js",
		Bundle: true, Format: api.FormatESModule, Target: api.ES2024,
		KeepNames: true, // or a stack, and a class that reads its own name, would show the bundler's renamings
		// Of a package's variants, take the one that expects fetch, and neither Node nor a page.
		Platform: api.PlatformBrowser, Conditions: []string{"worker", "module"},
		Sourcemap: api.SourceMapInline, SourcesContent: api.SourcesContentExclude,
		Banner: map[string]string{"js": banner}, Plugins: []api.Plugin{providedModules()},
		Define: map[string]string{
			"process.env.NODE_ENV": `"production"`,
			"import.meta.url":      strconv.Quote("file://" + file),
			"import.meta.dirname":  strconv.Quote(path.Dir(file)),
			"__dirname":            strconv.Quote(path.Dir(file)),
		},
	})
	for i := range result.Errors {
		explain(&result.Errors[i])
	}
	report := api.FormatMessages(result.Warnings, api.FormatMessagesOptions{Kind: api.WarningMessage})
	report = append(report, api.FormatMessages(result.Errors, api.FormatMessagesOptions{Kind: api.ErrorMessage})...)
	if _, err := io.WriteString(messages, printable.Text(strings.Join(report, ""))); err != nil {
		return nil, err
	}
	if len(result.Errors) > 0 {
		return nil, fmt.Errorf("%s cannot be bundled: %s", filepath.Join(dir, entry), result.Errors[0].Text)
	}
	if len(result.OutputFiles) > 1 {
		return nil, fmt.Errorf("%s imports a style sheet, which a skill has no use for", filepath.Join(dir, entry))
	}
	return result.OutputFiles[0].Contents, nil
}
