package ptytest

import (
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// grid is as much of a terminal as Cordon's output needs.
type grid struct {
	Size
	lines [][]string // the scrollback, then the window; a wide glyph's second cell is empty
	x, y  int
}

func render(raw string, size Size) string {
	g := grid{Size: size, lines: make([][]string, 1)}
	for raw != "" {
		piece, width, n, _ := ansi.DecodeSequence(raw, ansi.NormalState, nil)
		raw = raw[max(1, n):]
		switch {
		case width > 0:
			g.put(piece, width)
		case piece == "\r":
			g.x = 0
		case piece == "\n":
			g.down()
		case piece == "\t":
			g.x = min(g.Cols-1, g.x/8*8+8)
		case piece == "\b":
			g.x = max(0, g.x-1)
		case len(piece) > 2 && strings.HasPrefix(piece, "\x1b["):
			g.obey(piece[2:len(piece)-1], piece[len(piece)-1])
		}
	}
	rows := make([]string, len(g.lines))
	for i, cells := range g.lines {
		rows[i] = strings.TrimRight(strings.Join(cells, ""), " ")
	}
	return strings.TrimRight(strings.Join(rows, "\n"), "\n")
}

func (g *grid) put(glyph string, width int) {
	if g.x+width > g.Cols {
		g.x = 0
		g.down()
	}
	for len(g.lines[g.y]) < g.x+width {
		g.lines[g.y] = append(g.lines[g.y], " ")
	}
	clear(g.lines[g.y][g.x : g.x+width])
	g.lines[g.y][g.x] = glyph
	g.x += width
}

func (g *grid) down() {
	g.y++
	if g.y == len(g.lines) {
		g.lines = append(g.lines, nil)
	}
}

func (g *grid) obey(parameter string, command byte) {
	n, _ := strconv.Atoi(parameter)
	switch command {
	case 'A':
		g.y = max(0, len(g.lines)-g.Rows, g.y-max(1, n))
	case 'B':
		g.y = min(len(g.lines)-1, g.y+max(1, n))
	case 'C':
		g.x = min(g.Cols-1, g.x+max(1, n))
	case 'J':
		clear(g.lines[g.y+1:])
		fallthrough
	case 'K':
		if n == 2 {
			g.lines[g.y] = nil
		}
		g.lines[g.y] = g.lines[g.y][:min(g.x, len(g.lines[g.y]))]
	}
}
