package packages

import (
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"cordon/internal/base/pkgname"
	"cordon/internal/base/textfile"
	"cordon/internal/skill/bundle"
)

const maxDeclared = 500

// What these folders hold is for reading or copying, not for running where it is.
var notRun = []string{"templates", "examples", "assets", "references", "tests", "node_modules", "venv", ".venv"}

// Irrelevant reports whether a slash-separated path lies where nothing is declared.
func Irrelevant(name string) bool {
	return slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool { return slices.Contains(notRun, part) })
}

// Declared lists the packages that a skill's files name, in requirements.txt,
// package.json and the inline metadata of Python scripts. The notes tell of
// what is left out, such as a URL or another index.
func Declared(files bundle.Files) (list, notes []string) {
	d := declarations{files: files, read: map[string]bool{}}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if Irrelevant(name) {
			continue
		}
		switch base := strings.ToLower(path.Base(name)); {
		case base == "requirements.txt":
			d.requirements(name)
		case base == "package.json":
			d.packageJSON(name)
		case path.Ext(base) == ".py" || path.Ext(base) == "":
			d.inlineMetadata(name)
		}
	}
	return d.list, d.notes
}

// Overridden returns declared with named in place of the entries for the same packages,
// so that a person can correct a version that a skill's files get wrong.
func Overridden(declared, named []string) []string {
	key := func(text string) string {
		p, _ := pkgname.Parse(text) // both lists have been checked
		if p.Index == pkgname.PyPI {
			return p.Index + ":" + normalName(p.Name)
		}
		return p.Index + ":" + p.Name
	}
	kept := slices.DeleteFunc(slices.Clone(declared), func(text string) bool {
		return slices.ContainsFunc(named, func(other string) bool { return key(other) == key(text) })
	})
	return append(kept, named...)
}

type declarations struct {
	files       bundle.Files
	read        map[string]bool
	list, notes []string
}

func (d *declarations) note(file, format string, args ...any) {
	const most = 10
	if len(d.notes) < most {
		d.notes = append(d.notes, fmt.Sprintf("In %s, %s.", file, fmt.Sprintf(format, args...)))
	}
}

func (d *declarations) add(file, index, text string) {
	name := index + ":" + strings.TrimSpace(text)
	_, err := pkgname.Parse(name)
	switch {
	case err != nil:
		d.note(file, "%.100q is left out: only packages of the index are installed", text)
	case len(d.list) == maxDeclared:
		d.note(file, "%.100q is left out: a skill may name %d packages", text, maxDeclared)
	case !slices.Contains(d.list, name):
		d.list = append(d.list, name)
	}
}

// text has no blanks at the ends of its lines.
func (d *declarations) text(file string) string {
	var text strings.Builder
	for line := range strings.Lines(strings.ReplaceAll(textfile.Decode(d.files[file]), "\r", "\n")) {
		text.WriteString(strings.TrimRight(line, " \t\n") + "\n")
	}
	return text.String()
}

func (d *declarations) requirements(file string) {
	if d.read[file] {
		return
	}
	d.read[file] = true
	for line := range strings.Lines(strings.ReplaceAll(d.text(file), "\\\n", " ")) {
		line, _, _ = strings.Cut(" "+strings.ReplaceAll(line, "\t", " "), " #")
		line, _, _ = strings.Cut(line, " --hash") // the lock holds those
		words := strings.Fields(line)
		if len(words) == 2 && (words[0] == "-r" || words[0] == "--requirement") && d.files[path.Join(path.Dir(file), words[1])] != nil {
			d.requirements(path.Join(path.Dir(file), words[1]))
		} else if len(words) > 0 {
			d.add(file, pkgname.PyPI, strings.Join(words, " "))
		}
	}
}

func (d *declarations) packageJSON(file string) {
	var project struct{ Dependencies map[string]string }
	if err := json.Unmarshal([]byte(textfile.Decode(d.files[file])), &project); err != nil {
		d.note(file, "the dependencies cannot be read: %v", err)
	}
	for _, name := range slices.Sorted(maps.Keys(project.Dependencies)) {
		d.add(file, pkgname.NPM, strings.TrimSuffix(name+"@"+project.Dependencies[name], "@"))
	}
}

// inlineMetadata reads the comment that PEP 723 defines.
func (d *declarations) inlineMetadata(file string) {
	_, rest, found := strings.Cut("\n"+d.text(file), "\n# /// script\n")
	block, _, closed := strings.Cut("\n"+rest, "\n# ///")
	if !found {
		return
	}
	var script struct{ Dependencies []string }
	err := toml.Unmarshal([]byte(strings.ReplaceAll(fmt.Sprintf("%.*s", 64<<10, block), "\n#", "\n")), &script)
	if !closed || err != nil {
		d.note(file, "the script's metadata is not TOML closed by # ///")
		return
	}
	for _, requirement := range script.Dependencies {
		d.add(file, pkgname.PyPI, requirement)
	}
}
