package cli

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"cordon/internal/audit"
	"cordon/internal/base/printable"
	"cordon/internal/cli/exit"
)

// lastConversation stands for the newest ID in the log.
const lastConversation = "last"

func auditKinds() string {
	var names []string
	for _, kind := range audit.Kinds {
		names = append(names, string(kind))
	}
	last := len(names) - 1
	return strings.Join(names[:last], ", ") + " or " + names[last]
}

func (a *app) auditCommand() *cobra.Command {
	var filter audit.Filter
	var since time.Duration
	var dir string
	command := &cobra.Command{
		Use: "audit", Short: "Show what skills did and were refused",
		Example: "  cordon audit --denied --since 24h\n  cordon audit --conversation last\n  cordon --json audit --skill web.fetch -n 20",
		Args:    noSubcommand,
		RunE: func(command *cobra.Command, _ []string) error {
			switch {
			case filter.Kind != "" && !slices.Contains(audit.Kinds, filter.Kind):
				return exit.Errorf(exit.Usage, "--kind is %s", auditKinds())
			case since < 0 || filter.Last < 0:
				return exit.Errorf(exit.Usage, "--since and --last cannot be negative")
			case command.Flags().Changed("conversation") && filter.Conversation == "":
				return exit.Errorf(exit.Usage, "--conversation is empty; give an ID, or %q", lastConversation)
			case since > 0:
				filter.Since = time.Now().Add(-since)
			}
			folder, err := a.auditFolder(command, dir)
			if err != nil {
				return err
			}
			return a.showAudit(folder, filter)
		},
	}
	command.PersistentFlags().StringVar(&dir, "dir", "", "read the log in `FOLDER`, such as another person's, instead of your own")
	flags := command.Flags()
	flags.StringVar(&filter.Skill, "skill", "", "only the skill with this `NAME`")
	flags.StringVar((*string)(&filter.Kind), "kind", "", "only this `KIND`: "+auditKinds())
	flags.StringVar(&filter.Conversation, "conversation", "", "tell the story of the conversation with this `ID`, or of the \"last\"")
	flags.BoolVar(&filter.Denied, "denied", false, "only denials and limits")
	flags.DurationVar(&since, "since", 0, "only this far back, such as 90m or 24h")
	flags.IntVarP(&filter.Last, "last", "n", 0, "only the newest `COUNT`")
	command.AddCommand(a.auditVerifyCommand(&dir))
	return command
}

// auditFolder keeps a mistyped --dir from passing for an empty log.
func (a *app) auditFolder(command *cobra.Command, dir string) (string, error) {
	if !command.Flags().Changed("dir") {
		return a.dirs.State, nil
	}
	if _, err := os.Stat(audit.Path(dir)); dir == "" || err != nil {
		return "", exit.Errorf(exit.Usage, "--dir must name a folder with an audit.jsonl that you can read, and %q is none", dir)
	}
	return dir, nil
}

func (a *app) showAudit(dir string, filter audit.Filter) (err error) {
	if filter.Conversation != "" {
		filter.Conversation, err = findConversation(dir, filter.Conversation)
		if err != nil {
			return err
		}
	}
	records, damaged, err := audit.Read(dir, filter)
	switch {
	case err != nil:
		return err
	case damaged > 0:
		defer a.terminal.Warn(fmt.Sprintf("damaged lines passed over in %s: %d", audit.Path(dir), damaged))
	case len(records) == 0:
		a.terminal.Note("No records match.")
	}
	if filter.Conversation != "" && !a.json && len(records) > 0 {
		return a.printf("%s", audit.Story(records))
	}
	for _, record := range records {
		if a.json {
			err = printJSON(a, record)
		} else {
			err = a.printf("%s\n", record)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// findConversation returns the one ID that begins as typed.
func findConversation(dir, typed string) (string, error) {
	start := strings.ToLower(strings.TrimSpace(typed))
	wantsLast := start == lastConversation
	if wantsLast {
		start = ""
	}
	records, _, err := audit.Read(dir, audit.Filter{Conversation: start})
	if err != nil {
		return "", err
	}
	var ids []string
	for _, record := range records {
		if record.Conversation != "" {
			ids = append(ids, record.Conversation)
		}
	}
	distinct := slices.Compact(slices.Sorted(slices.Values(ids)))
	switch {
	case len(distinct) == 0:
		return "", exit.Errorf(exit.Usage, "the log has no conversation %q; `cordon audit` shows the ID at the end of each line", typed)
	case len(distinct) > 1 && !wantsLast:
		return "", exit.Errorf(exit.Usage, "%d conversations begin with %q; give more of the ID", len(distinct), typed)
	}
	return ids[len(ids)-1], nil
}

func (a *app) auditVerifyCommand(dir *string) *cobra.Command {
	var known, copyFile string
	command := &cobra.Command{
		Use: "verify", Short: "Check that no record was changed, removed or put in", Args: argCount(0, 0),
		Long: "Check the chain of hashes through the audit log. A break gives exit code 1.\n" +
			"To catch a log that was cut short or written anew, give --contains a hash that was kept elsewhere.",
		RunE: func(command *cobra.Command, _ []string) error {
			if command.Flags().Changed("contains") && known == "" {
				return exit.Errorf(exit.Usage, "--contains is empty; give a record's hash, or leave the flag out")
			}
			verify, path := audit.VerifyCopy, copyFile
			if !command.Flags().Changed("copy") {
				folder, err := a.auditFolder(command, *dir)
				if err != nil {
					return err
				}
				verify, path = audit.Verify, folder
			} else if command.Flags().Changed("dir") {
				return exit.Errorf(exit.Usage, "give --dir or --copy, not both")
			}
			v, err := verify(path, strings.ToLower(known))
			if err != nil {
				return err
			}
			if err := a.printVerification(v); err != nil || v.OK {
				return err
			}
			return exit.Errorf(exit.Failed, "the audit log is not as it was written")
		},
	}
	command.Flags().StringVar(&known, "contains", "", "fail unless a record has this `HASH`")
	command.Flags().StringVar(&copyFile, "copy", "", "check this `FILE`, a policy's copy, which people may share and join late")
	return command
}

func (a *app) printVerification(v audit.Verification) error {
	if a.json {
		return printJSON(a, v)
	}
	var text strings.Builder
	for _, p := range v.Problems {
		place := strings.TrimSuffix(fmt.Sprintf("%s:%d", p.File, p.Line), ":0")
		text.WriteString(printable.Line(place+": "+p.Summary) + "\n")
	}
	if v.OK && v.Chained > 0 {
		fmt.Fprintf(&text, "ok (chained records: %d, last hash: %s)\n", v.Chained, v.Head)
	} else if v.OK {
		text.WriteString("No record is chained yet.\n")
	}
	if v.Rotated {
		text.WriteString("Earlier records have rotated away.\n")
	}
	if v.Unchained > 0 {
		fmt.Fprintf(&text, "Records of format 1 can be read but not verified, as they have no hash: %d\n", v.Unchained)
	}
	return a.printf("%s", text.String())
}
