package lineedit

import (
	"strings"
	"unicode/utf8"
)

// Candidate is one way to complete a line. Text is inserted exactly as it is.
type Candidate struct{ Text, Description string }

// Completer is given the text before the cursor. Each candidate that it returns
// would replace that text from the byte offset from.
type Completer = func(before string) (from int, candidates []Candidate)

type menu struct {
	kept, typed string // the text before the cursor, split where candidates go
	candidates  []Candidate
	selected    int // -1 for none
}

func (e *Editor) openMenu() {
	if e.complete == nil {
		return
	}
	from, candidates := e.complete(e.before)
	if len(candidates) > 0 && from >= 0 && from <= len(e.before) {
		e.menu = &menu{e.before[:from], e.before[from:], candidates, -1}
	}
}

func (e *Editor) startCompletion() {
	e.openMenu()
	if e.menu == nil {
		return
	}
	m := e.menu
	if len(m.candidates) == 1 {
		e.before, e.menu = m.kept+m.candidates[0].Text, nil
	} else if shared := sharedPrefix(m.candidates); len(shared) > len(m.typed) {
		m.typed, e.before = shared, m.kept+shared
	}
}

func sharedPrefix(candidates []Candidate) string {
	shared := candidates[0].Text
	for _, c := range candidates[1:] {
		for !strings.HasPrefix(c.Text, shared) {
			_, size := utf8.DecodeLastRuneInString(shared)
			shared = shared[:len(shared)-size]
		}
	}
	return shared
}

// pressInMenu reports whether the open menu took the key.
func (e *Editor) pressInMenu(key string) bool {
	m := e.menu
	switch {
	case key == "tab" && len(m.candidates) == 1:
		e.before, e.menu = m.kept+m.candidates[0].Text, nil
		return true
	case key == "tab" || key == "down" || key == "ctrl+n":
		m.selected = (m.selected + 1) % len(m.candidates)
	case key == "shift+tab" || key == "up" || key == "ctrl+p":
		m.selected = (max(m.selected, 0) + len(m.candidates) - 1) % len(m.candidates)
	case key == "esc":
		e.before, e.menu = m.kept+m.typed, nil
		return true
	case key == "enter" && m.selected >= 0:
		e.menu = nil
		return true
	default:
		return false
	}
	e.before = m.kept + m.candidates[m.selected].Text
	return true
}
