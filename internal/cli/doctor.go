package cli

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"cordon/internal/base/printable"
	"cordon/runtime"
)

// finding is one line of `cordon doctor`.
type finding struct {
	Name   string `json:"name"`
	OK     bool   `json:"ok"`
	Detail string `json:"detail"`
}

var wallPurposes = map[string]string{
	"landlock": "Landlock keeps workers from files",
	"seccomp":  "seccomp keeps workers from sockets and programs",
	"rlimits":  "resource limits cap a worker's memory",
	"bwrap":    "bubblewrap confines native commands, under a seccomp filter",
	"overlay":  "a command's writes are staged on an overlay, to be shown and undone",
	"limits":   "the kernel caps a command's processes; its memory and disk are measured five times a second",
}

func (a *app) doctorCommand() *cobra.Command {
	return &cobra.Command{
		Use: "doctor", Short: "Say which walls this machine has, and where Cordon keeps things",
		Args: argCount(0, 0),
		RunE: func(command *cobra.Command, _ []string) error {
			findings := []finding{{"wasm", true, "WebAssembly in a worker process keeps skills to their grants"}}
			rt := runtime.New(runtime.Options{StateDir: a.dirs.State})
			defer rt.Close()
			for _, wall := range rt.Walls(command.Context()) {
				findings = append(findings, finding{wall.Name, wall.Missing == "", cmp.Or(wall.Missing, wallPurposes[wall.Name])})
			}
			findings = append(findings, a.examineConfig()...)
			findings = append(findings, finding{"state", true, a.dirs.State}, finding{"cache", true, a.dirs.Cache})
			for _, f := range findings {
				if err := a.printFinding(f); err != nil {
					return err
				}
			}
			return a.printAppArmorSteps(findings)
		},
	}
}

func (a *app) examineConfig() []finding {
	cfg, err := a.loadConfig()
	if err != nil {
		return []finding{{"config", false, "it does not load; `cordon check` says why"}}
	}
	findings := []finding{{"config", true, cmp.Or(strings.Join(cfg.Files, ", "), "the defaults; your own file would be "+cfg.UserFile)}}
	if cfg.Untrusted != nil {
		findings = append(findings, finding{"trust", false, distrust(cfg.Untrusted)})
	}
	switch m, ok := cfg.DefaultModel(); {
	case !ok:
		return append(findings, finding{"model", false, "no default model; `cordon init` sets one up"})
	case m.APIKeyEnv != "" && os.Getenv(m.APIKeyEnv) == "":
		return append(findings, finding{"model", false, fmt.Sprintf("%s needs a key in %s", m.ID, m.APIKeyEnv)})
	default:
		return append(findings, finding{"model", true, m.ID + " at " + m.BaseURL + " (not contacted)"})
	}
}

func (a *app) printFinding(f finding) error {
	if a.json {
		return printJSON(a, f)
	}
	state := "ok"
	if !f.OK {
		state = "missing"
	}
	return a.printf("%-9s %-8s %s\n", f.Name, state, printable.Line(f.Detail))
}
