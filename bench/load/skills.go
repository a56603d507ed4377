package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"cordon/bench/internal/scratch"
	"cordon/internal/dev/wasmbuild"
)

const blankIdentity = "module-number-????"

// Each module has a second name with a short time limit, which shares its
// workers. So a slow machine never kills a call that should have succeeded.
const skillSettings = `skill "s%[1]d" {
  source = %[2]q
  grant { read = [%[3]q] }
  limits {
    memory = "32MiB"
    output = "64KiB"
    time   = "10m"
  }
}

skill "hasty%[1]d" {
  source = %[2]q
  limits {
    memory = "32MiB"
    time   = "20ms"
  }
}
`

func identity(skill int) string { return fmt.Sprintf("module-number-%04d", skill) }
func fileOf(skill int) string   { return fmt.Sprintf("folder%d/file.txt", skill) }
func textOf(skill int) string   { return fmt.Sprintf("only skill %d may read this", skill) }

// installSkills makes a home with n modules that differ, each granted one file, and with the MCP server.
func installSkills(dir string, n int) (*scratch.Home, error) {
	ctx := context.Background()
	source, err := wasmbuild.Go(ctx, ".", "list", "-f", "{{.Dir}}", "cordon/bench/load/guest").Output()
	if err != nil {
		return nil, fmt.Errorf("finding the guest's source: %w; run this inside Cordon's repository", err)
	}
	blankFile := filepath.Join(dir, "modules", "blank.wasm")
	if err := wasmbuild.Reactor(ctx, strings.TrimSpace(string(source)), blankFile, os.Stderr); err != nil {
		return nil, err
	}
	blank, err := os.ReadFile(blankFile)
	if err != nil {
		return nil, err
	} else if bytes.Count(blank, []byte(blankIdentity)) != 1 {
		return nil, errors.New("the guest does not hold its blank identity exactly once")
	}
	var settings strings.Builder
	for skill := range n {
		file := filepath.Join(dir, "modules", identity(skill)+".wasm")
		if err := scratch.Write(file, strings.Replace(string(blank), blankIdentity, identity(skill), 1)); err != nil {
			return nil, err
		}
		fmt.Fprintf(&settings, skillSettings, skill, file, fileOf(skill))
	}
	programs, err := buildServer(dir)
	if err != nil {
		return nil, err
	}
	home, err := scratch.NewHome(filepath.Join(dir, "home"), settings.String()+programs)
	if err == nil {
		err = os.Mkdir(filepath.Join(home.Workspace, "out"), 0o700)
	}
	for skill := 0; skill < n && err == nil; skill++ {
		err = scratch.Write(filepath.Join(home.Workspace, fileOf(skill)), textOf(skill))
	}
	return home, err
}
