package main

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"cordon/bench/internal/scratch"
	"cordon/bench/internal/timing"
)

// script calls the TypeScript skill that `cordon skill new` writes.
func (b *bench) script() ([]row, error) {
	const greeting = "Hello, Ada!\n"
	for _, args := range [][]string{{"skill", "new", "greet", "--lang", "ts"}, {"skill", "build", "greet"}} {
		if _, err := b.cordon(b.home, args...)(); err != nil {
			return nil, err
		}
	}
	settings := fmt.Sprintf("skill \"greet\" { source = %q }\n", filepath.Join(b.home.Workspace, "greet"))
	home, err := scratch.NewHome(filepath.Join(b.dir, "script"), settings)
	if err != nil {
		return nil, err
	}
	node := &timing.Contender{Name: "starting `node`", Batch: 5}
	if program := b.find("node"); program != "" {
		node.Call = scratch.Expect(greeting, process(home, program, "-e", `console.log("Hello, Ada!")`))
	}
	run := b.cordon(home, "run", "greet", "Ada")
	whole := &timing.Contender{Name: "Cordon", Batch: 5, Call: scratch.Expect(greeting, run)}
	warm := &timing.Contender{Name: "Cordon", Batch: 200}
	err = home.InSession(func(s scratch.Session) error {
		warm.Call = scratch.Expect(greeting, func() (string, error) { return s.Output("~greet Ada", nil) })
		return b.race(warm, whole, node)
	})
	if err != nil {
		return nil, err
	}
	first := &timing.Contender{Name: "Cordon", Call: scratch.Expect(greeting, func() (string, error) {
		if err := os.RemoveAll(home.Cache); err != nil {
			return "", err
		}
		return run()
	})}
	if err := b.race(first); err != nil {
		return nil, err
	}
	return []row{
		{work: "A warm call of a TypeScript skill, through the router", cordon: warm, peer: node, atMost: 0.1},
		{work: "One `cordon run` of it, cache warm", cordon: whole, peer: node},
		{work: "Its first use, which compiles the engine", figure: &figure{first.String(), "within 3 s", first.Median() <= 3*time.Second}},
	}, nil
}
