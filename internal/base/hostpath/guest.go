package hostpath

import (
	"path/filepath"
	"strings"
)

// mounts is where a guest finds what lies outside the workspace.
const mounts = "/.cordon/mnt/"

// Guest returns the path by which a guest reaches an absolute, slash-separated host path.
func Guest(host string) string { return mounts + strings.TrimPrefix(host, "/") }

// Mounted reverses [Guest]. It reports false for any other path.
func Mounted(guest string) (host string, ok bool) {
	if guest+"/" == mounts {
		return "/", true
	}
	host, ok = strings.CutPrefix(guest, mounts)
	if !filepath.IsAbs(host + "/") { // on Windows it starts with a drive
		host = "/" + host
	}
	return host, ok
}
