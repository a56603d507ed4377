package main

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"cordon/bench/internal/scratch"
	"cordon/bench/internal/timing"
)

const literal = "ErrUnexpectedEOF"

func (b *bench) search() ([]row, error) {
	root, err := output(exec.Command("go", "env", "GOROOT"))
	if err != nil {
		return nil, err
	}
	home := *b.home
	home.Workspace = filepath.Join(strings.TrimSpace(root), "src")

	// The flags make all three look at hidden and ignored files, and leave out binary ones.
	search := sortedLines(b.cordon(&home, "run", "file.search", literal, ".", "--literal", "--all", "--limit", "100000"))
	want, err := search()
	if err != nil {
		return nil, err
	} else if want == "" {
		return nil, fmt.Errorf("%s was not found in %s", literal, home.Workspace)
	}
	b.notes = append(b.notes, fmt.Sprintf("Each search found the same %d lines.", strings.Count(want, "\n")))
	peer := func(name, program, flags string) *timing.Contender {
		c := &timing.Contender{Name: name}
		if path := b.find(program); path != "" {
			c.Call = scratch.Expect(want, sortedLines(process(&home, slices.Concat([]string{path}, strings.Fields(flags), []string{literal, "."})...)))
		}
		return c
	}
	cordon := &timing.Contender{Name: "Cordon", Call: scratch.Expect(want, search)}
	grep, ripgrep := peer("`grep -rn`", "grep", "-rnIF"), peer("ripgrep", "rg", "-nF --no-ignore --hidden")
	const work = "`file.search` for a literal in Go's `src`, whole process"
	return []row{{work: work, cordon: cordon, peer: ripgrep, atMost: 1.5}, {work: work, cordon: cordon, peer: grep}}, b.race(cordon, grep, ripgrep)
}

// sortedLines takes away what may differ between programs that find the same lines.
func sortedLines(search func() (string, error)) func() (string, error) {
	return func() (string, error) {
		out, err := search()
		lines := slices.Collect(strings.Lines(out))
		for i := range lines {
			lines[i] = strings.TrimPrefix(lines[i], "./")
		}
		slices.Sort(lines)
		return strings.Join(lines, ""), err
	}
}
