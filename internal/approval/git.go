package approval

import (
	"slices"
	"strings"
)

// FoldGit lets a git folder stand for all the paths in it.
func FoldGit(paths []string) (folded []string) {
	for _, path := range paths {
		folded = append(folded, gitFolderOr(path))
	}
	return slices.Compact(folded)
}

// gitFolderOr returns the git folder that holds path, or else path.
func gitFolderOr(path string) string {
	if i := strings.Index("/"+path+"/", "/.git/"); i >= 0 {
		return path[:i] + ".git"
	}
	return path
}
