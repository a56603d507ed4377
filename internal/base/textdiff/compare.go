package textdiff

import (
	"slices"
	"sort"
)

// searchDepth is how many changed lines one search looks through. It keeps the
// cost of a comparison linear in the number of lines.
const searchDepth = 256

// commonLines marks the lines of a and of b that a diff leaves alone. The marked
// lines of one are those of the other, in order. They are the most possible if
// one search is enough, and usually nearly so if not.
//
// It is written here because go-udiff gives up after 100 changed lines and
// calls all the rest one change.
func commonLines(a, b []string) (inA, inB []bool) {
	inA, inB = make([]bool, len(a)), make([]bool, len(b))
	left, right := sharedLines(a, b)
	s := myers{keep: func(x, y sharedLine) { inA[x.index], inB[y.index] = true, true }}
	if x, y := s.advance(left, right); x == len(left) && y == len(right) {
		return inA, inB
	}
	clear(inA)
	clear(inB)
	x, y := 0, 0
	for _, end := range append(anchors(left, right), point{len(left), len(right)}) {
		for x < end.x && y < end.y {
			dx, dy := s.advance(left[x:end.x], right[y:end.y])
			x, y = x+dx, y+dy
		}
		x, y = end.x, end.y
	}
	return inA, inB
}

// A sharedLine has a text that both files have. No other line can be common.
type sharedLine struct {
	index, text int32 // equal texts have equal numbers
	unique      bool  // each file has the text once
}

func sharedLines(a, b []string) (left, right []sharedLine) {
	numbers := map[string]int32{}
	var counts [][2]int32
	var sides [2][]sharedLine
	for side, lines := range [2][]string{a, b} {
		sides[side] = make([]sharedLine, 0, len(lines))
		for i, line := range lines {
			text, known := numbers[line]
			if !known && side == 1 {
				continue
			} else if !known {
				text = int32(len(counts))
				numbers[line], counts = text, append(counts, [2]int32{})
			}
			counts[text][side]++
			sides[side] = append(sides[side], sharedLine{index: int32(i), text: text})
		}
	}
	for _, lines := range sides {
		for i, line := range lines {
			lines[i].unique = counts[line.text] == [2]int32{1, 1}
		}
	}
	return slices.DeleteFunc(sides[0], func(line sharedLine) bool { return counts[line.text][1] == 0 }), sides[1]
}

// A point is a place in each file.
type point struct{ x, y int }

// anchors pairs the most unique lines that have one order in both files, so
// that the search finds its way past a long block that was moved.
func anchors(left, right []sharedLine) []point {
	inRight := map[int32]int{}
	for y, line := range right {
		if line.unique {
			inRight[line.text] = y
		}
	}
	type link struct {
		point
		previous *link
	}
	ends := []*link{nil} // by length: the chain whose last y is lowest
	for x, line := range left {
		if line.unique {
			y := inRight[line.text]
			length := 1 + sort.Search(len(ends)-1, func(i int) bool { return ends[i+1].y > y })
			if length == len(ends) {
				ends = append(ends, nil)
			}
			ends[length] = &link{point{x, y}, ends[length-1]}
		}
	}
	var chain []point
	for l := ends[len(ends)-1]; l != nil; l = l.previous {
		chain = append(chain, l.point)
	}
	slices.Reverse(chain)
	return chain
}

// myers is the search for a shortest diff that Myers described, cut off at searchDepth.
type myers struct {
	keep func(x, y sharedLine)
	// reach[d][i] is the furthest x after d changes of which i are deletions, or -1.
	reach [searchDepth + 1][searchDepth + 1]int32
}

// advance keeps the common lines on the best way through a and b, as far as
// the search goes, and returns how many lines of each that way takes.
func (s *myers) advance(a, b []sharedLine) (int, int) {
	var best point
	bestD, bestI := 0, 0
	for d := 0; d <= searchDepth && best != (point{len(a), len(b)}); d++ {
		for i := 0; i <= d; i++ {
			x, _ := s.enter(d, i, len(a), len(b))
			if x >= 0 {
				y := x + d - 2*i
				for x < len(a) && y < len(b) && a[x].text == b[y].text {
					x, y = x+1, y+1
				}
				if x+y > best.x+best.y {
					best, bestD, bestI = point{x, y}, d, i
				}
			}
			s.reach[d][i] = int32(x)
		}
	}
	for d, i := bestD, bestI; d >= 0; d-- {
		start, previous := s.enter(d, i, len(a), len(b))
		for x := start; x < int(s.reach[d][i]); x++ {
			s.keep(a[x], b[x+d-2*i])
		}
		i = previous
	}
	return best.x, best.y
}

// enter returns the x just after change d, or -1, and the deletions before that change.
func (s *myers) enter(d, i, lengthA, lengthB int) (x, previous int) {
	if d == 0 {
		return 0, 0
	}
	x = -1
	if i < d && int(s.reach[d-1][i])+d-2*i <= lengthB {
		x, previous = int(s.reach[d-1][i]), i
	}
	if i > 0 {
		if from := int(s.reach[d-1][i-1]); from >= 0 && from >= x && from < lengthA {
			x, previous = from+1, i-1
		}
	}
	return x, previous
}
