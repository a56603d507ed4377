// Package pkgname reads "pypi:openpyxl>=3" and "npm:@scope/name@1.2.3". It
// takes only what a package index can serve: no URL, path or option.
package pkgname

import (
	"errors"
	"regexp"
	"strings"
	"sync"
)

// The indexes.
const (
	PyPI = "pypi"
	NPM  = "npm"
)

// Package is a name in an index, and the versions that will do.
type Package struct {
	Index, Name string
	// Versions is all that follows a Python package's name, or an npm package's @.
	Versions string
}

var forms = sync.OnceValue(func() map[string]*regexp.Regexp {
	return map[string]*regexp.Regexp{
		PyPI: regexp.MustCompile(`^([A-Za-z0-9][\w.-]*) *((?:\[[\w, .-]*\])? *(?:[(<>=!~][\w ()<>=!~,.*+]*)?(?:;[\w ()<>=!~.'"]+)?)$`),
		NPM:  regexp.MustCompile(`^((?:@[a-z0-9][\w.-]*/)?[A-Za-z0-9][\w.-]*)(?:@([\w<>=^~*][\w <>=^~*|.+-]*))?$`),
	}
})

// Installers take a name or version that ends so for a file.
var archives = []string{".whl", ".zip", ".tar", ".gz", ".tgz", ".bz2", ".xz"}

// Parse reads one package.
func Parse(text string) (Package, error) {
	index, rest, _ := strings.Cut(text, ":")
	form := forms()[index]
	if form == nil {
		return Package{}, errors.New(`write "pypi:NAME" or "npm:NAME"`)
	}
	parts := form.FindStringSubmatch(strings.TrimSpace(rest))
	if parts == nil || namesFile(parts[1]) || namesFile(parts[2]) {
		return Package{}, errors.New(`write a name and perhaps versions, as in "pypi:openpyxl>=3" or "npm:docx@9"; a URL or a path cannot be installed`)
	}
	return Package{Index: index, Name: parts[1], Versions: parts[2]}, nil
}

func namesFile(text string) bool {
	for _, suffix := range archives {
		if strings.HasSuffix(strings.ToLower(text), suffix) {
			return true
		}
	}
	return false
}
