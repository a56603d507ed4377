// Package timing measures pieces of work against each other, in turns, so that
// a change in the machine's load or clock falls on all of them alike.
package timing

import (
	"fmt"
	"runtime"
	"slices"
	"time"
)

// A Contender is one way to do a piece of work.
type Contender struct {
	Name string
	// Call does the work once, and fails if the result is wrong.
	Call func() error
	// Batch is how many calls are timed together, back to back, so that what
	// one leaves to do is paid by the next. Zero means one.
	Batch int
	// Spent, if set, tells the time that the calls have used so far, and stands in for the clock.
	Spent func() time.Duration

	samples []time.Duration
}

// Race times a batch of each contender in every round, after one round that
// fills the caches. Each round starts with another contender.
func Race(rounds int, contenders ...*Contender) error {
	for round := range rounds + 1 {
		for i := range contenders {
			c := contenders[(round+i)%len(contenders)]
			perCall, err := c.timeBatch()
			if err != nil {
				return fmt.Errorf("%s: %w", c.Name, err)
			}
			if round > 0 {
				c.samples = append(c.samples, perCall)
			}
		}
	}
	return nil
}

func (c *Contender) timeBatch() (time.Duration, error) {
	runtime.GC() // nobody pays for another's garbage
	calls, started, spent := max(c.Batch, 1), time.Now(), c.Spent
	if spent == nil {
		spent = func() time.Duration { return time.Since(started) }
	}
	before := spent()
	for range calls {
		if err := c.Call(); err != nil {
			return 0, err
		}
	}
	return (spent() - before) / time.Duration(calls), nil
}

func (c *Contender) quartile(n int) time.Duration {
	return slices.Sorted(slices.Values(c.samples))[((len(c.samples)-1)*n+2)/4]
}

// Median is the middle time of a call.
func (c *Contender) Median() time.Duration { return c.quartile(2) }

// Over returns the ratio of c's median to other's.
func (c *Contender) Over(other *Contender) float64 {
	return float64(c.Median()) / float64(other.Median())
}

// Beyond returns how much c's median is over other's.
func (c *Contender) Beyond(other *Contender) time.Duration { return c.Median() - other.Median() }

// String gives the median time of a call, and the first and third quartiles.
func (c *Contender) String() string {
	return fmt.Sprintf("%s ms (%s–%s)", millis(c.Median()), millis(c.quartile(1)), millis(c.quartile(3)))
}

func millis(d time.Duration) string {
	decimals := 3
	for step := time.Millisecond; d >= step && decimals > 0; step *= 10 {
		decimals--
	}
	return fmt.Sprintf("%.*f", decimals, d.Seconds()*1000)
}
