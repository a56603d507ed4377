package main

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"cordon/bench/internal/scratch"
	"cordon/bench/internal/timing"
)

const (
	scalingRounds = 7
	// allowedCost is "about ten times": the larger job also misses more in the processor's caches.
	allowedCost = 12
)

// A job is work that comes in sizes. prepare returns a checked call of that size.
type job struct {
	name    string
	size    int
	prepare func(home *scratch.Home, s scratch.Session, size int) (func() error, error)
}

var jobs = []job{
	{"`file.search`, files", 2000, searchFiles},
	{"`file.list`, files", 2000, listFiles},
	{"Starting and `~help`, skills and commands", 1000, startWithSkills},
	{"`file.search`, lines of stdin", 20_000, searchInput},
	{"`data.query`, JSON records", 16_000, queryInput}, // both sizes postpone garbage collection
}

func checkScaling(dir string, out io.Writer) error {
	var faults []error
	fmt.Fprintln(out, "| Work, and what grows | Size | Time | At ten times the size | Ratio |\n|---|---|---|---|---|")
	for i, j := range jobs {
		small, large := &timing.Contender{Name: j.name, Batch: 3}, &timing.Contender{Name: j.name + ", ten times"}
		dir := filepath.Join(dir, fmt.Sprint(i))
		err := j.with(dir, j.size, small, func() error {
			return j.with(dir, 10*j.size, large, func() error { return timing.Race(scalingRounds, small, large) })
		})
		if err != nil {
			return err
		}
		fmt.Fprintf(out, "| %s | %d | %s | %s | %.1f× |\n", j.name, j.size, small, large, large.Over(small))
		if large.Over(small) > allowedCost {
			faults = append(faults, fmt.Errorf("%s: ten times the size costs %.1f times as much", j.name, large.Over(small)))
		}
	}
	return errors.Join(faults...)
}

// with lets c do the job at one size, in a home of its own, while then runs.
func (j job) with(dir string, size int, c *timing.Contender, then func() error) error {
	home, err := scratch.NewHome(filepath.Join(dir, fmt.Sprint(size)), "")
	if err != nil {
		return err
	}
	return home.InSession(func(s scratch.Session) (err error) {
		if c.Call, err = j.prepare(home, s, size); err != nil {
			return err
		}
		return then()
	})
}

const sourceLine = "\tif err := step(ctx, name); err != nil { // a line\n"

// makeTree writes n files of 2 KB, fifty to a folder, each of which starts with "needle".
func makeTree(home *scratch.Home, n int) (names []string, err error) {
	for i := 0; i < n && err == nil; i++ {
		names = append(names, fmt.Sprintf("d%04d/f%06d.txt", i/50, i))
		err = scratch.Write(filepath.Join(home.Workspace, names[i]), "needle\n"+strings.Repeat(sourceLine, 40))
	}
	return names, err
}

func expectLine(s scratch.Session, line, input, want string) func() error {
	return scratch.Expect(want, func() (string, error) { return s.Output(line, strings.NewReader(input)) })
}

func searchFiles(home *scratch.Home, s scratch.Session, n int) (func() error, error) {
	names, err := makeTree(home, n)
	return expectLine(s, "~file.search needle --limit 100000", "", strings.Join(append(names, ""), ":1:needle\n")), err
}

func listFiles(home *scratch.Home, s scratch.Session, n int) (func() error, error) {
	names, err := makeTree(home, n)
	return expectLine(s, "~file.list --glob *.txt --recursive --limit 100000", "", strings.Join(append(names, ""), "\n")), err
}

func startWithSkills(home *scratch.Home, _ scratch.Session, n int) (func() error, error) {
	return func() error {
		return home.InSession(func(s scratch.Session) error {
			help, err := s.Output("~help", nil)
			if err != nil {
				return err
			}
			return scratch.CheckHelp(help, n)
		})
	}, home.Install(n)
}

func searchInput(_ *scratch.Home, s scratch.Session, n int) (func() error, error) {
	return expectLine(s, "~file.search needle", strings.Repeat(sourceLine, n-1)+"needle\n", fmt.Sprintf("stdin:%d:needle\n", n)), nil
}

func queryInput(_ *scratch.Home, s scratch.Session, n int) (func() error, error) {
	input := "[" + strings.Repeat(`{"name":"a customer","tags":["new"],"total":3},`, n-1) + `{"total":3}]`
	return expectLine(s, `~data.query "map(.total)|add"`, input, fmt.Sprintln(3*n)), nil
}
