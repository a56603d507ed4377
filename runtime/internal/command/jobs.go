package command

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	"cordon/runtime/internal/call"
)

// Limits for each skill in each workspace.
const (
	maxRunningJobs = 8
	maxKeptJobs    = 32 // beyond which the oldest ended job is forgotten
)

// Jobs holds the commands that outlive the calls that started them.
type Jobs struct {
	mu     sync.Mutex
	lists  map[owner]*jobList
	closed bool
}

// owner is who may see a job.
type owner struct{ workspace, skill, compartment string }

type jobList struct {
	jobs []job
	// starting counts the places that are held for jobs not yet approved.
	starting, lastID int
}

type job struct {
	id   int
	argv []string
	*process
}

type jobRequest struct {
	request
	Action string `json:"action"`
	ID     int    `json:"id"`
}

type jobStatus struct {
	ID      int      `json:"id"`
	Argv    []string `json:"argv"`
	Running bool     `json:"running"`
	Exit    int      `json:"exit"`
}

type jobReply struct {
	Jobs      []jobStatus `json:"jobs"`
	Truncated bool        `json:"truncated"`
}

var errClosed = errors.New("no job can start while Cordon is ending")

// NewJobs returns an empty set of jobs.
func NewJobs() *Jobs { return &Jobs{lists: map[owner]*jobList{}} }

// Service answers the requests of the job import.
func (j *Jobs) Service(options Options) call.Service {
	return func(ctx context.Context, header, _ []byte) (replyHeader, output []byte, err error) {
		var asked jobRequest
		if err := json.Unmarshal(header, &asked); err != nil {
			return nil, nil, fmt.Errorf("cannot read the job request: %w", err)
		}
		who := owner{options.Rights.Workspace, options.Rights.Skill, options.Compartment}
		jobs := j.of(who)
		switch asked.Action {
		case "list":
		case "start":
			started, err := j.start(ctx, who, options, asked.request)
			if err != nil {
				return nil, nil, err
			}
			jobs = []job{started}
		case "output", "stop":
			jobs = slices.DeleteFunc(jobs, func(other job) bool { return other.id != asked.ID })
			if len(jobs) == 0 {
				return nil, nil, fmt.Errorf("there is no job %d; list the jobs to see their ids", asked.ID)
			}
			if asked.Action == "stop" {
				jobs[0].stop()
			}
		default:
			return nil, nil, fmt.Errorf("unknown job action %q; use start, list, output or stop", asked.Action)
		}
		// The status comes first, so that a job which is said to have ended has all its output.
		reply := jobReply{Jobs: make([]jobStatus, len(jobs))}
		for i, job := range jobs {
			reply.Jobs[i] = job.status()
			job.report(ctx, options)
		}
		if asked.Action == "output" {
			output, reply.Truncated = jobs[0].output.contents()
			jobs[0].offerPorts(output, options)
		}
		replyHeader, err = json.Marshal(reply)
		return replyHeader, output, err
	}
}

// report offers an ended job's changes to the first call that meets it.
func (j job) report(ctx context.Context, to Options) {
	if err := j.settle(ctx, to); err != nil && j.staged != nil {
		to.Unsettled(err)
	}
}

// An Owner is the skill and compartment that started a job.
type Owner struct{ Skill, Compartment string }

// Unsettled returns the owners, in workspace, of jobs that have ended and that no call has met since.
func (j *Jobs) Unsettled(workspace string) (owners []Owner) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for who, list := range j.lists {
		if who.workspace == workspace && slices.ContainsFunc(list.jobs, job.isUnsettled) {
			owners = append(owners, Owner{who.skill, who.compartment})
		}
	}
	return owners
}

func (j job) isUnsettled() bool { return !j.running() && !j.settled.Load() }

// Settle offers the changes of the ended jobs that a call with these options may see.
func (j *Jobs) Settle(ctx context.Context, to Options) {
	for _, job := range j.of(owner{to.Rights.Workspace, to.Rights.Skill, to.Compartment}) {
		job.report(ctx, to)
	}
}

func (j job) status() jobStatus {
	status := jobStatus{ID: j.id, Argv: j.argv, Running: j.running()}
	if !status.Running {
		status.Exit = j.exit
	}
	return status
}

func (j *Jobs) of(who owner) []job {
	j.mu.Lock()
	defer j.mu.Unlock()
	if list := j.lists[who]; list != nil {
		return slices.Clone(list.jobs)
	}
	return nil
}

func (j *Jobs) start(ctx context.Context, who owner, options Options, asked request) (job, error) {
	list, err := j.reserve(who)
	if err != nil {
		return job{}, err
	}
	asked.job = true
	j.Settle(ctx, options)                         // before one of them is forgotten
	p, err := options.start(ctx, asked, Streams{}) // may wait for a person, so without the lock
	j.mu.Lock()
	defer j.mu.Unlock()
	list.starting--
	if err != nil {
		return job{}, err
	}
	if j.closed {
		p.abandon()
		return job{}, errClosed
	}
	if len(list.jobs) >= maxKeptJobs {
		if oldest := slices.IndexFunc(list.jobs, func(old job) bool { return old.settled.Load() }); oldest >= 0 {
			list.jobs = slices.Delete(list.jobs, oldest, oldest+1)
		}
	}
	list.lastID++
	started := job{list.lastID, asked.Argv, p}
	list.jobs = append(list.jobs, started)
	return started, nil
}

// reserve holds a place for one more running job.
func (j *Jobs) reserve(who owner) (*jobList, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.closed {
		return nil, errClosed
	}
	list := j.lists[who]
	if list == nil {
		list = new(jobList)
		j.lists[who] = list
	}
	running := list.starting
	for _, job := range list.jobs {
		if job.running() {
			running++
		}
	}
	if running >= maxRunningJobs {
		return nil, fmt.Errorf("a skill may have %d jobs running; stop one first", maxRunningJobs)
	}
	list.starting++
	return list, nil
}

// Close kills every job, waits until they are gone, and drops their staged changes.
// The error tells of the direct ones that were taken back, if no call has heard of them.
func (j *Jobs) Close() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.closed = true
	var denials []error
	for _, list := range j.lists {
		for _, job := range list.jobs {
			for _, refusal := range job.abandon() {
				denials = append(denials, &call.DeniedError{Decision: refusal})
			}
		}
	}
	return errors.Join(denials...)
}
