package config_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"cordon/config"
)

func TestEveryExampleInTheDocsLoads(t *testing.T) {
	pages, _ := filepath.Glob("../docs/*.md")
	readme, _ := filepath.Glob("../README.md")
	fence := regexp.MustCompile("(?ms)^[ \t]*```hcl([^\n]*)\n(.*?)^[ \t]*```")
	examples := 0
	for _, page := range append(pages, readme...) {
		text := readFile(t, page)
		for _, at := range fence.FindAllStringSubmatchIndex(text, -1) {
			examples++
			kind, example := strings.TrimSpace(text[at[2]:at[3]]), text[at[4]:at[5]]
			t.Run(fmt.Sprintf("%s:%d", filepath.Base(page), strings.Count(text[:at[0]], "\n")+1), func(t *testing.T) {
				switch m := newMachine(t); kind {
				case "":
					m.named(example).load()
				case "user":
					m.write(userFile, example).load()
				case "policy":
					m.policies(example).load()
				case "skill":
					_, err := config.ParseManifest("skill.hcl", []byte(example))
					m.must(err)
				default:
					t.Errorf("%q is no kind of example: write hcl, hcl user, hcl policy or hcl skill", kind)
				}
			})
		}
	}
	if examples == 0 {
		t.Error("no example was found")
	}
}
