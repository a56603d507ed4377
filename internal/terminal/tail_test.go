package terminal

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestTailKeepsTheLastLinesHarmless(t *testing.T) {
	output := &tail{}
	fmt.Fprint(output, strings.Repeat("earlier\n", 10_000), "\x1b[31mred\x1b[0m\r\n\n10%\r50%\r\nbell\a\n\x1b]0;title\aunfin")
	fmt.Fprint(output, "ished")
	if got, want := output.lines(), []string{"earlier", "red", "50%", `bell\x07`, "unfinished"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
