package cordon_test

import (
	"go/build"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// reached adds to seen all that a package of this module imports through others of it.
func reached(t *testing.T, path string, seen map[string]bool) map[string]bool {
	t.Helper()
	if seen[path] {
		return seen
	}
	seen[path] = true
	if dir, ours := strings.CutPrefix(path+"/", "cordon/"); ours {
		found, err := build.ImportDir(filepath.Clean(dir), 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, next := range found.Imports {
			reached(t, next, seen)
		}
	}
	return seen
}

// docs/architecture.md says the same in words.
func TestImportsPointOneWay(t *testing.T) {
	for library, want := range map[string][]string{
		"config":         {"internal/base/hclfile", "internal/base/hostpath", "internal/base/javascript", "internal/base/limits", "internal/base/pkgname", "internal/base/printable", "internal/base/textfile", "internal/base/trust", "runtime/rights"},
		"router":         {"internal/base/words"},
		"usercmd":        {"internal/base/frontmatter", "internal/base/hostpath", "internal/base/placeholder", "internal/base/textfile", "internal/base/words"},
		"runtime":        {"internal/base/hostpath", "internal/base/javascript", "internal/base/limits", "internal/base/textdiff", "internal/base/textfile", "runtime/rights"},
		"runtime/rights": nil,
	} {
		var got []string
		for path := range reached(t, "cordon/"+library, map[string]bool{}) {
			if name, ours := strings.CutPrefix(path, "cordon/"); ours && name != library && !strings.HasPrefix(name, library+"/internal/") {
				got = append(got, name)
			}
		}
		slices.Sort(got)
		if !slices.Equal(got, want) {
			t.Errorf("%s imports %q, want %q", library, got, want)
		}
	}
}

// layers lists the folders of internal/ from the edges inward. A package imports only
// from later layers and from its own entry. A longer entry wins over a shorter one.
var layers = [][]string{
	{"dev/release"},
	{"cli"},
	{"session", "mcp/server"},
	{"terminal", "install", "agent/tools", "skill/scaffold", "model/anthropic", "model/openai", "model/embedding", "dev"},
	{"gate", "agent", "dev/wasmbuild", "terminal/style", "model/internal"},
	{"inspect", "audit", "agent/conversation", "mcp/client"},
	{"approval", "cli/exit", "model"},
	{"catalog"},
	{"skill/registry"},
	{"lockfile", "skill/signature"},
	{"skill"},
	{"base"},
}

func within(name, folder string) bool { return strings.HasPrefix(name+"/", folder+"/") }

func layerOf(name string) (layer int, entry string) {
	for i, folders := range layers {
		for _, folder := range folders {
			if within(name, folder) && len(folder) > len(entry) {
				layer, entry = i, folder
			}
		}
	}
	return layer, entry
}

// programImports gives the direct imports of each package below internal/, by its name there.
func programImports(t *testing.T) map[string][]string {
	all := map[string][]string{}
	for line := range strings.Lines(goList(t, "-f", "{{.ImportPath}} {{join .Imports \" \"}}", "./internal/...")) {
		paths := strings.Fields(line)
		all[strings.TrimPrefix(paths[0], "cordon/internal/")] = paths[1:]
	}
	return all
}

func goList(t *testing.T, args ...string) string {
	out, err := exec.Command("go", append([]string{"list"}, args...)...).Output()
	if err != nil || len(out) == 0 {
		t.Fatalf("go list %q: %v", args, err)
	}
	return string(out)
}

func TestTheProgramKeepsToItsLayers(t *testing.T) {
	for name, imports := range programImports(t) {
		layer, entry := layerOf(name)
		if entry == "" {
			t.Errorf("%s is in no layer: add it here and to docs/architecture.md", name)
			continue
		}
		for _, path := range imports {
			other, inProgram := strings.CutPrefix(path, "cordon/internal/")
			otherLayer, otherEntry := layerOf(other)
			switch {
			case !inProgram && entry == "base" && within(path, "cordon"):
				t.Errorf("the leaf %s imports the library %s", name, path)
			case !inProgram:
			case otherLayer <= layer && otherEntry != entry:
				t.Errorf("%s imports %s, which is not further in", name, other)
			case other == "cli/exit" && !slices.Contains([]string{"cli", "session", "audit"}, entry):
				t.Errorf("%s chooses exit codes: return a kind of package fault", name)
			}
		}
	}
}

func TestWhatIsNeverReached(t *testing.T) {
	for name, banned := range map[string][]string{
		"internal/gate": {
			"cordon/internal/terminal", "cordon/internal/install", "cordon/internal/model/", "github.com/charmbracelet", "charm.land",
			"oras.land", "github.com/anthropics", "github.com/openai",
		},
		// A worker takes over before these initialise, and has no use for them.
		"runtime/internal/worker": {"net/http", "crypto/tls"},
	} {
		for path := range strings.Lines(goList(t, "-deps", "./"+name)) {
			if slices.ContainsFunc(banned, func(start string) bool { return strings.HasPrefix(path, start) }) {
				t.Errorf("%s reaches %s", name, path)
			}
		}
	}
}
