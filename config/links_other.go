//go:build !unix

package config

// belongsTo cannot tell owners here, so no link counts as the user's own.
func belongsTo(string, int) bool { return false }
