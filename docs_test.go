package cordon_test

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	code    = regexp.MustCompile("(?ms)^```.*?^```$")
	link    = regexp.MustCompile(`\]\(([^):]*?)(?:#([^)]*))?\)`)
	heading = regexp.MustCompile(`(?m)^#+ (.*)$`)
	mention = regexp.MustCompile(`(?m)(?://|#|Note\().* (docs/[a-z-]+\.md)(?:#([a-z-]+))?`)
)

func prose(t *testing.T, page string) string {
	text, err := os.ReadFile(page)
	if err != nil {
		t.Error(err)
	}
	return code.ReplaceAllString(string(text), "")
}

// anchors are those that GitHub gives to a page's headings.
func anchors(text string) (names []string) {
	dropped := regexp.MustCompile(`[^\pL\pN _-]`)
	for _, match := range heading.FindAllStringSubmatch(text, -1) {
		names = append(names, strings.ReplaceAll(dropped.ReplaceAllString(strings.ToLower(match[1]), ""), " ", "-"))
	}
	return names
}

func checkTarget(t *testing.T, from, target, anchor string) {
	if _, err := os.Stat(target); err != nil {
		t.Errorf("%s points to %s, which does not exist", from, target)
	} else if anchor != "" && !slices.Contains(anchors(prose(t, target)), anchor) {
		t.Errorf("%s points to #%s, which is no heading of %s", from, anchor, target)
	}
}

func glob(patterns ...string) (names []string) {
	for _, pattern := range patterns {
		matches, _ := fs.Glob(os.DirFS("."), pattern) // the patterns are valid
		names = append(names, matches...)
	}
	return names
}

func TestLinksInTheManualResolve(t *testing.T) {
	for _, page := range glob("README.md", "docs/*.md", "examples/*/README.md") {
		for _, match := range link.FindAllStringSubmatch(prose(t, page), -1) {
			target := page
			if match[1] != "" {
				target = path.Join(path.Dir(page), match[1])
			}
			checkTarget(t, page, target, match[2])
		}
	}
}

func TestTheReadmeListsEveryPage(t *testing.T) {
	for _, page := range glob("docs/*.md") {
		if !strings.Contains(prose(t, "README.md"), "("+page+")") {
			t.Errorf("README.md does not link to %s", page)
		}
	}
}

func TestPagesThatTheCodeNamesExist(t *testing.T) {
	for _, file := range glob("agent.hcl", "*/*.go", "*/*/*.go", "*/*/*/*.go", "*/*/*/*/*.go") {
		if strings.HasSuffix(file, "_test.go") {
			continue
		}
		for _, match := range mention.FindAllStringSubmatch(prose(t, file), -1) {
			checkTarget(t, file, match[1], match[2])
		}
	}
}
