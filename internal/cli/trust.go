package cli

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"cordon/internal/base/printable"
	"cordon/internal/base/trust"
	"cordon/internal/cli/exit"
	"cordon/internal/inspect/describe"
)

// trustReport is the JSON of `cordon trust` and `cordon trust revoke`.
type trustReport struct {
	File    string `json:"file"`
	Trusted bool   `json:"trusted"`
	// Changes is what the project does to the settings, and ChangedPaths what
	// differs from the content that was trusted before.
	Changes      []string `json:"changes"`
	ChangedPaths []string `json:"changed_paths"`
	// Editing lists the skills whose code may change without a new trust.
	Editing []string `json:"editing,omitempty"`
	// shown is Changes, or after an edit of the file alone, only what that does.
	shown []string
}

// trustEntry is the JSON of `cordon trust list`, for one project.
type trustEntry struct {
	File string `json:"file"`
	// State is "trusted", "changed", "missing" or "invalid".
	State     string    `json:"state"`
	TrustedAt time.Time `json:"trusted_at"`
}

func (a *app) trustCommand() *cobra.Command {
	var flags trustFlags
	command := &cobra.Command{
		Use: "trust [FOLDER]", Short: "Put a project's agent.hcl in effect",
		Long: "Print what the project's agent.hcl adds, changes and removes, and put it in effect. Trust covers the file,\n" +
			"its agent.lock and its local skills as they are now; a change to any of them ends it.",
		Args: argCount(0, 1),
		RunE: func(_ *cobra.Command, args []string) error { return a.trustProject(folderArgument(args), flags) },
	}
	command.Flags().BoolVar(&flags.dryRun, "dry-run", false, "print what would be trusted, and record nothing")
	command.Flags().StringArrayVar(&flags.editing, "editing", nil, "let the code of the skill in `DIR` change without a new trust, but not what it requests")
	command.Flags().BoolVar(&flags.doneEditing, "done-editing", false, "trust every skill's files as they are now, and end --editing")
	command.AddCommand(
		&cobra.Command{
			Use: "list", Short: "List the projects that you have trusted", Args: argCount(0, 0),
			RunE: func(*cobra.Command, []string) error { return a.listTrust() },
		},
		&cobra.Command{
			Use: "revoke [FOLDER]", Short: "End the trust in a project", Args: argCount(0, 1),
			RunE: func(_ *cobra.Command, args []string) error { return a.revokeTrust(folderArgument(args)) },
		},
	)
	return command
}

// folderArgument takes a project's agent.hcl for its folder.
func folderArgument(args []string) string {
	if len(args) == 0 {
		return "."
	} else if filepath.Base(args[0]) == "agent.hcl" {
		return filepath.Dir(args[0])
	}
	return args[0]
}

func (a *app) trustProject(dir string, flags trustFlags) error {
	if a.configFile != "" {
		return exit.Errorf(exit.Usage, "a file named with --config needs no trust; to trust a project, run `cordon trust FOLDER` without it")
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return exit.Errorf(exit.Usage, "%q is not a folder; write `cordon trust [FOLDER]`, `cordon trust list` or `cordon trust revoke`", dir)
	}
	cfg, err := a.loadFrom(dir)
	if err != nil {
		return err
	}
	project, err := flags.markEditing(cfg)
	if err != nil {
		return err
	}
	if project == nil {
		if cfg.ProjectFile != "" {
			return a.printTrust(trustReport{File: cfg.ProjectFile, Trusted: true, Editing: cfg.Editing()}, "Already trusted:")
		} else if file := nearestAgentFile(dir); file != "" { // the user's own file, or a copy of the default
			return a.printTrust(trustReport{File: file, Trusted: true}, "No trust is needed for")
		}
		return exit.Errorf(exit.Usage, "there is no agent.hcl in this folder or above it; `cordon init` writes one")
	}
	after, err := project.Preview()
	if err != nil {
		return err
	}
	report := trustReport{File: project.File, Changes: describe.Changes(cfg, after), ChangedPaths: project.ChangedPaths(), Editing: project.Editing()}
	report.shown = report.Changes
	if before := project.BeforeEdit(); before != nil {
		report.shown = describe.Changes(before, after)
	}
	if cfg.Untrusted == nil { // only the way of trusting changes
		report.ChangedPaths = nil
	}
	if flags.dryRun {
		return a.printTrust(report, "Not trusted yet:")
	}
	if err := project.Trust(); err != nil {
		return err
	}
	if flags.doneEditing {
		a.noteStalePins(after, project)
	}
	report.Trusted = true
	return a.printTrust(report, "Trusted")
}

func (a *app) printTrust(r trustReport, heading string) error {
	if a.json {
		r.Changes, r.ChangedPaths = append([]string{}, r.Changes...), append([]string{}, r.ChangedPaths...)
		return printJSON(a, r)
	}
	lines := append([]string{heading + " " + printable.Line(r.File)}, r.shown...)
	for _, path := range r.ChangedPaths {
		lines = append(lines, "differs from what was trusted before: "+printable.Line(path))
	}
	for _, dir := range r.Editing {
		lines = append(lines, "being edited, so its code may change but not its request: "+printable.Line(dir))
		lines = append(lines, requestOf(dir)...)
	}
	return a.printf("%s\n", strings.Join(lines, "\n  "))
}

func (a *app) listTrust() error {
	records, err := trust.Open(a.dirs.State).List()
	if err != nil {
		return exit.With(exit.Usage, err)
	}
	if len(records) == 0 && !a.json {
		a.terminal.Note("No project is trusted.")
	}
	for _, record := range records {
		entry := trustEntry{File: record.File, State: a.trustState(record.File), TrustedAt: record.TrustedAt}
		if a.json {
			err = printJSON(a, entry)
		} else {
			err = a.printf("%-7s  %s  %s\n", entry.State, entry.TrustedAt.Local().Format(time.DateOnly), printable.Line(entry.File))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (a *app) trustState(file string) string {
	if _, err := os.Lstat(file); err != nil {
		return "missing"
	}
	switch cfg, err := a.loadFrom(filepath.Dir(file)); {
	case err != nil:
		return "invalid"
	case cfg.ProjectFile != file:
		return "changed"
	}
	return "trusted"
}

func (a *app) revokeTrust(dir string) error {
	store := trust.Open(a.dirs.State)
	file, err := filepath.Abs(filepath.Join(dir, "agent.hcl"))
	if err != nil {
		return err
	}
	// The folder's own record comes first, since its file may be gone.
	for _, file := range []string{file, cmp.Or(nearestAgentFile(dir), file)} {
		if revoked, err := store.Revoke(file); err != nil {
			return err
		} else if revoked {
			return a.printTrust(trustReport{File: file}, "No longer trusted:")
		}
	}
	return exit.Errorf(exit.Usage, "no project is trusted at %s; see `cordon trust list`", printable.Line(filepath.Dir(file)))
}
