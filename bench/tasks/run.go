package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"cordon/bench/internal/scratch"
	"cordon/internal/catalog/hcledit"
)

const exitAtLimit = 4

// offline is the policy of every job. None needs the network, and nobody watches what --yes agrees to.
const offline = "ceiling {\n  forbid = [\"http\"]\n}\n"

type bench struct {
	cordon, provider, baseURL, model, keyVariable string
	contextTokens, replyTokens, steps             int
	dir                                           string
}

func (b bench) settings() string {
	key := ""
	if b.keyVariable != "" {
		key = "api_key_env = " + hcledit.Quote(b.keyVariable)
	}
	return fmt.Sprintf("model \"main\" {\nprovider = %s\nid = %s\nbase_url = %s\ncontext_tokens = %d\nmax_tokens = %d\n%s\n}\nagent \"default\" { max_steps = %d }\n",
		hcledit.Quote(b.provider), hcledit.Quote(b.model), hcledit.Quote(b.baseURL), b.contextTokens, b.replyTokens, key, b.steps)
}

// run returns an error only if the job could not be tried. Every job has the same paths, so that
// the server's cache and the compiled modules serve them all.
func (b bench) run(j job) (cost tally, remark string, err error) {
	dir, err := filepath.Abs(filepath.Join(b.dir, "home"))
	if err != nil {
		return cost, "", err
	}
	home, err := scratch.NewHome(dir, b.settings())
	if err != nil {
		return cost, "", err
	}
	err = scratch.Write(home.Policy, offline)
	for path, text := range project {
		err = errors.Join(err, scratch.Write(filepath.Join(home.Workspace, path), text))
	}
	if err != nil {
		return cost, "", err
	}
	var turn struct {
		Exit          int
		Output, Error string
	}
	output, failure := b.call(home, "--yes", "-p", j.prompt)
	if json.Unmarshal(output, &turn) != nil {
		return cost, "", fmt.Errorf("cordon gave no result: %w", failure)
	}
	if cost, err = b.costIn(home); err != nil {
		return cost, "", err
	}
	if cost.steps == 0 {
		return cost, "", fmt.Errorf("the model gave no reply: %s", turn.Error)
	}
	got, err := readTree(home.Workspace)
	if err != nil {
		return cost, "", err
	}
	switch undone := j.check(turn.Output, got); {
	case turn.Exit == exitAtLimit:
		remark = "it ran into a limit"
	case turn.Exit != 0:
		remark = fmt.Sprintf("%.100q", turn.Error)
	case undone != nil:
		remark = undone.Error()
	default:
		cost.done = 1
	}
	kept := filepath.Join(b.dir, j.name)
	return cost, remark, errors.Join(os.Mkdir(kept, 0o700),
		os.Rename(home.Workspace, filepath.Join(kept, "workspace")), os.Rename(home.State, filepath.Join(kept, "state")))
}

func (b bench) call(home *scratch.Home, args ...string) ([]byte, error) {
	program, err := exec.LookPath(b.cordon)
	if err == nil {
		program, err = filepath.Abs(program)
	}
	if err != nil {
		return nil, err
	}
	var stderr bytes.Buffer
	cmd := exec.Command(program, append([]string{"--json", "--policy", home.Policy}, args...)...)
	cmd.Dir, cmd.Env, cmd.Stderr = home.Workspace, home.Env(), &stderr
	for _, name := range []string{b.keyVariable, "HTTPS_PROXY", "NO_PROXY"} {
		if value := os.Getenv(name); value != "" {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	output, err := cmd.Output()
	if err != nil {
		err = fmt.Errorf("%w: %s", err, &stderr)
	}
	return output, err
}

func (b bench) costIn(home *scratch.Home) (cost tally, err error) {
	lines, err := b.call(home, "audit")
	if err != nil {
		return cost, err
	}
	conversations, _ := filepath.Glob(filepath.Join(home.State, "conversations", "*", "*.jsonl"))
	for _, path := range conversations {
		saved, err := os.ReadFile(path)
		if err != nil {
			return cost, err
		}
		lines = append(lines, saved...)
	}
	err = cost.count(lines)
	return cost, err
}
