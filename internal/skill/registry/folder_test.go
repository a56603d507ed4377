package registry

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"cordon/config"
	"cordon/internal/base/dirs"
	"cordon/internal/base/fault"
)

func TestPinnedFilesAreCheckedAsTheyAreRead(t *testing.T) {
	path := filepath.Join(t.TempDir(), "m.wasm")
	if err := os.WriteFile(path, []byte("changed"), 0o600); err != nil {
		t.Fatal(err)
	}
	module, err := newBare(&config.Config{}, "b", path, map[string]string{"m.wasm": digest([]byte("pinned"))}).Module()
	if err != nil {
		t.Fatal(err)
	}
	if _, err := module.Load(); fault.Of(err) != fault.Denied {
		t.Errorf("got %v", err)
	}
}

// trustedProject loads a project whose skills have not been read yet.
func trustedProject(t *testing.T) (dir string, skills *Registry) {
	dir, home := t.TempDir(), t.TempDir()
	for name, text := range map[string]string{
		"agent.hcl": `skill_dirs = ["./found"]
			skill "named" { source = "./named" }
			skill "bare" { source = "./bare.wasm" }`,
		"bare.wasm": "trusted", "other.wasm": "other",
		"named/SKILL.md": "Named.", "named/skill.hcl": `module = "m.wasm"`, "named/real.wasm": "trusted",
		"found/found/SKILL.md": "Found.", "found/found/skill.hcl": `module = "m.wasm"`, "found/found/m.wasm": "trusted",
		"other/skill.hcl": `module = "m.wasm"`, "other/m.wasm": "other",
	} {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Symlink("real.wasm", filepath.Join(dir, "named", "m.wasm")); err != nil {
		t.Fatal(err)
	}
	options := config.Options{Dir: dir, StateDir: home, Home: home}
	cfg, err := config.Load(options)
	if err == nil {
		err = cfg.Untrusted.Trust()
	}
	if err == nil {
		cfg, err = config.Load(options)
	}
	if err == nil {
		skills, err = Load(cfg, dirs.Dirs{Home: home, Data: home, Cache: home})
	}
	if err != nil {
		t.Fatal(err)
	}
	return dir, skills
}

func TestASkillThatChangesAfterTrustWasCheckedIsRefused(t *testing.T) {
	for _, c := range []struct{ skill, path, link string }{
		{skill: "bare", path: "bare.wasm"},
		{skill: "bare", path: "bare.wasm", link: "other.wasm"},
		{skill: "named", path: "named/real.wasm"},
		{skill: "named", path: "named/skill.hcl"},
		{skill: "named", path: "named", link: "other"},
		{skill: "named", path: "named", link: "found/found"},
		{skill: "found", path: "found/found/m.wasm"},
	} {
		dir, skills := trustedProject(t)
		path := filepath.Join(dir, c.path)
		err := os.RemoveAll(path)
		if c.link != "" {
			err = errors.Join(err, os.Symlink(c.link, path))
		} else {
			err = errors.Join(err, os.WriteFile(path, []byte(`module = "m.wasm" # changed`), 0o600))
		}
		if err != nil {
			t.Fatal(err)
		}
		for _, name := range []string{"bare", "named", "found"} {
			_, err := skills.Get(name).Module()
			if name != c.skill && err != nil {
				t.Errorf("%+v: %s: %v", c, name, err)
			} else if name == c.skill && (fault.Of(err) != fault.Denied || !strings.Contains(err.Error(), "cordon trust")) {
				t.Errorf("%+v: got %v", c, err)
			}
		}
	}
}
