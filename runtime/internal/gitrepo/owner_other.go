//go:build !unix

package gitrepo

// ownedAlike has nothing to guard where commands are not confined.
func ownedAlike(string, string) bool { return true }
