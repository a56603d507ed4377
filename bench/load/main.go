// Command load checks that Cordon stays right and flat under many calls, and that
// its costs grow no faster than its work. It prints Markdown, and exits 1 if a
// check fails. docs/performance.md gives the method.
//
//	go run ./bench/load [-only calls|scaling] [-calls N] [-skills N] [-parallel N]
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
)

func main() {
	var p plan
	flag.IntVar(&p.calls, "calls", 100_000, "how many calls to make, at least 100")
	flag.IntVar(&p.skills, "skills", 50, "how many distinct modules to call, at most 9999")
	flag.IntVar(&p.parallel, "parallel", 16, "how many calls run at once")
	only := flag.String("only", "", "make one check: calls or scaling")
	flag.Parse()
	if p.calls < round || p.skills < 1 || p.skills > 9999 || p.parallel < 1 || flag.NArg() > 0 || *only != "" && *only != "calls" && *only != "scaling" {
		flag.Usage()
		os.Exit(2)
	}
	if err := check(p, *only); err != nil {
		fmt.Fprintln(os.Stderr, "load:", err)
		os.Exit(1)
	}
}

func check(p plan, only string) (err error) {
	dir, err := os.MkdirTemp("", "cordon-load-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	if only != "scaling" {
		fmt.Fprintf(os.Stderr, "compiling %d modules, then making %d calls\n", p.skills, p.calls)
		result, err := p.run(filepath.Join(dir, "calls"))
		if err != nil {
			return err
		}
		fmt.Println(result)
		if err := grown(result.samples); err != nil {
			return err
		}
	}
	if only != "calls" {
		return checkScaling(filepath.Join(dir, "scaling"), os.Stdout)
	}
	return nil
}
