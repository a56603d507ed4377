// Package skilldoc finds and reads SKILL.md folders. What it returns is a
// stranger's text: it grants nothing and selects no model or agent.
package skilldoc

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"cordon/internal/base/frontmatter"
)

// MaxFileBytes limits SKILL.md and each bundled file.
const MaxFileBytes = 1 << 20

// MaxDescriptionRunes is as much of a description as the format allows, and a model is shown.
const MaxDescriptionRunes = 1024

// PluginRoot is how a text in a Claude Code plugin names the plugin's folder.
const PluginRoot = "${CLAUDE_PLUGIN_ROOT}"

const maxNameRunes = 64

// Doc is a skill's SKILL.md, and what its folder says about it.
type Doc struct {
	Name, Description, Body string
	ArgumentHint            string
	// Arguments names the words of a request, for placeholders such as $file.
	Arguments []string
	// Dir is the folder, as it was reached, and Path the SKILL.md in it.
	Dir, Path string
	// ModelInvocable is false when only a person may invoke the skill.
	ModelInvocable bool
	// HasManifest is true when the folder holds a skill.hcl.
	HasManifest bool
	// Hides lists the folders of the skills with this name that lost.
	Hides []string
	// Verifier, if set, must pass before the instructions or a file are used.
	Verifier func() error

	bodyUnread bool
}

// Verify says why the folder's files are not to be used, if they are not.
func (d Doc) Verify() error {
	if d.Verifier == nil {
		return nil
	}
	return d.Verifier()
}

// Instructions returns the body, which it reads now if the Doc came from List.
func (d Doc) Instructions() (string, error) {
	if err := d.Verify(); err != nil {
		return "", err
	}
	if !d.bodyUnread {
		return d.Body, nil
	}
	whole, err := loadFile(d.Dir, filepath.Base(d.Path))
	return whole.Body, err
}

// Parse reads the text of the SKILL.md in dir, without touching the disk. A
// skill that states no name takes its folder's. An error is a frontmatter.FileError.
func Parse(dir, text string) (Doc, error) {
	path := filepath.Join(dir, docFile)
	header, err := frontmatter.Parse(text)
	if err != nil {
		return Doc{}, frontmatter.InFile(path, err)
	}
	return newDoc(dir, path, header)
}

func newDoc(dir, path string, header frontmatter.Document) (Doc, error) {
	doc := Doc{
		Name:         NormalName(header.Text("name")),
		Description:  header.Description(),
		Body:         header.Body,
		ArgumentHint: header.Text("argument-hint"),
		Arguments:    argumentNames(header.Text("arguments")),
		Dir:          dir,
		Path:         path,
	}
	if doc.Name == "" {
		doc.Name = NormalName(filepath.Base(dir))
	}
	if doc.Name == "" || len([]rune(doc.Name)) > maxNameRunes {
		return Doc{}, frontmatter.FileError{Path: path, Line: max(header.Line("name"), 1), Message: fmt.Sprintf("the skill needs a name of 1 to %d letters, digits and hyphens; set name in the frontmatter", maxNameRunes)}
	}
	if doc.Description == "" && doc.Body == "" {
		return Doc{}, frontmatter.FileError{Path: path, Line: 1, Message: "the skill is empty; give it a description and instructions"}
	}
	disabled, disabledErr := header.Bool("disable-model-invocation", false)
	implicit, implicitErr := header.Bool(implicitKey, true)
	if err := cmp.Or(disabledErr, implicitErr); err != nil {
		return Doc{}, frontmatter.InFile(path, err)
	}
	doc.ModelInvocable = implicit && !disabled
	return doc, nil
}

// argumentNames reads a list in any of YAML's forms, or names with spaces between.
func argumentNames(list string) []string {
	if list == "" {
		return nil
	}
	return strings.FieldsFunc(list, func(c rune) bool { return unicode.IsSpace(c) || strings.ContainsRune(`[],"'`, c) })
}

// NormalName makes a name that can be typed as one word: "~plan" becomes "plan"
// and "PDF Tools" becomes "pdf-tools". Dots and underscores inside it stay.
func NormalName(name string) string {
	parts := strings.FieldsFunc(strings.ToLower(norm.NFKC.String(name)), func(c rune) bool {
		return !unicode.IsLetter(c) && !unicode.IsDigit(c) && c != '.' && c != '_' && !unicode.IsMark(c)
	})
	return strings.Trim(strings.Join(parts, "-"), "._-")
}
