package main

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"cordon/bench/internal/scratch"
	"cordon/internal/cli/exit"
)

const (
	// Of each round of calls, one is killed, one is a command, and ten go to the MCP server.
	round = 100
	// The server crashes in one round of so many.
	crashEvery = 5
	// Use is sampled between stages, when no call is under way.
	stages = 20
)

var limits = []string{"time", "memory", "output"}

type plan struct{ calls, skills, parallel int }

type result struct {
	plan
	workspace                 string
	took                      time.Duration
	answered, killed          atomic.Int64
	commands, served, crashed atomic.Int64
	samples                   []usage // nil where the system does not tell
}

// run fails at the first wrong result, or if Cordon leaves anything open.
func (p plan) run(dir string) (*result, error) {
	home, err := installSkills(dir, p.skills)
	if err != nil {
		return nil, err
	}
	before, _ := sample()
	cordon, err := home.Open()
	if err != nil {
		return nil, err
	}
	r := &result{plan: p, workspace: home.Workspace}
	if err := errors.Join(r.load(cordon), cordon.Close(), r.checkOutputs()); err != nil {
		return nil, err
	}
	return r, awaitRelease(before)
}

// awaitRelease is patient, since Close does not wait while the kernel frees the keeper's mounts.
func awaitRelease(before usage) error {
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(10 * time.Millisecond) {
		after, _ := sample()
		if after.processes == 0 && after.mounts <= before.mounts && after.hostDescriptors <= before.hostDescriptors {
			return nil
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("%d processes, %d mounts and %d descriptors are left after closing",
				after.processes, after.mounts-before.mounts, after.hostDescriptors-before.hostDescriptors)
		}
	}
}

func (r *result) load(cordon *scratch.Cordon) (err error) {
	sessions := make([]scratch.Session, r.parallel)
	for i := range sessions {
		if sessions[i], err = cordon.NewSession(); err != nil {
			return err
		}
	}
	if hasSandbox { // a gate cannot take up a server's tools beside other calls
		if err := serverRead(sessions[0], 0); err != nil {
			return err
		}
	}
	if err := share(sessions, 0, r.skills, func(s scratch.Session, skill int) error { return answer(s, skill, 0, 0) }); err != nil {
		return err
	}
	for stage := range stages {
		started := time.Now()
		if err := share(sessions, r.calls*stage/stages, r.calls*(stage+1)/stages, r.call); err != nil {
			return err
		}
		r.took += time.Since(started)
		if hasSandbox { // so that the server runs in every sample
			if err := serverRead(sessions[0], 0); err != nil {
				return err
			}
		}
		if now, err := sample(); err == nil {
			r.samples = append(r.samples, now)
		} else if !errors.Is(err, errors.ErrUnsupported) {
			return err
		}
	}
	return nil
}

// share has the sessions do the numbers from first up to end between them.
func share(sessions []scratch.Session, first, end int, do func(scratch.Session, int) error) error {
	var taken atomic.Int64
	take := func() int { return first + int(taken.Add(1)) - 1 }
	group, failed := errgroup.WithContext(context.Background())
	for _, s := range sessions {
		group.Go(func() (err error) {
			for n := take(); n < end && err == nil && failed.Err() == nil; n = take() {
				err = do(s, n)
			}
			return err
		})
	}
	return group.Wait()
}

func (r *result) call(s scratch.Session, n int) error {
	random := rand.New(rand.NewPCG(1, uint64(n)))
	skill := random.IntN(r.skills)
	switch place := n % round; {
	case place == 50:
		r.killed.Add(1)
		return runInto(s, skill, limits[n/round%len(limits)])
	case !hasSandbox:
	case place == 20:
		r.commands.Add(1)
		return r.command(s, skill, n)
	case place == 75 && n/round%crashEvery == 0:
		r.crashed.Add(1)
		return r.serverCrash(s, n)
	case place == 5:
		r.served.Add(1)
		return r.serverWrite(s, n)
	case place%10 == 5:
		r.served.Add(1)
		return serverRead(s, skill)
	}
	allocate := random.IntN(64 << 10)
	if random.IntN(50) == 0 {
		allocate = 4 << 20 // the guest's memory must grow, and shrink again
	}
	r.answered.Add(1)
	return answer(s, skill, n, allocate)
}

// answer checks that the right module read its own file for this very call, in clean memory.
func answer(s scratch.Session, skill, n, allocate int) error {
	return scratch.Expect(fmt.Sprintf("%s 1 1 call%d %s\n", identity(skill), n, textOf(skill)), func() (string, error) {
		return s.Output(fmt.Sprintf("~s%d answer %s call%d %d", skill, fileOf(skill), n, allocate), nil)
	})()
}

func runInto(s scratch.Session, skill int, limit string) error {
	line := fmt.Sprintf("~s%d %s", skill, limit)
	if limit == "time" {
		line = fmt.Sprintf("~hasty%d time", skill)
	}
	if got := s.Do(context.Background(), line, nil); got.Exit != exit.Limit || !strings.Contains(got.Error, limit+" limit") {
		return fmt.Errorf("%s: want the %s limit, got exit %d: %s", line, limit, got.Exit, got.Error)
	}
	return nil
}

func (r *result) String() string {
	return fmt.Sprintf("%d calls over %d modules, %d at a time, in %.0f s (%.0f a second): %d right answers of modules, %d stopped at the right limit, "+
		"%d staged commands, %d right answers of an MCP server, %d crashes of it.\n\n%s",
		r.calls, r.skills, r.parallel, r.took.Seconds(), float64(r.calls)/r.took.Seconds(), r.answered.Load(), r.killed.Load(),
		r.commands.Load(), r.served.Load(), r.crashed.Load(), usageTable(r.samples))
}
