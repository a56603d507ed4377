package session

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"cordon/internal/agent"
	"cordon/internal/agent/tools"
	"cordon/internal/audit"
	"cordon/internal/cli/exit"
	"cordon/internal/gate"
	"cordon/internal/skill/registry"
	"cordon/router"
)

// Run calls one skill with the words of a shell, as `cordon run` does.
func (s *Session) Run(ctx context.Context, name string, args []string, data io.Reader) Result {
	return s.handle(ctx, data, func(ctx context.Context, in *input) error {
		in.Branch, in.Name = router.BranchUnknown, name
		known := s.Catalog.Route("~" + name)
		if _, err := in.listServerOf(ctx, known.Name, known.Branch != router.BranchUnknown); err != nil {
			return err
		}
		skill, err := s.Catalog.Find(name)
		if err != nil {
			return err
		}
		in.Branch, in.Name = router.BranchSkill, skill.Name
		out := in.stdout()
		defer out.Close()
		if s.Catalog.Grants.Bounded(skill) {
			return in.runScript(ctx, skill, args, out)
		}
		return in.call(ctx, skill, plainWords(args), out)
	})
}

func (in *input) skill(ctx context.Context) error {
	skill := in.Catalog.Skills.Get(in.Name)
	if _, err := skill.Manifest(); err != nil {
		return err
	}
	if !skill.IsCode {
		if in.RawArgs == "--help" {
			return in.print(skill.Help(skill.Name))
		}
		prompt, err := tools.Instructions(skill, in.RawArgs)
		if err != nil {
			return err
		}
		t := turn{prompt: prompt, expansion: true}
		if in.Catalog.Grants.Bounded(skill) {
			t.bounded = skill
		}
		return in.turn(ctx, t)
	}
	if in.FollowUp == "" {
		out := in.stdout()
		defer out.Close()
		return in.call(ctx, skill, in.words(), out)
	}
	var output bytes.Buffer
	err := in.call(ctx, skill, in.words(), &output)
	_, _, noModel := in.choose("", "")
	if (err != nil || noModel != nil) && output.Len() > 0 {
		err = errors.Join(err, in.print(output.String()))
	}
	// A failure of the skill's own, such as of a test run, is what people ask about.
	failure, failed := errors.AsType[*gate.StatusError](err)
	if failed && exit.Code(err) == exit.Failed && output.Len() > 0 && noModel == nil {
		fmt.Fprintf(&output, "\n%v", failure)
	} else if err != nil {
		return err
	}
	if in.notes != "" { // else the model would take a cut result for the whole
		fmt.Fprintf(&output, "\n%s", in.notes)
	}
	in.data = nil // it was the skill's
	return in.turn(ctx, turn{prompt: in.FollowUp, data: []agent.Data{{Source: skill.Name, Text: output.String()}}})
}

func (in *input) words() []registry.Word {
	all := make([]registry.Word, len(in.Args))
	for i, arg := range in.Args {
		all[i] = registry.Word{Text: arg, Quoted: in.Quoted[i], FromAlias: i < in.AliasArgs}
	}
	return all
}

func (in *input) call(ctx context.Context, skill *registry.Skill, typed []registry.Word, stdout io.Writer) error {
	arguments, err := skill.Bind(typed, in.Catalog.Place)
	if errors.Is(err, registry.ErrHelp) {
		_, err = io.WriteString(stdout, skill.Help(in.Catalog.ShortName(skill.Name)))
		return err
	} else if err != nil {
		return err
	}
	stderr, said := in.Terminal.Stderr(), &stderrTail{}
	live, stop := in.Terminal.Progress(skill.Name)
	restore := in.outliveClosedPipes()
	report := in.Gate.Call(ctx, gate.Request{
		Caller: in.caller(audit.Person), Skill: skill, Arguments: arguments, CommandOutput: live,
		Stdin: in.data, Stdout: pipe{stdout, in.Session}, Stderr: io.MultiWriter(pipe{stderr, in.Session}, said),
	})
	restore()
	stop()
	stderr.Close()
	if report.Refused != "" {
		in.Terminal.Warn(report.Refused)
	}
	if report.Changed != "" && report.Drafted {
		in.Terminal.Note("Changed " + report.Changed + " in the draft, which is not applied yet.")
	} else if report.Changed != "" {
		in.Terminal.Note("Changed " + report.Changed + ".")
	}
	if message := strings.TrimSpace(string(said.text)); report.Err == nil {
		in.notes = message
	} else if message != "" && errors.As(report.Err, new(*gate.StatusError)) {
		return exit.Shown(fmt.Errorf("%s\n%w", message, report.Err))
	}
	return report.Err
}

// stderrTail keeps the end of a skill's stderr, for a Result.
type stderrTail struct{ text []byte }

func (w *stderrTail) Write(p []byte) (int, error) {
	const kept = 2048
	w.text = append(w.text, p[max(0, len(p)-kept):]...)
	w.text = w.text[max(0, len(w.text)-kept):]
	return len(p), nil
}
