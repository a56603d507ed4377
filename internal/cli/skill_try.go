package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"cordon/config"
	"cordon/internal/agent/conversation"
	"cordon/internal/audit"
	"cordon/internal/base/printable"
	"cordon/internal/catalog"
	"cordon/internal/cli/exit"
	"cordon/internal/gate"
	"cordon/internal/skill/registry"
)

// testedCall is the JSON of `cordon skill test`, for one test block.
type testedCall struct {
	Name     string   `json:"name"`
	Origin   string   `json:"origin"`
	OK       bool     `json:"ok"`
	Problems []string `json:"problems"`
}

func (a *app) skillTestCommand() *cobra.Command {
	return &cobra.Command{
		Use: "test [DIR]", Short: "Run the test blocks of a skill's skill.hcl against its built form",
		Long: "Run the test blocks of a skill's skill.hcl against its built form, in the sandbox. Each has an empty workspace\n" +
			"of its own, in which the skill may read and write what it requests. Any other right needs a grant in agent.hcl.",
		Args: argCount(0, 1),
		RunE: func(command *cobra.Command, args []string) error {
			c, err := a.inspectCall()
			if err != nil {
				return err
			}
			c, name, err := c.WithFolder(filepath.Join(append(args, ".")...))
			if err != nil {
				return err
			}
			return a.testSkill(command.Context(), c, c.Skills.Get(name))
		},
	}
}

func (a *app) testSkill(ctx context.Context, c *catalog.Catalog, skill *registry.Skill) error {
	if _, err := skill.Digest(); err != nil {
		return err
	}
	manifest, _ := skill.Manifest()
	if manifest == nil || len(manifest.Tests) == 0 {
		return exit.Errorf(exit.Usage, "%s has no tests; add to its skill.hcl a block such as:\ntest \"greets\" {\n  args   = [\"Ada\"]\n  stdout = \"Hello, Ada!\\n\"\n}", skill.Name)
	}
	g := gate.New(c, gate.Options{Yes: a.yes, Warn: a.terminal.Warn})
	defer g.Close()
	failed := 0
	for _, test := range manifest.Tests {
		problems, err := a.runSkillTest(ctx, g, c, skill.Name, test)
		if err != nil {
			return err
		}
		if len(problems) > 0 {
			failed++
		}
		if err := a.printTestedCall(testedCall{test.Name, test.Origin, len(problems) == 0, append([]string{}, problems...)}); err != nil {
			return err
		}
	}
	if failed > 0 {
		return exit.Errorf(exit.Failed, "%d of %d tests failed", failed, len(manifest.Tests))
	}
	return nil
}

func (a *app) printTestedCall(t testedCall) error {
	if a.json {
		return printJSON(a, t)
	} else if t.OK {
		return a.printf("ok    %s\n", printable.Line(t.Name))
	}
	problems := strings.ReplaceAll(printable.Text(strings.Join(t.Problems, "\n")), "\n", "\n      ")
	return a.printf("FAIL  %s (%s)\n      %s\n", printable.Line(t.Name), printable.Line(t.Origin), problems)
}

// runSkillTest returns how the call differs from what the test expects.
func (a *app) runSkillTest(ctx context.Context, g *gate.Gate, c *catalog.Catalog, name string, test config.SkillTest) ([]string, error) {
	dir, err := os.MkdirTemp("", "cordon-test-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	for file, text := range test.Files {
		file = filepath.Join(dir, file)
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o777), os.WriteFile(file, []byte(text), 0o666)); err != nil {
			return nil, fmt.Errorf("%s: %w", test.Origin, err)
		}
	}
	if c, err = c.InScratch(name, dir); err != nil {
		return nil, err
	}
	g.Use(c)
	words := make([]registry.Word, len(test.Args))
	for i, arg := range test.Args {
		words[i].Text = arg
	}
	var stdout, stderr bytes.Buffer
	skill := c.Skills.Get(name)
	arguments, err := skill.Bind(words, registry.Place{Workspace: c.Config.Workspace})
	if err == nil {
		err = g.Call(ctx, gate.Request{
			Caller: gate.Caller{Asker: audit.Person, Scope: gate.NewScope(conversation.Unsaved()), Person: a.terminal},
			Skill:  skill, Arguments: arguments, Stdin: strings.NewReader(test.Stdin), Stdout: &stdout, Stderr: &stderr,
		}).Err
	}
	if err != nil {
		stderr.WriteString(err.Error())
	}
	return append(compareStreams(test, exit.Code(err), stdout.String(), stderr.String()), compareFiles(test, dir)...), ctx.Err()
}

func compareStreams(test config.SkillTest, status int, stdout, stderr string) (problems []string) {
	if status != test.Exit {
		problems = append(problems, strings.TrimSpace(fmt.Sprintf("exit status %d, want %d\n%.4000s", status, test.Exit, stderr)))
	}
	if test.Stdout != nil && stdout != *test.Stdout {
		problems = append(problems, fmt.Sprintf("stdout is %.2000q, want %q", stdout, *test.Stdout))
	}
	if !strings.Contains(stdout, test.StdoutContains) {
		problems = append(problems, fmt.Sprintf("stdout is %.2000q, which lacks %q", stdout, test.StdoutContains))
	}
	if !strings.Contains(stderr, test.StderrContains) {
		problems = append(problems, fmt.Sprintf("stderr is %.2000q, which lacks %q", stderr, test.StderrContains))
	}
	return problems
}

// compareFiles follows no link out of dir, since a program can leave one.
func compareFiles(test config.SkillTest, dir string) (problems []string) {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return []string{err.Error()}
	}
	defer root.Close()
	for _, name := range slices.Sorted(maps.Keys(test.FilesAfter)) {
		if text, err := root.ReadFile(name); err != nil {
			problems = append(problems, name+" was not written")
		} else if want := test.FilesAfter[name]; string(text) != want {
			problems = append(problems, fmt.Sprintf("%s is %.2000q, want %q", name, text, want))
		}
	}
	return problems
}
