package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"cordon/internal/catalog"
	"cordon/internal/cli/exit"
	"cordon/internal/gate"
	"cordon/internal/session"
	"cordon/router"
)

// sessionFlags say how to open a session.
type sessionFlags struct {
	agent, model, resume string
	latest, noSave       bool
	draft                bool
	interactive          bool
}

func (a *app) promptCommand() *cobra.Command {
	var line string
	var f sessionFlags
	command := &cobra.Command{
		Use: "cordon", Short: "An agent whose skills run in a sandbox", Version: version(),
		Example: "  cordon -p '~search TODO'\n  git diff | cordon -p 'review this'\n  cordon run file.read README.md --lines 1-20",
		Args: func(command *cobra.Command, args []string) error {
			if f.resume == pickConversation && len(args) == 1 { // pflag wants --resume=ID, people write --resume ID
				f.resume, args = args[0], nil
			}
			return noSubcommand(command, args)
		},
		RunE: func(command *cobra.Command, _ []string) error {
			ctx, single := command.Context(), command.Flags().Changed("prompt")
			f.interactive = !single && a.terminal.Interactive()
			return a.inSession(ctx, f, func(s *opened) error {
				if f.interactive {
					return a.converse(ctx, s)
				}
				for _, problem := range s.Catalog.Problems() {
					a.terminal.Warn(problem)
				}
				if single {
					return a.report(s.Do(ctx, line, a.stdin(ctx)))
				}
				return a.eachLine(ctx, func(line string) (bool, error) {
					err := a.report(s.Do(ctx, line, nil))
					return !s.Ended(), err
				})
			})
		},
	}
	flags := command.Flags()
	flags.StringVarP(&line, "prompt", "p", "", "take one `LINE` of input, then exit; piped stdin is its data")
	flags.StringVar(&f.agent, "agent", "", "use the agent block with this `NAME`")
	flags.StringVar(&f.model, "model", "", "use the model block with this `NAME`")
	flags.BoolVarP(&f.latest, "continue", "c", false, "go on with this workspace's last conversation")
	flags.StringVar(&f.resume, "resume", "", "go on with the conversation that has this `ID`, or choose one")
	flags.Lookup("resume").NoOptDefVal = pickConversation
	flags.BoolVar(&f.noSave, "no-save", false, "save neither a new conversation nor the typed lines")
	flags.BoolVar(&f.draft, "draft", false, draftFlagHelp)
	command.MarkFlagsMutuallyExclusive("continue", "resume", "no-save")
	return command
}

// opened is a session with what it runs on.
type opened struct {
	*session.Session
	gate *gate.Gate
}

func (a *app) inSession(ctx context.Context, f sessionFlags, use func(*opened) error) error {
	load := func(ctx context.Context) (*catalog.Catalog, error) { return a.runnable(ctx, f.interactive) }
	c, err := load(ctx)
	if err != nil {
		return a.reportNoSession(err)
	}
	s := &opened{}
	s.gate = gate.New(c, gate.Options{Yes: a.yes, LeaveDraft: f.draft, Warn: a.terminal.Warn, Note: a.terminal.Note, OnCompile: func(skill string) func() {
		return a.terminal.Spinner("compiling " + skill + " (first use only)")
	}})
	defer s.gate.Close()
	conversation, err := a.earlierConversation(ctx, c, f)
	if err == nil {
		s.Session, err = session.New(session.Options{
			Terminal: a.terminal, Catalog: c, Gate: s.gate, Conversation: conversation, Reload: load,
			Agent: f.agent, Model: f.model, Capture: a.json, NoSave: f.noSave, AtPrompt: f.interactive,
		})
	}
	if err != nil {
		return a.reportNoSession(err)
	}
	defer s.Close()
	return use(s)
}

// report prints a result if it was captured, and turns it into the exit code.
func (a *app) report(result session.Result) error {
	if a.json {
		if err := printJSON(a, result); err != nil {
			return err
		}
	}
	if result.OK {
		return nil
	}
	return exit.Shown(exit.With(result.Exit, errors.New(result.Error)))
}

// reportNoSession gives a script its one object even when no input was routed.
func (a *app) reportNoSession(err error) error {
	if a.json {
		return errors.Join(err, printJSON(a, session.Result{Branch: router.BranchUnknown, Exit: exit.Code(err), Error: err.Error()}))
	}
	return err
}
