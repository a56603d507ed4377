package edit

import (
	"flag"
	"testing"
)

// TestMain makes the property tests repeatable; -rapid.seed chooses other cases.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}
