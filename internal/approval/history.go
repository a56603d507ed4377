package approval

import "cordon/runtime/rights"

// InHistory says that git gives away some denied files, and what to do about it.
func InHistory(denials []rights.Decision) string {
	names := make([]string, len(denials))
	for i, d := range denials {
		if d.Cause != rights.Denied && d.Cause != rights.AboveCeiling {
			return "git's history may give a command files that are denied: " + string(d.Cause)
		}
		names[i] = d.Target
	}
	return "git tracks " + Summary(names, 0) + ", so a command can read from its history what " + denials[0].Origin +
		` denies; take that out of the repository, or deny ".git" too`
}
