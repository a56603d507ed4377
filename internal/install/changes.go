package install

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"cordon/internal/base/textdiff"
	"cordon/internal/base/textfile"
	"cordon/internal/skill/bundle"
	"cordon/internal/skill/skilldoc"
)

// A Change is the difference in one part of a skill, other than its rights.
type Change struct {
	// Part is "files", "description", "domain", "keywords", "examples", "params",
	// "invocation", "instructions", or the path of a text that the model may read.
	Part string `json:"part"`
	// Lines begin with "+" or "-", with "~" for a changed file, or as in a unified diff.
	Lines []string `json:"lines"`
}

// changes lists what differs in all that the model or the router sees.
func changes(old, next version) []Change {
	list := []Change{}
	add := func(part string, lines []string) {
		if len(lines) > 0 {
			list = append(list, Change{part, lines})
		}
	}
	add("files", fileChanges(old.files, next.files))
	for _, name := range slices.Sorted(maps.Keys(next.files)) {
		if old.files != nil && !strings.EqualFold(name, bundle.DocFile) && isProse(name, next.files[name]) && len(old.files[name]) <= skilldoc.MaxFileBytes {
			add(name, textChanges(textfile.Decode(old.files[name]), textfile.Decode(next.files[name])))
		}
	}
	add("instructions", textChanges(old.doc.Body, next.doc.Body))
	add("description", textChanges(old.doc.Description, next.doc.Description))
	add("invocation", textChanges(invocation(old), invocation(next)))
	add("params", setChanges(params(old), params(next)))
	add("domain", textChanges(old.manifest.Domain, next.manifest.Domain))
	add("keywords", setChanges(old.manifest.Keywords, next.manifest.Keywords))
	add("examples", setChanges(old.manifest.Examples, next.manifest.Examples))
	return list
}

func invocation(v version) string {
	if v.files != nil && !v.doc.ModelInvocable {
		return "only a person may call it"
	}
	return ""
}

func isProse(name string, data []byte) bool {
	return slices.Contains([]string{".md", ".txt", ".yaml"}, strings.ToLower(path.Ext(name))) && len(data) <= skilldoc.MaxFileBytes && utf8.Valid(data)
}

func fileChanges(old, next bundle.Files) []string {
	lines := setChanges(slices.Sorted(maps.Keys(old)), slices.Sorted(maps.Keys(next)))
	for _, name := range slices.Sorted(maps.Keys(next)) {
		if data, both := old[name]; both && string(data) != string(next[name]) {
			lines = append(lines, "~"+name)
		}
	}
	return lines
}

func setChanges(old, next []string) []string {
	var lines []string
	missing := func(sign string, items, from []string) {
		present := make(map[string]bool, len(from))
		for _, item := range from {
			present[item] = true
		}
		for _, item := range items {
			if !present[item] {
				lines = append(lines, sign+item)
			}
		}
	}
	missing("-", old, next)
	missing("+", next, old)
	return lines
}

// textChanges returns a unified diff without its file names and first hunk header.
func textChanges(old, next string) []string {
	ended := func(text string) string {
		text = strings.TrimRight(text, "\n")
		if text == "" {
			return ""
		}
		return text + "\n"
	}
	const headerLines = 3
	lines := strings.Split(strings.TrimSuffix(textdiff.Unified("old", "new", ended(old), ended(next)), "\n"), "\n")
	return lines[min(headerLines, len(lines)):]
}

func params(v version) []string {
	var lines []string
	for _, p := range v.manifest.Params {
		line := p.Name + " (" + p.Type
		if p.Required {
			line += ", required"
		}
		if p.Default != nil {
			line += ", default " + string(p.Default)
		}
		if p.Choices != nil {
			line += fmt.Sprintf(", one of %q", p.Choices)
		}
		lines = append(lines, strings.TrimSpace(line+") "+p.Description))
	}
	return lines
}
