package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"cordon/internal/base/hclfile"
	"cordon/internal/base/hostpath"
	"cordon/internal/base/printable"
	"cordon/internal/base/textfile"
	"cordon/internal/catalog/hcledit"
	"cordon/internal/cli/exit"
)

// formatted is the JSON of `cordon fmt`, for one file.
type formatted struct {
	File string `json:"file"`
	// Changed is true, with --check, for a file that would change.
	Changed bool   `json:"changed"`
	Error   string `json:"error,omitempty"`
}

func (a *app) fmtCommand() *cobra.Command {
	var check bool
	command := &cobra.Command{
		Use: "fmt [PATH…]", Short: "Lay out HCL files in the standard way",
		Long: "Lay out HCL files in the standard way, and print the name of each that changes. A folder stands for the .hcl files\n" +
			"directly in it. With no path it takes the project's agent.hcl and each --policy. A trusted project stays trusted.",
		RunE: func(_ *cobra.Command, paths []string) error {
			files, err := a.filesToFormat(paths)
			if err != nil {
				return exit.With(exit.Usage, err)
			}
			var failures []error
			var untidy bool
			for _, file := range files {
				result := formatted{File: file}
				if result.Changed, err = a.format(file, check); err != nil {
					result.Error, failures = err.Error(), append(failures, err)
				}
				untidy = untidy || result.Changed
				if err := a.printFormatted(result); err != nil {
					return err
				}
			}
			if failures == nil && check && untidy {
				return exit.Errorf(exit.Failed, "some files are not laid out in the standard way; run `cordon fmt` on them")
			}
			return exit.With(exit.Usage, errors.Join(failures...))
		},
	}
	command.Flags().BoolVar(&check, "check", false, "change nothing, and exit 1 if a file would change")
	return command
}

func (a *app) printFormatted(result formatted) error {
	if a.json {
		return printJSON(a, result)
	} else if result.Changed {
		return a.printf("%s\n", printable.Line(result.File))
	}
	return nil
}

func (a *app) filesToFormat(paths []string) (files []string, err error) {
	if len(paths) == 0 {
		project := a.configFile
		if project == "" {
			project = nearestAgentFile(".")
		}
		if project != "" {
			files = append(files, project)
		}
		files = append(files, a.policies...)
		if len(files) == 0 {
			return nil, errors.New("there is no agent.hcl in this folder or above it; name the files to lay out")
		}
	}
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			files = append(files, path)
			continue
		}
		entries, err := os.ReadDir(path)
		if err != nil {
			return nil, err
		}
		entries = slices.DeleteFunc(entries, func(entry os.DirEntry) bool {
			return !entry.Type().IsRegular() || !strings.EqualFold(filepath.Ext(entry.Name()), ".hcl")
		})
		if len(entries) == 0 {
			return nil, fmt.Errorf("there is no .hcl file in %s", printable.Line(path))
		}
		for _, entry := range entries {
			files = append(files, filepath.Join(path, entry.Name()))
		}
	}
	return files, nil
}

func (a *app) format(file string, check bool) (changed bool, err error) {
	text, err := textfile.Read(file, hclfile.MaxSize)
	if err == nil {
		err = hclfile.CheckSyntax(file, text)
	}
	if err != nil || string(hcledit.Format([]byte(text))) == text {
		return false, err
	} else if check {
		return true, nil
	}
	write := func() error {
		return hcledit.Rewrite(file, func(text []byte) ([]byte, error) { return hcledit.Format(text), nil })
	}
	// Any other file is laid out even if it would not load.
	if cfg, failed := a.loadFrom(filepath.Dir(file)); failed == nil && hostpath.Same(cfg.ProjectFile, file) {
		err = cfg.Edit(cfg.ProjectFile, write)
	} else {
		err = write()
	}
	return err == nil, err
}
