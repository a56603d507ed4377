package main

import (
	"strings"
	"testing"

	"cordon/internal/dev/testenv"
)

// The run itself fails on a wrong result, and on anything left after closing.
func TestSmallLoad(t *testing.T) {
	if hasSandbox {
		testenv.Require(t, "bwrap")
	}
	r, err := plan{calls: 900, skills: 2, parallel: 8}.run(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	want := [...]int64{891, 9, 0, 0, 0}
	if hasSandbox {
		want = [...]int64{792, 9, 9, 88, 2}
	}
	if want != [...]int64{r.answered.Load(), r.killed.Load(), r.commands.Load(), r.served.Load(), r.crashed.Load()} {
		t.Errorf("the run did other work than planned:\n%s", r)
	}
	if !hasSandbox {
		return
	}
	if len(r.samples) != stages {
		t.Fatalf("got %d samples, want %d", len(r.samples), stages)
	}
	const forSandboxes = 12 // the server's, that of a command that has just ended, and their keeper
	for _, u := range r.samples {
		if u.processes < 1 || u.processes > r.skills*r.parallel+forSandboxes || u.hostMemory == 0 || u.processMemory == 0 || u.processDescriptors == 0 || u.mounts == 0 {
			t.Errorf("a sample is empty, or has more processes than were ever needed: %+v", u)
		}
	}
}

func TestGrowthIsNoticed(t *testing.T) {
	steady := usage{hostMemory: 50 << 10, hostDescriptors: 260, hostThreads: 70, processes: 64, processMemory: 900 << 10, processDescriptors: 400, mounts: 120}
	run := func(change func(u *usage, stage int)) error {
		samples := make([]usage, stages)
		for stage := range samples {
			samples[stage] = steady
			change(&samples[stage], stage)
		}
		return grown(samples)
	}
	if err := run(func(u *usage, stage int) { u.processes = min(64, 20*stage) }); err != nil {
		t.Errorf("a pool that fills was taken for a leak: %v", err)
	}
	const calls, kills = 100_000 / stages, 1000 / stages
	for name, leak := range map[string]func(*usage, int){
		"Host memory":       func(u *usage, stage int) { u.hostMemory += stage * calls },
		"Host descriptors":  func(u *usage, stage int) { u.hostDescriptors += stage * kills },
		"Host threads":      func(u *usage, stage int) { u.hostThreads += stage * kills },
		"Other processes":   func(u *usage, stage int) { u.processes += stage * kills },
		"Their memory":      func(u *usage, stage int) { u.processMemory += stage * kills << 10 },
		"Their descriptors": func(u *usage, stage int) { u.processDescriptors += stage * kills },
		"Mounts":            func(u *usage, stage int) { u.mounts += stage * kills },
	} {
		if err := run(leak); err == nil || !strings.HasPrefix(err.Error(), name) {
			t.Errorf("a leak of %s gave %v", name, err)
		}
	}
}
