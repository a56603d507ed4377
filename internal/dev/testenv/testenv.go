// Package testenv tells tests what the machine has.
package testenv

import (
	"os"
	"os/exec"
	"testing"
)

// Require skips the test if program is not installed. Under CI it fails it.
func Require(t testing.TB, program string) {
	t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		Missing(t, err.Error())
	}
}

// Missing skips the test for the reason given. Under CI it fails it.
func Missing(t testing.TB, reason string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal(reason)
	}
	t.Skip(reason)
}
