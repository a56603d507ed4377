package rights

// The level of typed paths is "write", "read", or anything else for none.

// NarrowTyped returns the lower of two levels of typed paths, with "" for none.
func NarrowTyped(level, most string) string {
	switch {
	case level == "write" && most == "write":
		return "write"
	case (level == "read" || level == "write") && (most == "read" || most == "write"):
		return "read"
	}
	return ""
}

// TypedWish returns the level of typed paths that a skill with the request g
// and that typed_paths may have: no kind of access that it does not ask for.
func (g Grant) TypedWish(typedPaths string) string {
	switch {
	case typedPaths == "write" || len(g.Write) > 0:
		return "write"
	case typedPaths == "read" || len(g.Read) > 0:
		return "read"
	}
	return ""
}
