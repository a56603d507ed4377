package journal

import "strings"

// GitFolder returns the outermost folder called .git that is or holds path, or "".
func GitFolder(path string) string {
	if i := strings.Index("/"+path+"/", "/.git/"); i >= 0 {
		return path[:i] + ".git"
	}
	return ""
}
