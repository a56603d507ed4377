package builtin

import (
	"crypto/sha256"
	"fmt"
	"testing"

	"cordon/config"
	"cordon/internal/skill/skilldoc"
)

func TestEverySkillIsComplete(t *testing.T) {
	modules := map[string]bool{}
	for _, skill := range Skills() {
		if doc, err := skilldoc.Parse(skill.Name, skill.Doc); err != nil || doc.Name != skill.Name || doc.Description == "" {
			t.Errorf("%s: SKILL.md gives %+v, %v", skill.Name, doc, err)
		}
		manifest, err := config.ParseManifest(skill.Name, []byte(skill.Manifest))
		if err != nil {
			t.Fatal(err)
		}
		for _, param := range manifest.Params {
			if param.Description == "" {
				t.Errorf("%s: param %s has no description", skill.Name, param.Name)
			}
		}
		modules[manifest.Module] = true
	}
	if len(Skills()) != 16 {
		t.Errorf("got %d skills", len(Skills()))
	}
	for file := range modules {
		digest, load := Module(file)
		module, err := load()
		if got := fmt.Sprintf("sha256:%x", sha256.Sum256(module)); err != nil || got != digest {
			t.Errorf("%s has digest %s (%v), not %s", file, got, err, digest)
		}
	}
}

func TestUnknownModule(t *testing.T) {
	_, load := Module("other.wasm")
	if _, err := load(); err == nil {
		t.Error("it loaded")
	}
}
