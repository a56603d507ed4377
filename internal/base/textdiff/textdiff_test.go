package textdiff

import (
	"fmt"
	"strings"
	"testing"
)

func TestDiffsShowOnlyWhatChanged(t *testing.T) {
	for _, test := range []struct{ distinct, every int }{{3000, 10}, {2, 1000}} {
		var from, to strings.Builder
		for i := range 3000 {
			fmt.Fprintln(&from, i%test.distinct)
			if i%test.every != 0 {
				fmt.Fprintln(&to, i%test.distinct)
			} else {
				fmt.Fprintln(&to, "changed")
			}
		}
		diff := Unified("a", "b", from.String(), to.String())
		if removed := strings.Count(diff, "\n-"); removed != 3000/test.every || !strings.HasPrefix(diff, "--- a\n+++ b\n@@") {
			t.Errorf("%+v: %d lines are shown as removed", test, removed)
		}
	}
}
