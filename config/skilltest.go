package config

import (
	"errors"
	"io/fs"
	"math"
	"path/filepath"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// SkillTest is a test block of a skill.hcl: one call, and what must come of it.
type SkillTest struct {
	Name, Origin string
	// Args are words, as a shell gives them to `cordon run`.
	Args  []string
	Stdin string
	// Files fill the workspace, and FilesAfter must be in it afterwards. Both map paths to texts.
	Files, FilesAfter map[string]string
	// Exit is that of `cordon run`.
	Exit int
	// Stdout is the whole output, or nil if any will do.
	Stdout                         *string
	StdoutContains, StderrContains string
}

func (b *block) skillTest() SkillTest {
	t := SkillTest{
		Name: b.label, Origin: b.origin(), Args: parsedList(b, "args", anyText), Stdin: parsed(b, "stdin", anyText),
		Files: b.testFiles("files"), FilesAfter: b.testFiles("files_after"),
		StdoutContains: parsed(b, "stdout_contains", someText), StderrContains: parsed(b, "stderr_contains", someText),
	}
	if exit := b.value("exit"); exit != nil {
		t.Exit = b.wholeNumber(exit, 0, math.MaxUint8)
	}
	if stdout := parsed(b, "stdout", anyText); b.has("stdout") {
		t.Stdout = &stdout
	}
	return t
}

func (b *block) testFiles(name string) map[string]string {
	files := map[string]string{}
	b.entries(b.value(name), parseTestPath, func(path string, _ hcl.Range, value hclsyntax.Expression) {
		files[path], _ = parsedText(b.loader, value, anyText)
	})
	return files
}

func parseTestPath(name string) (string, error) {
	if name == "." || !fs.ValidPath(name) || !filepath.IsLocal(name) || strings.ContainsAny(name, "\\\x00") {
		return "", errors.New(`name a file inside the workspace, such as "docs/a.txt"`)
	}
	return name, nil
}
