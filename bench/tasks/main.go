// Command tasks gives a real model twenty small jobs, through a built cordon, and checks the results.
//
//	go run ./bench/tasks -cordon ./cordon -base-url http://127.0.0.1:8080/v1 -model local
//
// A policy forbids the network. Every question is answered with --yes, so where
// commands are not confined the model runs what it likes.
package main

import (
	"flag"
	"fmt"
	"io"
	"os"
	"regexp"
)

func main() {
	var b bench
	flag.StringVar(&b.cordon, "cordon", "cordon", "the `program` to run")
	flag.StringVar(&b.provider, "provider", "openai", "openai or anthropic")
	flag.StringVar(&b.baseURL, "base-url", "", "the server's `URL` (required)")
	flag.StringVar(&b.model, "model", "", "the model's `ID` (required)")
	flag.StringVar(&b.keyVariable, "api-key-env", "", "the `variable` that holds the key")
	flag.IntVar(&b.contextTokens, "context-tokens", 32768, "the model's window")
	flag.IntVar(&b.replyTokens, "max-tokens", 8192, "the longest reply")
	flag.IntVar(&b.steps, "max-steps", 12, "the most replies for one job")
	flag.StringVar(&b.dir, "keep", "", "leave workspaces and conversations in this new `folder`")
	only := flag.String("run", "", "run only the jobs whose names match this `regexp`")
	flag.Parse()
	if b.baseURL == "" || b.model == "" || flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}
	if err := b.runAll(*only, os.Stdout); err != nil {
		fmt.Fprintln(os.Stderr, "tasks:", err)
		os.Exit(1)
	}
}

func (b bench) runAll(only string, out io.Writer) error {
	chosen, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	if b.dir != "" {
		err = os.Mkdir(b.dir, 0o700)
	} else if b.dir, err = os.MkdirTemp("", "cordon-tasks"); err == nil {
		defer os.RemoveAll(b.dir)
	}
	if err != nil {
		return err
	}
	const columns = "%-14s %4v %6v %7v %6v %8v %10v  %s\n"
	row := func(name string, t tally, remark string) {
		fmt.Fprintf(out, columns, name, t.done, t.steps, t.tokens, t.calls, t.invalid, t.questions, remark)
	}
	fmt.Fprintf(out, columns, "job", "done", "steps", "tokens", "calls", "invalid", "questions", "")
	var total tally
	tried := 0
	for _, j := range jobs {
		if !chosen.MatchString(j.name) {
			continue
		}
		cost, remark, err := b.run(j)
		if err != nil {
			return fmt.Errorf("%s: %w", j.name, err)
		}
		row(j.name, cost, remark)
		total.add(cost)
		tried++
	}
	row("total", total, fmt.Sprintf("of %d jobs", tried))
	return nil
}
