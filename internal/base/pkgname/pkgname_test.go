package pkgname

import (
	"strings"
	"testing"
)

var good = map[string]Package{
	"pypi:openpyxl":                          {PyPI, "openpyxl", ""},
	"pypi:markitdown[pptx] >= 0.1, <2":       {PyPI, "markitdown", "[pptx] >= 0.1, <2"},
	"pypi:tomli==2.*; python_version<'3.11'": {PyPI, "tomli", "==2.*; python_version<'3.11'"},
	"npm:docx":                               {NPM, "docx", ""},
	"npm:@scope/name@^1.2.3 || 2":            {NPM, "@scope/name", "^1.2.3 || 2"},
}

func TestParse(t *testing.T) {
	for text, want := range good {
		if got, err := Parse(text); got != want {
			t.Errorf("%s: got %+v, %v", text, got, err)
		}
	}
	for _, text := range []string{
		"openpyxl", "gem:rails", "pypi:", "pypi:-e .", "pypi:a @ https://example.com/a.whl", "pypi:a\n--index-url=x", "pypi:a==1 --pre",
		"pypi:a-1-py3-none-any.whl", "npm:user/repo", "npm:a@file:../a", "npm:a@user/repo", "npm:a@..", "npm:a@a.tgz",
	} {
		if got, err := Parse(text); err == nil {
			t.Errorf("%q is taken as %+v", text, got)
		}
	}
}

func FuzzParse(f *testing.F) {
	for text := range good {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		p, _ := Parse(text)
		if strings.HasPrefix(p.Name, "-") || strings.ContainsAny(p.Versions, "/:@\\\r\n#$") {
			t.Fatalf("%+v is more than a name", p)
		}
	})
}
