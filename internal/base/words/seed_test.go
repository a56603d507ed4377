package words

import (
	"flag"
	"testing"
)

// TestMain makes the property tests repeatable; -rapid.seed chooses other cases.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	m.Run()
}
