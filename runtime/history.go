package runtime

import (
	"cordon/runtime/internal/gitrepo"
	"cordon/runtime/rights"
)

// InHistory returns the denial of each tracked file that a person's deny or
// ceiling keeps from command, but that it could get from git's history. home is
// the user's home folder, at which the search for a repository stops.
func InHistory(command *rights.Command, home string) []rights.Decision {
	return gitrepo.Open(gitrepo.Options{Command: command, Env: []string{"HOME=" + home}}).Withheld()
}
