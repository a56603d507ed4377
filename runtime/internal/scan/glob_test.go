package scan

import (
	"path/filepath"
	"strings"
	"testing"

	. "cordon/runtime/internal/vfs/vfstest"
	"cordon/wasm-skills/sdk"
)

func TestGlobsAsPeopleWriteThem(t *testing.T) {
	dir := Tree{"app/[lang]/x/[id].tsx": "", "app/[[...all]]/p.jsx": "", "{{name}}/a.py": "", "top.go": "", "app/in.go": ""}.Make(t)
	walk := Walk(Start(t, dir, readAll).FS, Surroundings{Workspace: dir})
	for _, c := range []struct{ path, glob, want string }{
		{".", "app/[lang]/**/*.tsx", "app/[lang]/x/[id].tsx 0"},
		{"app", "[lang]/*/*.[jt]sx", "app/[lang]/x/[id].tsx 0"},
		{".", "[id].tsx", "app/[lang]/x/[id].tsx 0"},
		{".", "**/[[...all]]/*", "app/[[...all]]/p.jsx 0"},
		{".", "{{name}}/*.py", "{{name}}/a.py 0"},
		{"app", "app/*.go", "app/in.go 0"},
		{".", filepath.Join(dir, "*.go"), "top.go 0"},
		{"app", filepath.Join(dir, "**", "*.go"), "app/in.go 0"},
	} {
		if got, err := ask(walk, sdk.WalkRequest{Path: c.path, Globs: []string{c.glob}}); err != nil || strings.Join(got, ",") != c.want {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}
	if got, err := ask(walk, sdk.WalkRequest{Globs: []string{"/elsewhere/*"}}); err == nil || !strings.Contains(err.Error(), "outside the workspace") {
		t.Errorf("got %q, %v", got, err)
	}
}
