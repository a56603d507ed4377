// Package textdiff shows a person how two texts differ.
package textdiff

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"
	anchored "github.com/rogpeppe/go-internal/diff"
)

// Unified returns a unified diff, or "" for equal texts. It takes the shorter
// of two, because a change can hide in a long one: udiff gives up on many
// scattered edits, and the anchored diff on lines that repeat.
func Unified(fromLabel, toLabel, from, to string) string {
	_, second, _ := strings.Cut(string(anchored.Diff(fromLabel, []byte(from), toLabel, []byte(to))), "\n")
	// Not udiff.Unified, which exits the process on an error.
	first, err := udiff.ToUnified(fromLabel, toLabel, from, udiff.Lines(from, to), udiff.DefaultContextLines)
	if err != nil || strings.Count(second, "\n") < strings.Count(first, "\n") {
		return second
	}
	return first
}
