package main

import (
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"time"

	"cordon/bench/internal/timing"
)

// A row sets Cordon against one peer. It has one of the targets, or neither.
type row struct {
	work         string
	cordon, peer *timing.Contender
	// faster is how many times faster Cordon must be at least, and atMost how
	// many times the peer's time it may take.
	faster, atMost float64
	// more is how much longer than the peer it may take.
	more time.Duration
	// figure stands in place of the contenders where it is no time that is measured.
	figure *figure
}

// A figure is Cordon's result and its target, in words.
type figure struct {
	got, target string
	met         bool
}

func verdict(met bool) string {
	if met {
		return "met"
	}
	return "**missed**"
}

func (r row) cells() []string {
	if f := r.figure; f != nil {
		return []string{r.work, f.got, "", "", "", f.target, verdict(f.met)}
	}
	if r.more > 0 {
		extra := r.cordon.Beyond(r.peer)
		return []string{
			r.work, r.cordon.String(), r.peer.Name, r.peer.String(),
			fmt.Sprintf("%+.2f ms", extra.Seconds()*1000), fmt.Sprintf("at most %g ms more", r.more.Seconds()*1000), verdict(extra <= r.more),
		}
	}
	target := "none"
	if r.faster > 0 {
		target = fmt.Sprintf("at least %g× faster", r.faster)
	} else if r.atMost > 0 {
		target = fmt.Sprintf("at most %g×", r.atMost)
	}
	if skipped(r.peer) {
		return []string{r.work, r.cordon.String(), r.peer.Name, "", "", target, "skipped"}
	}
	share := r.cordon.Over(r.peer)
	ratio, result := fmt.Sprintf("%.2f×", share), "met"
	if r.faster > 0 {
		ratio = fmt.Sprintf("%.1f× faster", 1/share)
	}
	switch {
	case r.faster == 0 && r.atMost == 0:
		result = ""
	case r.faster > 0 && 1/share < r.faster, r.atMost > 0 && share > r.atMost:
		result = verdict(false)
	}
	return []string{r.work, r.cordon.String(), r.peer.Name, r.peer.String(), ratio, target, result}
}

func table(rows []row) string {
	var out strings.Builder
	out.WriteString("| Work | Cordon | Peer | Peer's time | Ratio | Target | Result |\n|---|---|---|---|---|---|---|\n")
	for i, r := range rows {
		cells := r.cells()
		if i > 0 && r.figure == nil && r.cordon == rows[i-1].cordon {
			cells[0], cells[1] = "", ""
		}
		fmt.Fprintf(&out, "| %s |\n", strings.Join(cells, " | "))
	}
	return out.String()
}

// conditions says what the figures were taken on.
func (b *bench) conditions() string {
	machine := []string{fmt.Sprintf("%d cores", runtime.NumCPU()), runtime.GOOS + "/" + runtime.GOARCH, runtime.Version()}
	cpus, _ := os.ReadFile("/proc/cpuinfo") // only Linux has it
	if _, rest, ok := strings.Cut(string(cpus), "model name\t: "); ok {
		model, _, _ := strings.Cut(rest, "\n")
		machine[0] += " of " + model
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		for _, dep := range info.Deps {
			if dep.Path == "github.com/tetratelabs/wazero" || dep.Path == "github.com/extism/go-sdk" {
				machine = append(machine, strings.TrimPrefix(dep.Path, "github.com/")+" "+dep.Version)
			}
		}
	}
	lines := []string{fmt.Sprintf("Medians of %d rounds, with quartiles. %s.", b.rounds, strings.Join(machine, ", "))}
	if runtime.GOOS != "linux" {
		lines = append(lines, "This system has no second wall.")
	}
	return strings.Join(append(lines, b.notes...), "\n") + "\n"
}
