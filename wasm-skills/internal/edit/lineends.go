package edit

import (
	"slices"
	"strings"
)

func toLF(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

// endsInCRLF reports how the first line of text ends.
func endsInCRLF(text string) bool {
	i := strings.IndexByte(text, '\n')
	return i > 0 && text[i-1] == '\r'
}

// lengthWithCR returns how many bytes of text give the first n bytes of toLF(text).
func lengthWithCR(text string, n int) int {
	i := 0
	for ; n > 0; n-- {
		if text[i] == '\r' && i+1 < len(text) && text[i+1] == '\n' {
			i++
		}
		i++
	}
	return i
}

// withEndsOf gives the lines of text, which end in LF, the ends of the lines of old. A line that
// old has too keeps its own, and any other takes that of the line in its place.
func withEndsOf(old, text string) string {
	before := slices.Collect(strings.Lines(old[:strings.LastIndexByte(old, '\n')+1]))
	after := slices.Collect(strings.Lines(text))
	// What both end with is paired first, or a removed line could lend its end to its twin.
	tail := 0
	for tail < min(len(before), len(after)) && toLF(before[len(before)-1-tail]) == after[len(after)-1-tail] {
		after[len(after)-1-tail] = before[len(before)-1-tail]
		tail++
	}
	twins := map[string][]string{}
	for _, line := range before[:len(before)-tail] {
		twins[toLF(line)] = append(twins[toLF(line)], line)
	}
	for i, line := range after[:len(after)-tail] {
		if found := twins[line]; len(found) > 0 {
			after[i], twins[line] = found[0], found[1:]
		} else if endsInCRLF(before[min(i, len(before)-1)]) {
			after[i] = strings.Replace(line, "\n", "\r\n", 1)
		}
	}
	return strings.Join(after, "")
}
