package approval

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"

	"cordon/runtime/rights"
)

const maxBeginning = 3 // words

var (
	// What these do is up to the words after them, so their name alone says nothing.
	interpreter = regexp.MustCompile(`^(python[0-9.]*|py|node|deno|ruby|perl|php|npx|uvx|bunx|(ba|z|da|k|fi)?sh|pwsh|powershell|cmd)$`)
	wrapper     = regexp.MustCompile(`^(env|sudo|doas|xargs|find|timeout|time|nice|nohup|watch|busybox|ssh|awk|sed)$`)
	// The word after one of these subcommands names what is run.
	runsAnother = regexp.MustCompile(`^(run|exec|x|dlx|tool|-m)$`)
	subcommand  = regexp.MustCompile(`^[a-z][a-z0-9:_-]*$`)
)

// beginning returns the words that say what a command is for, such as "go test",
// or nil if no few words do.
func beginning(argv []string) []string {
	program := strings.TrimSuffix(strings.ToLower(filepath.Base(argv[0])), ".exe")
	isFlag := func(i int) bool { return i >= len(argv) || strings.HasPrefix(argv[i], "-") || program == "cmd" }
	switch {
	case wrapper.MatchString(program):
		return nil
	case len(argv) > 1 && runsAnother.MatchString(argv[1]):
		if isFlag(2) {
			return nil
		}
		return argv[:3]
	case interpreter.MatchString(program):
		if isFlag(1) {
			return nil
		}
		return argv[:2]
	case len(argv) > 1 && subcommand.MatchString(argv[1]):
		return argv[:2]
	}
	return argv[:1]
}

// alike returns the beginning that an answer may be given for, or nil. A policy
// that has every command asked about leaves none.
func (r *Request) alike() []string {
	if r.Kind != rights.Exec || r.policyAsks || len(r.Argv) == 0 {
		return nil
	}
	return beginning(r.Argv)
}

// alikeKeys is r.keys for all commands that begin with words, and could do as much.
func (r *Request) alikeKeys(words []string) (keys []string) {
	prefix := fmt.Sprintf("%q begins %q in %q %t %t %t %t", r.skill, words, r.Dir, r.Writes, r.Staged, r.Network, r.Unconfined)
	for _, key := range r.keys {
		keys = append(keys, prefix+strings.TrimPrefix(key, r.keys[0]))
	}
	return keys
}

func (m *Memory) coversAlike(r *Request) bool {
	if r.alike() == nil {
		return false
	}
	for n := range min(len(r.Argv), maxBeginning) {
		if m.covers(r.alikeKeys(r.Argv[:n+1])) {
			return true
		}
	}
	return false
}
