//go:build unix

package gitrepo

import "golang.org/x/sys/unix"

// ownedAlike keeps out a repository that someone else put above the workspace, as in /tmp.
func ownedAlike(workspace, gitDir string) bool {
	var ours, theirs unix.Stat_t
	return unix.Lstat(workspace, &ours) == nil && unix.Lstat(gitDir, &theirs) == nil && ours.Uid == theirs.Uid
}
