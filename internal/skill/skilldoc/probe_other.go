//go:build !unix

package skilldoc

// There is no shortcut here, so callers take the ordinary way.

func readStart(string, []byte) []byte { return nil }

func mayExist(string) bool { return true }
