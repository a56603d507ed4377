// Package limits holds the default limits of a call.
package limits

import (
	"cmp"
	"time"
)

// Limits has the fields of config.Limits and runtime.Limits, which convert to it.
type Limits struct {
	Memory, Output, Disk       int64
	Time                       time.Duration
	CommandMemory, CommandDisk int64
	Processes                  int
}

// OrDefaults returns l with the default in place of each zero.
func (l Limits) OrDefaults() Limits {
	return Limits{
		Memory:        cmp.Or(l.Memory, 256<<20),
		Output:        cmp.Or(l.Output, 4<<20),
		Disk:          cmp.Or(l.Disk, 256<<20),
		Time:          cmp.Or(l.Time, 30*time.Second),
		CommandMemory: cmp.Or(l.CommandMemory, 8<<30),
		CommandDisk:   cmp.Or(l.CommandDisk, 16<<30),
		Processes:     cmp.Or(l.Processes, 4096),
	}
}
