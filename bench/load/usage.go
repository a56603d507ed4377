package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// allowedGrowth leaves room for the garbage collector's timing, and for which
// workers happen to be alive. A leak in the host of 1 KiB a call, or of one
// descriptor or process for each kill, is well past it.
const allowedGrowth = 1.2

// usage is what this process, the host, and the processes below it hold. Memory is in KiB.
type usage struct {
	hostMemory, hostDescriptors, hostThreads     int
	processes, processMemory, processDescriptors int
	mounts                                       int
}

// A trend is one measure's median in each quarter of the run.
type trend struct {
	name     string
	quarters [4]int
}

func trends(samples []usage) []trend {
	of := func(name string, value func(usage) int) trend {
		t := trend{name: name}
		for i := range t.quarters {
			var values []int
			for _, u := range samples[len(samples)*i/4 : len(samples)*(i+1)/4] {
				values = append(values, value(u))
			}
			slices.Sort(values)
			t.quarters[i] = values[len(values)/2]
		}
		return t
	}
	if len(samples) == 0 {
		return nil
	}
	return []trend{
		of("Host memory, MiB", func(u usage) int { return u.hostMemory >> 10 }),
		of("Host descriptors", func(u usage) int { return u.hostDescriptors }),
		of("Host threads", func(u usage) int { return u.hostThreads }),
		of("Other processes", func(u usage) int { return u.processes }),
		of("Their memory, MiB", func(u usage) int { return u.processMemory >> 10 }),
		of("Their descriptors", func(u usage) int { return u.processDescriptors }),
		of("Mounts", func(u usage) int { return u.mounts }),
	}
}

// grown compares the last quarter with the second: in the first, the pool fills.
func grown(samples []usage) error {
	var faults []error
	for _, t := range trends(samples) {
		if early, late := t.quarters[1], t.quarters[3]; float64(late) > allowedGrowth*float64(early) {
			faults = append(faults, fmt.Errorf("%s: grew from %d to %d", t.name, early, late))
		}
	}
	return errors.Join(faults...)
}

func usageTable(samples []usage) string {
	if len(samples) == 0 {
		return "Memory, descriptors, mounts and processes are sampled only on Linux.\n"
	}
	table := "| Quarter of the run | 1 | 2 | 3 | 4 |\n|---|---|---|---|---|\n"
	for _, t := range trends(samples) {
		table += fmt.Sprintf("| %s | %s |\n", t.name, strings.ReplaceAll(strings.Trim(fmt.Sprint(t.quarters), "[]"), " ", " | "))
	}
	return table
}
