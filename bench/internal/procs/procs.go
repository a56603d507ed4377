// Package procs reads what processes hold, from Linux's /proc. One that has ended holds nothing.
package procs

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"strings"
)

// A Process is known by its id.
type Process int

func (p Process) path(name string) string { return fmt.Sprintf("/proc/%d/%s", p, name) }

// Descendants returns all that p has started, and that those have, dead or alive.
func (p Process) Descendants() ([]Process, error) {
	entries, err := os.ReadDir("/proc")
	children := map[Process][]Process{}
	for _, entry := range entries {
		if id, err := strconv.Atoi(entry.Name()); err == nil {
			parent := Process(Process(id).Number("status", "PPid"))
			children[parent] = append(children[parent], Process(id))
		}
	}
	all := children[p]
	for i := 0; i < len(all); i++ {
		all = append(all, children[all[i]]...)
	}
	return all, err
}

// Number returns that of a line such as "VmRSS:  123 kB" in one of p's files.
func (p Process) Number(file, name string) (n int) {
	text, _ := os.ReadFile(p.path(file))
	_, rest, _ := strings.Cut(string(text), "\n"+name+":")
	_, _ = fmt.Sscan(rest, &n)
	return n
}

// Descriptors counts p's open files.
func (p Process) Descriptors() int {
	entries, _ := os.ReadDir(p.path("fd"))
	return len(entries)
}

// Mounts counts the mounts of each namespace that one of the processes is in.
func Mounts(processes []Process) (count int) {
	seen := map[string]bool{}
	for _, p := range processes {
		if namespace, err := os.Readlink(p.path("ns/mnt")); err == nil && !seen[namespace] {
			seen[namespace] = true
			table, _ := os.ReadFile(p.path("mountinfo"))
			count += bytes.Count(table, []byte("\n"))
		}
	}
	return count
}
