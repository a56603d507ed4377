package gate

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"cordon/config"
	"cordon/internal/base/pkgname"
	"cordon/internal/catalog/hcledit"
	"cordon/internal/lockfile"
	"cordon/runtime"
)

// lendPackages gives a bounded skill's commands, or a skill's own program, the packages
// that were installed for it. A call never installs one: missing tells afterwards which to add.
func (g *Gate) lendPackages(call *runtime.Call, request Request) (missing func() string, err error) {
	owner := cmp.Or(request.Bounded, request.Skill)
	if owner.Command() == nil && (request.Bounded == nil || len(call.Rights.Grant.Exec) == 0 || !runsCommands(request)) {
		return func() string { return "" }, nil
	}
	if err := owner.Verify(); err != nil {
		return nil, err
	}
	settings := g.catalog.Config.Skill(owner.Name)
	environment, err := g.catalog.Skills.Environment(settings)
	if err != nil {
		return nil, err
	}
	if environment.Dir != "" {
		call.CommandTools = append(call.CommandTools, environment.Dir)
	}
	// Python runs a sitecustomize.py that it finds on its path, so only a command that
	// plainly uses the skill's folder gets that.
	namesFolder := func(word string) bool { return strings.Contains(filepath.ToSlash(word), filepath.ToSlash(owner.Dir)) }
	if owner.Command() != nil || slices.ContainsFunc(request.Arguments.Words, namesFolder) {
		environment.Variables = environment.With(owner.Dir)
	}
	call.CommandEnv = append(call.CommandEnv, environment.Variables...)
	var printed tail
	call.Stdout, call.Stderr = printed.copyOf(call.Stdout), printed.copyOf(call.Stderr)
	return func() string {
		name := missingPackage(string(printed.text))
		return cmp.Or(ownModule(owner.Dir, name), lineToAdd(settings, name))
	}, nil
}

// ownModule keeps a person from installing a stranger's package that has the name of the skill's own code.
func ownModule(dir, missing string) string {
	module, isPython := strings.CutPrefix(missing, pkgname.PyPI+":")
	if !isPython {
		return ""
	}
	for _, folder := range []string{dir, filepath.Join(dir, "scripts")} {
		for _, name := range []string{module, module + ".py"} {
			if _, err := os.Lstat(filepath.Join(folder, name)); err == nil {
				return fmt.Sprintf("%s is the skill's own code, not a package to install. Before the import, put: import sys; sys.path.append(%q)", module, folder)
			}
		}
	}
	return ""
}

func runsCommands(request Request) bool {
	manifest, _ := request.Skill.Manifest()
	return manifest != nil && len(manifest.Request.Exec) > 0
}

// tail keeps the end of what a call prints.
type tail struct {
	mu   sync.Mutex
	text []byte
}

func (t *tail) copyOf(w io.Writer) io.Writer { return io.MultiWriter(cmp.Or(w, io.Discard), t) }

func (t *tail) Write(p []byte) (int, error) {
	const size = 8 << 10
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text = append(t.text, p[max(0, len(p)-size):]...)
	t.text = t.text[max(0, len(t.text)-size):]
	return len(p), nil
}

// pythonPackages holds the well-known modules whose package has another name.
var pythonPackages = map[string]string{
	"PIL": "pillow", "yaml": "pyyaml", "docx": "python-docx", "pptx": "python-pptx", "cv2": "opencv-python-headless", "bs4": "beautifulsoup4",
	"fitz": "pymupdf", "sklearn": "scikit-learn", "skimage": "scikit-image", "dateutil": "python-dateutil", "dotenv": "python-dotenv",
}

var missingModule = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`No module named '?(\w+)|Cannot find (?:module|package) '((?:@[\w.-]+/)?\w[\w.-]*)`)
})

// missingPackage reads Python's and Node's complaints. It returns "" if there is none.
func missingPackage(output string) string {
	switch found := missingModule().FindStringSubmatch(output); {
	case found == nil:
		return ""
	case found[1] != "":
		return pkgname.PyPI + ":" + cmp.Or(pythonPackages[found[1]], found[1])
	default:
		return pkgname.NPM + ":" + found[2]
	}
}

func lineToAdd(settings config.Skill, missing string) string {
	if _, err := pkgname.Parse(missing); err != nil || slices.Contains(settings.Packages, missing) {
		return ""
	}
	if !lockfile.HasEnvironments {
		return "A package seems to be missing, and on this system Cordon installs none. Check its name, and install it yourself: " + missing
	}
	if settings.Editing && settings.SourceFile == "" { // it has no block to put a line in
		return "A package seems to be missing, and no agent.hcl names this folder, so it has none. Check that requirements.txt or package.json names it, " +
			"and run `cordon skill add --project` on the folder: " + missing
	}
	var quoted []string
	for _, name := range append(slices.Clip(settings.Packages), missing) {
		quoted = append(quoted, hcledit.Quote(name))
	}
	return fmt.Sprintf("A package seems to be missing, and a call installs nothing. Check that this is its name, put the line in skill %q at %s, and run `cordon skill sync`:\n  packages = [%s]",
		settings.Name, settings.Origin, strings.Join(quoted, ", "))
}
