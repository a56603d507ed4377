package main

import (
	"os"

	"cordon/bench/internal/procs"
)

// sample counts all that descends from this process: workers, sandboxes and the MCP server.
func sample() (usage, error) {
	host := procs.Process(os.Getpid())
	others, err := host.Descendants()
	u := usage{
		hostMemory: host.Number("status", "VmRSS"), hostThreads: host.Number("status", "Threads"), hostDescriptors: host.Descriptors(),
		processes: len(others), mounts: procs.Mounts(append(others, host)),
	}
	for _, p := range others {
		u.processMemory += p.Number("smaps_rollup", "Pss") // shared pages count once
		u.processDescriptors += p.Descriptors()
	}
	return u, err
}
