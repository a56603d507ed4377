// Command routing measures the ranking of skills on labelled requests, with the
// built-in skills and the default agent.hcl in effect.
//
//	go run ./bench/routing [-embedding FILE] [-tuning] PATH…
//
// A PATH is a set, or a folder of sets. A set is a folder that holds dev.jsonl,
// with lines {"input","expect":[names]}, and one or more skills*.jsonl, with
// lines {"name","description","examples"}. Parameters are chosen on its odd
// lines, and the even ones are reported.
//
// The requests for the built-in skills, those that nothing fits, and the set in
// developer/ are model-written and model-labelled.
package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"text/tabwriter"

	"cordon/internal/base/dirs"
	"cordon/internal/base/textfile"
	"cordon/router"
)

const maxFileBytes = 256 << 20

var (
	//go:embed everyday.jsonl
	everyday string
	//go:embed everyday-tuning.jsonl
	everydayTuning string
)

type options struct {
	// embedding is a file with an embedding block, and cache is where its model and vectors are.
	embedding, cache string
	tuning           bool
}

func main() {
	var o options
	flag.StringVar(&o.embedding, "embedding", "", "also measure with the embedding block in `FILE`")
	flag.BoolVar(&o.tuning, "tuning", false, "measure the requests that are for tuning, not the held-out ones")
	flag.Parse()
	if flag.NArg() == 0 {
		fmt.Fprintln(os.Stderr, "usage: go run ./bench/routing [-embedding FILE] [-tuning] PATH…")
		os.Exit(2)
	}
	own, err := dirs.Find()
	if err == nil {
		o.cache = own.Cache
		err = o.run(context.Background(), flag.Args(), os.Stdout)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "routing:", err)
		os.Exit(1)
	}
}

func (o options) run(ctx context.Context, paths []string, out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "set\tranking\trequests\tnDCG@5\tbuilt-in first\tconfident\tright if so\t"+
		"everyday: right\tconfident\tright if so\tno fit: confident\twithout its skills: confident")
	for _, path := range paths {
		files, _ := filepath.Glob(filepath.Join(path, "skills*.jsonl"))
		if len(files) == 0 {
			files, _ = filepath.Glob(filepath.Join(path, "*", "skills*.jsonl"))
		}
		if len(files) == 0 {
			return fmt.Errorf("no skills*.jsonl in %s or its subfolders", path)
		}
		for _, file := range files {
			if err := o.report(ctx, file, table); err != nil {
				return fmt.Errorf("%s: %w", file, err)
			}
		}
	}
	return table.Flush()
}

func (o options) report(ctx context.Context, file string, out io.Writer) error {
	skills, skillsErr := readLines[router.Skill](file)
	all, requestsErr := readLines[request](filepath.Join(filepath.Dir(file), "dev.jsonl"))
	ownText, first := everyday, 1
	if o.tuning {
		ownText, first = everydayTuning, 0
	}
	own, ownErr := parseLines[request]("everyday.jsonl", ownText)
	if err := errors.Join(skillsErr, requestsErr, ownErr); err != nil {
		return err
	}
	var requests []request
	for i := first; i < len(all); i += 2 {
		requests = append(requests, all[i])
	}
	results, err := o.measure(ctx, skills, requests, own)
	for _, r := range results {
		fmt.Fprintf(out, "%s/%s\t%s\t%d\t%v\t%v\t%v\t%v\t%v\t%v\t%v\t%v\t%v\n",
			filepath.Base(filepath.Dir(file)), strings.TrimSuffix(filepath.Base(file), ".jsonl"), r.name, len(requests),
			r.set.gain, r.set.builtInFirst, r.set.confident, r.set.rightIfConfident,
			r.everyday.right, r.everyday.confident, r.everyday.rightIfConfident, r.noFit.confident, r.withoutSkills.confident)
	}
	return err
}

func readLines[T router.Skill | request](path string) ([]T, error) {
	text, err := textfile.Read(path, maxFileBytes)
	if err != nil {
		return nil, err
	}
	return parseLines[T](path, text)
}

func parseLines[T router.Skill | request](path, text string) ([]T, error) {
	var rows []T
	for i, line := range strings.Split(text, "\n") {
		if strings.TrimSpace(line) == "" {
			continue
		}
		var row T
		if err := json.Unmarshal([]byte(line), &row); err != nil {
			return nil, fmt.Errorf("%s:%d: %w", path, i+1, err)
		}
		rows = append(rows, row)
	}
	if len(rows) == 0 {
		return nil, fmt.Errorf("%s is empty", path)
	}
	return rows, nil
}
