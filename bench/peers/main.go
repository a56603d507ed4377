// Command peers measures Cordon beside other ways to do the same work, and
// prints a Markdown table. docs/performance.md gives the method.
//
//	go -C bench/peers run . [-rounds N] [-only NAME,…]
//
// It exits 1 if any result is wrong. A missed target is only reported.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

type comparison struct {
	name string
	run  func(*bench) ([]row, error)
}

var comparisons = []comparison{
	{"read", (*bench).warmRead},
	{"compute", (*bench).compute},
	{"search", (*bench).search},
	{"query", (*bench).query},
	{"run", (*bench).oneRun},
	{"script", (*bench).script},
	{"help", (*bench).help},
	{"server", (*bench).serverCall},
	{"burst", (*bench).burst},
	{"commands", (*bench).commands},
	{"tests", (*bench).testRun},
	{"draft", (*bench).draft},
	{"turns", (*bench).turns},
	{"download", (*bench).download},
}

func main() {
	rounds := flag.Int("rounds", 21, "how many times each contender is timed")
	var names []string
	for _, c := range comparisons {
		names = append(names, c.name)
	}
	only := flag.String("only", "", "make only these comparisons, with commas between: "+strings.Join(names, ", "))
	flag.Parse()
	chosen := slices.DeleteFunc(comparisons, func(c comparison) bool { return *only != "" && !slices.Contains(strings.Split(*only, ","), c.name) })
	if len(chosen) == 0 || *rounds < 1 || flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	if err := compare(chosen, *rounds); err != nil {
		fmt.Fprintln(os.Stderr, "peers:", err)
		os.Exit(1)
	}
}

func compare(chosen []comparison, rounds int) (err error) {
	dir, err := os.MkdirTemp("", "cordon-peers-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	b := &bench{rounds: rounds}
	if b.dir, err = filepath.EvalSymlinks(dir); err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, "building")
	if err := b.setUp(); err != nil {
		return err
	}
	var rows []row
	for _, c := range chosen {
		fmt.Fprintln(os.Stderr, "measuring", c.name)
		more, err := c.run(b)
		if err != nil {
			return fmt.Errorf("%s: %w", c.name, err)
		}
		rows = append(rows, more...)
	}
	fmt.Print(table(rows), "\n", b.conditions())
	return nil
}
