package edit

import (
	"fmt"
	"strings"

	"cordon/wasm-skills/internal/excerpt"
)

const maxNearestLines = 40

// nearest describes the run of lines in text that is most like old, as the
// end of an error message. Likeness is shared trigrams, with spacing and case
// ignored; a window slides over the file, so the cost is linear.
func nearest(text, old string) string {
	lines := strings.Split(text, "\n")
	old = strings.Trim(old, "\n")
	height := min(len(lines), 1+strings.Count(old, "\n"))

	missing := make([]int32, 1<<16) // by trigram: how many more of it old has than the window
	wanted := 0
	for line := range strings.SplitSeq(old, "\n") {
		eachTrigram(line, func(t uint16) { missing[t]++; wanted++ })
	}
	shared, size := 0, 0
	enter := func(t uint16) {
		size++
		if missing[t]--; missing[t] >= 0 {
			shared++
		}
	}
	leave := func(t uint16) {
		size--
		if missing[t]++; missing[t] > 0 {
			shared--
		}
	}
	best, bestShared, bestSize := 0, 0, 0
	for i, line := range lines {
		eachTrigram(line, enter)
		if i >= height {
			eachTrigram(lines[i-height], leave)
		}
		if i >= height-1 && (shared > bestShared || shared == bestShared && size < bestSize) {
			best, bestShared, bestSize = i-height+1, shared, size
		}
	}
	if bestShared == 0 || bestShared*3 < wanted {
		return ", nor anything like it; read the file again"
	}

	var out strings.Builder
	window := lines[best : best+height]
	fmt.Fprintf(&out, "; the nearest is at line %d", best+1)
	if strings.Contains(withoutSpace(strings.Join(window, "")), withoutSpace(old)) {
		out.WriteString(", and differs only in white space")
	}
	out.WriteString(":")
	for i, line := range window[:min(height, maxNearestLines)] {
		fmt.Fprintf(&out, "\n%6d\t%s", best+i+1, excerpt.Around([]byte(line), 0))
	}
	return out.String()
}

// eachTrigram visits a hash of every three bytes in a row.
func eachTrigram(line string, visit func(uint16)) {
	var last3 uint32
	for i := range len(line) {
		if b := line[i]; b != ' ' && b != '\t' {
			last3 = last3<<8&0xffffff | uint32(b|0x20)
			visit(uint16(last3 * 2654435761 >> 16))
		}
	}
}

func withoutSpace(text string) string { return strings.Join(strings.Fields(text), "") }
