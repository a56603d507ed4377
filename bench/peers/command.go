package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"cordon/bench/internal/scratch"
	"cordon/bench/internal/timing"
)

// A large workspace has folders × filesInFolder files, three levels deep.
const folders, filesInFolder = 5000, 20

// srtSettings let a command write the workspace and reach no host, as Codex's do.
const srtSettings = `{"network": {"allowedDomains": [], "deniedDomains": []}, "filesystem": {"denyRead": [], "allowWrite": ["."], "denyWrite": []}}`

// commands runs true under the default grant, which stages it.
func (b *bench) commands() ([]row, error) {
	if runtime.GOOS != "linux" {
		b.notes = append(b.notes, "This system confines no command.")
		return nil, nil
	}
	small, smallErr := scratch.NewHome(filepath.Join(b.dir, "small"), "")
	large, largeErr := scratch.NewHome(filepath.Join(b.dir, "large"), "")
	if err := errors.Join(smallErr, largeErr); err != nil {
		return nil, err
	}
	if err := errors.Join(fill(small.Workspace, 5), fill(large.Workspace, folders), scratch.Write(filepath.Join(small.Home, ".srt-settings.json"), srtSettings)); err != nil {
		return nil, err
	}
	inSmall := &timing.Contender{Name: "the same among 100 files", Batch: 3, Call: scratch.Expect("", b.cordon(small, "run", "proc.run", "true"))}
	inLarge := &timing.Contender{Name: "Cordon", Batch: 3, Call: scratch.Expect("", b.cordon(large, "run", "proc.run", "true"))}
	codex := &timing.Contender{Name: "`codex sandbox`, as npm installs it", Batch: 3}
	bareCodex := &timing.Contender{Name: "the same without its Node launcher", Batch: 3}
	srt := &timing.Contender{Name: "`srt`"}
	if program := b.find("codex"); program != "" {
		codex.Call = scratch.Expect("", process(small, program, "sandbox", "-P", ":workspace", "true"))
		if launched := launchedBy(program); launched != "" {
			bareCodex.Call = scratch.Expect("", process(small, launched, "sandbox", "-P", ":workspace", "true"))
		}
	}
	if program := b.find("srt"); program != "" {
		srt.Call = scratch.Expect("", process(small, program, "true"))
	}
	atPrompt := &timing.Contender{Name: "Cordon", Batch: 10}
	err := small.InSession(func(s scratch.Session) error {
		atPrompt.Call = scratch.Expect("", func() (string, error) { return s.Output("~run true", nil) })
		return b.race(inSmall, inLarge, atPrompt, codex, bareCodex, srt)
	})
	return []row{
		{work: "One `cordon run proc.run true` among 100 files", cordon: inSmall, peer: codex, atMost: 1.5},
		{cordon: inSmall, peer: bareCodex, atMost: 1.5},
		{cordon: inSmall, peer: srt},
		{work: "The same among 100,000 files", cordon: inLarge, peer: inSmall, atMost: 2.5},
		{work: "`~run true` at a running prompt", cordon: atPrompt, peer: codex, atMost: 0.5},
		{cordon: atPrompt, peer: bareCodex, atMost: 0.5},
	}, err
}

// launchedBy returns the native program that npm's codex starts, or "".
func launchedBy(launcher string) string {
	script, _ := filepath.EvalSymlinks(launcher)
	for _, packages := range []string{"../../..", "../../node_modules/@openai"} {
		if found, _ := filepath.Glob(filepath.Join(script, packages, "codex-*/vendor/*/bin/codex")); len(found) > 0 {
			return found[0]
		}
	}
	return ""
}

// fill makes count folders of source files, and a file that is denied.
func fill(workspace string, count int) error {
	for i := range count * filesInFolder {
		folder := i / filesInFolder
		if err := scratch.Write(filepath.Join(workspace, fmt.Sprintf("part%d/package%d/file%d.go", folder/50, folder, i)), ""); err != nil {
			return err
		}
	}
	return scratch.Write(filepath.Join(workspace, ".env"), "A=1\n")
}

// testRun runs the tests of a real library, one that Cordon depends on, with warm build caches.
func (b *bench) testRun() ([]row, error) {
	if runtime.GOOS != "linux" {
		return nil, nil
	}
	home, err := scratch.NewHome(filepath.Join(b.dir, "library"), "")
	if err != nil {
		return nil, err
	}
	source, err := output(exec.Command("go", "list", "-m", "-f", "{{.Dir}}", "github.com/rivo/uniseg"))
	if err != nil {
		return nil, err
	}
	if err := os.CopyFS(home.Workspace, os.DirFS(strings.TrimSpace(source))); err != nil {
		return nil, err
	}
	passes := func(run func() (string, error)) func() error {
		return func() error {
			printed, err := run()
			if err == nil && !strings.HasPrefix(printed, "ok ") {
				err = fmt.Errorf("the tests printed %.200q", printed)
			}
			return err
		}
	}
	argv := []string{"go", "test", "-count=1", "."}
	cordon := &timing.Contender{Name: "Cordon", Call: passes(b.cordon(home, append([]string{"run", "proc.run"}, argv...)...))}
	native := &timing.Contender{Name: "the same without Cordon", Call: passes(process(home, argv...))}
	return []row{{work: "`go test` of rivo/uniseg, whole process", cordon: cordon, peer: native, atMost: 1.2}}, b.race(cordon, native)
}
