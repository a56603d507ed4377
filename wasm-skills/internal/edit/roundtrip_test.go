package edit

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"cordon/internal/base/textdiff"
)

// changedLines checks that the diff of a and b applies, and counts its - and + lines.
func changedLines(t rapid.TB, a, b []string) int {
	diff := textdiff.Unified("a", "b", strings.Join(a, ""), strings.Join(b, ""))
	if diff == "" && slices.Equal(a, b) {
		return 0
	}
	apply, err := patch(diff)
	if err != nil {
		t.Fatal(err)
	}
	if got, _, err := apply(strings.Join(a, "")); got != strings.Join(b, "") {
		t.Fatalf("the diff does not apply: %v\n%.2000s", err, diff)
	}
	return strings.Count(diff, "\n-") + strings.Count(diff, "\n+") - 1 // less the header
}

func TestSmallDiffsAreShortest(t *testing.T) {
	lines := rapid.SliceOfN(rapid.SampledFrom([]string{"a\n", "b\n", "c\n", "d\n"}), 0, 30)
	rapid.Check(t, func(r *rapid.T) {
		a, b := lines.Draw(r, "a"), lines.Draw(r, "b")
		common := make([]int, len(b)+1)
		for _, line := range a {
			above := slices.Clone(common)
			for j := range b {
				if common[j+1] = max(common[j], above[j+1]); line == b[j] {
					common[j+1] = above[j] + 1
				}
			}
		}
		if got, want := changedLines(r, a, b), len(a)+len(b)-2*common[len(b)]; got != want {
			r.Fatalf("%d lines changed, want %d", got, want)
		}
	})
}

func TestLargeDiffsStayShort(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, kinds := range []int{2, 20, 1 << 30} {
		line := func() string { return fmt.Sprintln(random.IntN(kinds)) }
		a, other := make([]string, 10_000), make([]string, 3000)
		for _, lines := range [][]string{a, other} {
			for i := range lines {
				lines[i] = line()
			}
		}
		b := slices.Clone(a)
		for range 600 {
			b[random.IntN(len(b))] = line()
		}
		if got := changedLines(t, a, b); got > 1200 {
			t.Errorf("%d kinds of line: 600 edits changed %d lines", kinds, got)
		}
		changedLines(t, a, other)
		changedLines(t, other, a)
		if got := changedLines(t, a, slices.Concat(a[1000:], a[:1000])); kinds > len(a) && got != 2000 {
			t.Errorf("moving 1000 lines changed %d", got)
		}
	}
}
