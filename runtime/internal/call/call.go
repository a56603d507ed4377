// Package call holds the terms that the parts of the runtime share about one
// call of a skill.
package call

import (
	"context"
	"time"

	"github.com/dustin/go-humanize"

	"cordon/runtime/rights"
)

// Service answers one cordon_v1 request: a line of JSON and a raw body each way.
type Service func(ctx context.Context, header, body []byte) (replyHeader, replyBody []byte, err error)

// Limits bound one call. Sizes are in bytes.
type Limits struct {
	Memory, Output, Disk int64
	// Time does not count compiling, or waiting in Supervisor.Ask.
	Time time.Duration
	// CommandMemory, CommandDisk and Processes bound each command, with all that it starts.
	CommandMemory, CommandDisk int64
	Processes                  int
}

// Supervisor watches one call. Its methods may be called concurrently, and
// after the call has ended for the requests of a job that it started.
type Supervisor interface {
	// Ask is called for a thing that the rights allow, before it is done: each
	// hop of a request, each command, and the staged changes. An error stops the
	// thing; a *DeniedError makes that a denial. Whoever asked then reports the
	// denial to Observe, as with any other.
	Ask(ctx context.Context, question Question) error
	// Observe is told of each event, a read before any of it is handed over.
	Observe(event Event)
}

// Question is a thing about to be done.
type Question struct {
	Kind rights.Kind

	// Changes are set for Write.
	Changes []Change
	// Summary is how to show the Changes: it covers each of them once.
	Summary []Item
	// Warning, if set, is to be told even where nobody is asked.
	Warning string
	// Exit and LastLine are the status and the last output of a command that made the Changes and failed.
	Exit     int
	LastLine string
	// Postpone is set if the Changes only join a draft; they then have no diffs and
	// no Summary. In place of asking now, Ask may call it for each path that has
	// to be agreed to when the draft is reviewed, with the reason if only a person can.
	Postpone func(path, needsPerson string)

	// Method and URL, which is normalised and has its query, are set for HTTP.
	Method, URL string
	// BodySize is the length of the request's body, or -1 if it is streamed.
	BodySize int
	// Trusted marks a request that the grant frees from the default flow rule.
	Trusted bool
	// Secrets names those that the host would add to the request.
	Secrets []string

	// Argv is set for Exec, with the fields below. For a request that a command
	// makes, Argv, Dir, Reads and Job tell of that command.
	Argv []string
	// Dir is the folder that it would run in, in the form that package rights takes.
	Dir string
	// Reads says which files the command could read, if it is confined.
	Reads *rights.Rights
	// Writes and Network say whether it could change files and reach the network.
	Writes, Network bool
	// Staged marks a command whose changes come back as a Write question, which
	// has its Argv and Dir.
	Staged bool
	// InHistory holds the denials that git's history lets the command get around.
	InHistory []rights.Decision
	// Unconfined marks a command that would run with all the user's rights.
	Unconfined bool
	// Job marks a command that outlives the call, and whose output later calls can get.
	Job bool
}

// Change is one staged change to a file or folder.
type Change struct {
	// Path is in the form that package rights takes.
	Path   string
	Action Action
	Folder bool
	// Diff is a unified diff, or a line that says why there is none.
	Diff string
}

// Action is what a Change does.
type Action string

// The actions of a Change.
const (
	Create Action = "create"
	Modify Action = "modify"
	Delete Action = "delete"
)

// Event is a thing that happened in a call. If Denial or Limit is set it did
// not happen, and the other fields may be empty.
type Event struct {
	Kind rights.Kind
	// Target is the path, "METHOD url" without the query, or command line.
	Target string
	// Secrets names those that the host added to a request, joined by ", ".
	Secrets string
	// Command is the command line of the program that made a request, if one did.
	Command string
	Denial  *DeniedError
	Limit   *LimitError
	// Withheld is set, with no Kind, for a file that a failed command's output
	// misses and that its sandbox would not have shown, and for a job's port that is not published.
	Withheld *rights.Decision
}

// DeniedError reports a thing that the rights, or a person, did not allow.
type DeniedError struct {
	Decision rights.Decision
}

// Error gives the decision as a sentence.
func (e *DeniedError) Error() string { return e.Decision.String() }

// Deny reports a denial to the supervisor and returns it.
func Deny(supervisor Supervisor, decision rights.Decision) *DeniedError {
	denial := &DeniedError{Decision: decision}
	supervisor.Observe(Event{Kind: decision.Kind, Target: decision.Target, Denial: denial})
	return denial
}

// LimitError reports that a call hit a limit.
type LimitError struct {
	// Limit is "memory", "time", "output" or "disk" for a field of Limits, or
	// else the name of a fixed limit.
	Limit string
	// Value is the limit as a person would write it, such as "30s".
	Value string
}

// SizeLimit returns the error for a limit that is a number of bytes.
func SizeLimit(name string, bytes int64) *LimitError {
	return &LimitError{Limit: name, Value: humanize.IBytes(uint64(max(bytes, 0)))}
}

// Error names the limit and its value.
func (e *LimitError) Error() string { return "stopped at the " + e.Limit + " limit of " + e.Value }
