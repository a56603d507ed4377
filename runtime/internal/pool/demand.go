package pool

import "time"

// demand is what callers want of one key's workers. More workers than processors
// do not help calls that compute, so those queue. Calls that wait, for a command
// or a person, show by not coming back, and then the limit doubles.
type demand struct {
	lent     int // the workers that callers hold, or are starting
	starting int
	limit    int
	moved    time.Time // when a worker last started or came back
}

// isStuck reports whether waiting for one of the workers seems in vain.
func (d *demand) isStuck() bool { return d.starting == 0 && time.Since(d.moved) >= patience }

// wantsAnother reports whether one more worker would help.
func (d *demand) wantsAnother() bool {
	if d.lent >= d.limit && d.isStuck() {
		d.limit = 2 * d.lent
	}
	return d.lent < d.limit
}
