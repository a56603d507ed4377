// Command routing measures the router's ranking on labelled requests.
//
//	go run ./bench/routing PATH
//
// PATH is a set, or a folder of sets. A set is a folder that holds dev.jsonl,
// with lines {"input","expect":[names]}, and one or more skills*.jsonl, with
// lines {"name","description","examples","keywords"}.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"text/tabwriter"
	"time"

	"cordon/internal/base/textfile"
	"cordon/router"
)

const maxFileBytes = 256 << 20

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: go run ./bench/routing PATH")
		os.Exit(2)
	}
	if err := run(os.Args[1], os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "routing:", err)
		os.Exit(1)
	}
}

func run(path string, out io.Writer) error {
	files, _ := filepath.Glob(filepath.Join(path, "skills*.jsonl"))
	if len(files) == 0 {
		files, _ = filepath.Glob(filepath.Join(path, "*", "skills*.jsonl"))
	}
	if len(files) == 0 {
		return fmt.Errorf("no skills*.jsonl in %s or its subfolders", path)
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "set\tskills\trequests\tnDCG@5\todd lines\teven lines\tconfident\tfound if so\tfound if not\tindex\tquery")
	for _, file := range files {
		skills, skillsErr := readLines[router.Skill](file)
		requests, requestsErr := readLines[request](filepath.Join(filepath.Dir(file), "dev.jsonl"))
		if err := errors.Join(skillsErr, requestsErr); err != nil {
			return err
		}
		r, err := measure(skills, requests)
		if err != nil {
			return fmt.Errorf("%s: %w", file, err)
		}
		fmt.Fprintf(table, "%s/%s\t%d\t%d\t%v\t%v\t%v\t%v\t%v\t%v\t%v\t%v\n",
			filepath.Base(filepath.Dir(file)), strings.TrimSuffix(filepath.Base(file), ".jsonl"), len(skills), len(requests),
			r.gain, r.halves[0], r.halves[1], r.confident, r.foundIfConfident, r.foundIfNot,
			r.index.Round(100*time.Microsecond), r.query.Round(time.Microsecond))
	}
	return table.Flush()
}

func readLines[T router.Skill | request](path string) ([]T, error) {
	text, err := textfile.Read(path, maxFileBytes)
	if err != nil {
		return nil, err
	}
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
