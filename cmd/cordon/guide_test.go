//go:build linux

package main

// TestGuide follows docs/guide.md as a reader would. It runs each line that starts with "$ " in
// a console block, and compares what follows with stdout and stderr, where … matches any text.
// The sentence before any other block may say what to do with it: see edits.

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"cordon/internal/dev/modeltest"
	"cordon/internal/dev/testenv"
)

var (
	guideBlock = regexp.MustCompile("(?ms)([^\n]*)\n\n```(\\w*)[^\n]*\n(.*?)^```$")
	commandEnd = regexp.MustCompile(`(?: # exit (\d+))?\n`)
	namedFile  = regexp.MustCompile("(Save this as|Add this to|Change its block in) `([^`]+)`(?: to)?:$")
)

// edits gives a file's new text, by the words with which the guide names the file.
var edits = map[string]func(old, block string) string{
	"Save this as": func(_, block string) string { return block },
	"Add this to":  func(old, block string) string { return old + "\n" + block },
	"Change its block in": func(old, block string) string {
		header, _, _ := strings.Cut(block, "\n")
		return regexp.MustCompile(`(?ms)^`+regexp.QuoteMeta(header)+`.*?^}\n`).ReplaceAllLiteralString(old, block)
	},
}

const guideModel = `call file_edit {"path": "src/settings.sh", "old": "30", "new": "60"}
---
text Done.`

// A reader is a shell's state while it follows a page.
type reader struct {
	t   *testing.T
	dir string
	env []string
	// standIns replaces what would need the internet or a real model.
	standIns *strings.Replacer
}

func TestGuide(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"bwrap", "git", "ssh-keygen"} {
		testenv.Require(t, program)
	}
	replies, err := modeltest.Parse(guideModel)
	if err != nil {
		t.Fatal(err)
	}
	model := modeltest.Start(replies...)
	defer model.Close()

	r := newReader(t)
	r.standIns = strings.NewReplacer(
		"--provider ollama", "--provider ollama --base-url "+model.URL,
		"npx -y @modelcontextprotocol/server-filesystem .", "mcptest",
		"files.read_text_file", "files.read",
	)
	r.follow("../../docs/guide.md")
	if err := model.Err(); err != nil {
		t.Error(err)
	}
}

func newReader(t *testing.T) *reader {
	env, err := homeVariables(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return &reader{t: t, dir: t.TempDir(), env: append(env, "PATH="+os.Getenv("PATH")), standIns: strings.NewReplacer()}
}

func (r *reader) follow(page string) {
	text, err := os.ReadFile(page)
	if err != nil {
		r.t.Fatal(err)
	}
	commands := 0
	// Doubling the blank line lets one block follow another directly.
	for _, block := range guideBlock.FindAllStringSubmatch(strings.ReplaceAll(string(text), "```\n\n", "```\n\n\n"), -1) {
		sentence, language, body := block[1], block[2], block[3]
		if named := namedFile.FindStringSubmatch(sentence); named != nil {
			r.edit(filepath.Join(r.dir, named[2]), edits[named[1]], body)
		}
		if language != "console" {
			continue
		}
		for _, step := range regexp.MustCompile(`(?m)^\$ `).Split(body, -1)[1:] {
			r.run(step)
			commands++
		}
	}
	if shown := strings.Count(string(text), "\n$ "); commands == 0 || commands != shown {
		r.t.Errorf("%d of the %d commands in %s were run", commands, shown, page)
	}
}

func (r *reader) edit(path string, edit func(old, block string) string, block string) {
	old, _ := os.ReadFile(path) // most are new
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(edit(string(old), block)), 0o644)); err != nil {
		r.t.Fatal(err)
	}
}

// run takes a command and the lines that the page shows after it.
func (r *reader) run(step string) {
	end := commandEnd.FindStringIndex(step)
	line, want := step[:end[0]], step[end[1]:]
	wantStatus, _ := strconv.Atoi(commandEnd.FindStringSubmatch(step)[1]) // none is 0

	shell := exec.Command("sh", "-c", r.standIns.Replace(line))
	shell.Dir, shell.Env = r.dir, r.env
	got, err := shell.CombinedOutput()
	if status := shell.ProcessState.ExitCode(); status != wantStatus {
		r.t.Fatalf("$ %s\n%s\nexit status %d (%v), want %d", line, got, status, err, wantStatus)
	}
	if !shownOutput(want).Match(got) {
		r.t.Errorf("$ %s\nprints:\n%s\nbut the page shows:\n%s", line, got, want)
	}
	if _, folder, ok := strings.Cut(line, "&& cd "); ok {
		r.dir = filepath.Join(r.dir, folder)
	}
}

// shownOutput lets … stand for a part of its line or, alone, for any lines.
func shownOutput(shown string) *regexp.Regexp {
	pattern := regexp.MustCompile(`(?m)^…\n`).ReplaceAllLiteralString(regexp.QuoteMeta(shown), `(?:.*\n)*`)
	return regexp.MustCompile(`\A` + strings.ReplaceAll(pattern, "…", ".*") + `\z`)
}
