package keeper

import (
	"strings"

	"golang.org/x/sys/unix"
)

// linksGitObject reports whether a link call is one with which git would clone a
// folder. An overlay gives a file another inode when it is first linked, and git
// takes that for an attack. If the link fails instead, git copies.
func (n *notification) linksGitObject() bool {
	address := n.arguments[0]
	if n.call == unix.SYS_LINKAT {
		address = n.arguments[1]
	}
	_, inGit, _ := strings.Cut(n.readString(address), ".git/")
	return strings.Contains(inGit, "objects/") && !strings.Contains(inGit, "tmp_")
}
