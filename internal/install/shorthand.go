package install

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"cordon/internal/lockfile"
)

// source reads what was typed. OWNER/REPO is on GitHub, unless OWNER is a folder
// here; so is the address of a repository's page, or of a folder's.
func (a Addition) source() (lockfile.Source, error) {
	const repository = `([A-Za-z0-9][A-Za-z0-9-]*)/([\w][\w.-]*?)(?:\.git)?`
	text := a.Source
	if parts := regexp.MustCompile(`^` + repository + `(//[^?]+)?(\?ref=.+)?$`).FindStringSubmatch(text); parts != nil {
		if _, err := os.Lstat(filepath.Join(a.Dir, parts[1])); err != nil {
			text = onGitHub(parts[1], parts[2]) + parts[3] + parts[4]
		}
	}
	if parts := regexp.MustCompile(`^https://github\.com/` + repository + `(?:/tree/([^/]+)(/.+)?)?/?$`).FindStringSubmatch(text); parts != nil {
		text = onGitHub(parts[1], parts[2]) + strings.Replace(parts[4], "/", "//", 1) + "?ref=" + parts[3]
	}
	return lockfile.ParseSource(text)
}

func onGitHub(owner, name string) string {
	return "git+https://github.com/" + owner + "/" + name + ".git"
}
