package scaffold

import (
	"context"
	"fmt"
	"io"
	"slices"
	"strings"

	"cordon/config"
)

// language is how skills are started and built in one language. Its templates are in template/NAME.
type language struct {
	name    string
	aliases []string
	// entry is the line of skill.hcl that names the code. {{name}} stands for the skill's name.
	entry string
	// sdk is the folder of wasm-skills that a new skill gets a copy of, as ./sdk, or "".
	sdk string
	// files are further files of a new skill, by name.
	files map[string]string
	// wrote reports whether the skill in dir is written in this language.
	wrote func(dir string, manifest *config.Manifest) bool
	// build returns the path of what will run. A compiler's messages go to progress.
	build func(ctx context.Context, dir string, manifest *config.Manifest, progress io.Writer) (string, error)
}

func (l language) isCommand() bool { return strings.HasPrefix(l.entry, "command") }

// languages are asked in this order whether they wrote a skill.
var languages = []language{
	typescript,
	python,
	rust,
	golang,
}

// Languages returns the names that New takes.
func Languages() (names []string) {
	for _, l := range languages {
		names = append(names, l.name)
	}
	slices.Sort(names)
	return names
}

func languageNamed(name string) (language, error) {
	for _, l := range languages {
		if lower := strings.ToLower(name); lower == l.name || slices.Contains(l.aliases, lower) {
			return l, nil
		}
	}
	return language{}, fmt.Errorf("there is no kit for %q; choose one of %s", name, strings.Join(Languages(), ", "))
}
