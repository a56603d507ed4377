// Package audit keeps a private, bounded log of what skills did and were
// refused, as JSON lines. A record holds names, never contents: it has no
// field for a prompt, a file's text, a query string or a secret.
package audit

import (
	"fmt"
	"os"
	"os/user"
	"strconv"
	"strings"
	"sync"
	"time"

	"cordon/internal/cli/exit"
)

// version is the format of the records that this program writes.
const version = 2

// Kind says what a record is about.
type Kind string

// The kinds of record.
const (
	Call    Kind = "call"
	Start   Kind = "start" // of a call that can write, run or send
	Job     Kind = "job"   // what a background job did after its call had ended
	Route   Kind = "route"
	Draft   Kind = "draft" // what became of a draft
	Undo    Kind = "undo"
	Install Kind = "install"
)

// Kinds lists them.
var Kinds = []Kind{Call, Start, Job, Route, Draft, Undo, Install}

// Asker says who wanted a skill to run.
type Asker string

// The askers.
const (
	Person Asker = "person"
	Model  Asker = "model"
	MCP    Asker = "mcp"
)

// Record is one line of the log. Write sets Version, User, Machine and the hashes,
// and Time if it is zero.
type Record struct {
	Version      int       `json:"v"`
	Time         time.Time `json:"time"`
	Kind         Kind      `json:"kind"`
	User         string    `json:"user,omitempty"`
	Machine      string    `json:"machine,omitempty"`
	Workspace    string    `json:"workspace,omitempty"`
	Conversation string    `json:"conversation,omitempty"`
	Turn         int       `json:"turn,omitempty"` // which input of the conversation, from 1
	Call         string    `json:"call,omitempty"` // the same in all records of one call
	Skill        string    `json:"skill,omitempty"`
	Tool         string    `json:"tool,omitempty"` // whose code ran, if Skill is bounded instructions
	Digest       string    `json:"digest,omitempty"`
	Asker        Asker     `json:"asker,omitempty"`

	Read    []string `json:"read,omitempty"`
	Written []string `json:"written,omitempty"`
	// Drafted says that what is Written was only in a draft.
	Drafted  bool      `json:"drafted,omitempty"`
	Hosts    []string  `json:"hosts,omitempty"`
	Commands []string  `json:"commands,omitempty"`
	Requests []Request `json:"requests,omitempty"`

	Denials   []Denial   `json:"denials,omitempty"`
	Approvals []Approval `json:"approvals,omitempty"`
	Limit     string     `json:"limit,omitempty"` // the limit that was hit, such as "time"
	Exit      int        `json:"exit"`
	// Duration is in nanoseconds in the file.
	Duration time.Duration `json:"duration_ns,omitempty"`

	// Branch and Names describe a routing decision: where the line went, and
	// the skills or commands that were chosen or offered.
	Branch string   `json:"branch,omitempty"`
	Names  []string `json:"names,omitempty"`

	// Action (add, update, remove, sync or push) and Source describe an install.
	// For a draft, Action is apply, discard or keep.
	Action string `json:"action,omitempty"`
	Source string `json:"source,omitempty"`

	// More counts what did not fit. Write adds to it, so a caller that has
	// already shortened a list can count the rest here.
	More More `json:"more,omitzero"`

	// Previous is the Hash of the record before. Hash must stay the last field.
	Previous string `json:"prev,omitempty"`
	Hash     string `json:"hash,omitempty"`

	// Outcome is the error that the thing ended with. Write makes Exit of it.
	Outcome error `json:"-"`
	// Secrets are values that Write takes out of every other field.
	Secrets []string `json:"-"`
}

// Denial is something that a skill tried and was refused.
type Denial struct {
	Kind    string `json:"kind"` // read, write, http, exec or env
	Target  string `json:"target"`
	Reason  string `json:"reason,omitempty"`
	Command string `json:"command,omitempty"` // the program that tried it, if one did
}

// Request is one hop of an HTTP request.
type Request struct {
	Method  string `json:"method"`
	URL     string `json:"url"`
	Secrets string `json:"secrets,omitempty"` // the names of those that were added, joined by ", "
	Command string `json:"command,omitempty"` // the program that sent it, if one did
}

// Approval is a question and its answer.
type Approval struct {
	Kind   string `json:"kind"`
	Target string `json:"target,omitempty"`
	Answer string `json:"answer"` // such as once, conversation, always, flag or no
}

// More counts, for each list of a Record, the items that were left out.
type More struct {
	Read      int `json:"read,omitempty"`
	Written   int `json:"written,omitempty"`
	Hosts     int `json:"hosts,omitempty"`
	Commands  int `json:"commands,omitempty"`
	Requests  int `json:"requests,omitempty"`
	Denials   int `json:"denials,omitempty"`
	Approvals int `json:"approvals,omitempty"`
	Names     int `json:"names,omitempty"`
}

// maxText bounds each string, in bytes.
const maxText = 256

// identity returns the names of the user and the machine.
var identity = sync.OnceValues(func() (name, machine string) {
	name = "uid " + strconv.Itoa(os.Getuid())
	if account, err := user.Current(); err == nil {
		name = account.Username
	}
	machine, _ = os.Hostname()
	return name, machine
})

// stored returns r as it goes to disk: without repeats, query strings or
// passwords in URLs, and within the bounds. It leaves the caller's lists alone.
func (r Record) stored() Record {
	clean := r.clean
	r.Version, r.Hash = version, ""
	r.User, r.Machine = identity()
	if r.Outcome != nil {
		r.Exit = exit.Code(r.Outcome)
	}
	if r.Time.IsZero() {
		r.Time = time.Now()
	}
	r.Time = r.Time.UTC().Truncate(time.Millisecond)
	for _, s := range []*string{&r.Workspace, &r.Skill, &r.Tool, &r.Digest, &r.Limit, &r.Branch, &r.Action, &r.Source} {
		*s = clean(*s)
	}
	r.Read = nameQuota.bound(r.Read, &r.More.Read, clean)
	r.Written = writtenQuota.bound(r.Written, &r.More.Written, clean)
	r.Hosts = hostQuota.bound(r.Hosts, &r.More.Hosts, clean)
	r.Commands = nameQuota.bound(r.Commands, &r.More.Commands, clean)
	r.Names = nameQuota.bound(r.Names, &r.More.Names, clean)
	r.Requests = requestQuota.bound(r.Requests, &r.More.Requests, func(q Request) Request {
		return Request{clean(q.Method), clean(q.URL), clean(q.Secrets), clean(q.Command)}
	})
	r.Denials = denialQuota.bound(r.Denials, &r.More.Denials, func(d Denial) Denial {
		return Denial{clean(d.Kind), clean(d.Target), clean(d.Reason), clean(d.Command)}
	})
	r.Approvals = approvalQuota.bound(r.Approvals, &r.More.Approvals, func(a Approval) Approval {
		return Approval{clean(a.Kind), clean(a.Target), clean(a.Answer)}
	})
	return r
}

func (r Record) clean(s string) string {
	const shortest = 8 // a local server's key is often a plain word
	for _, secret := range r.Secrets {
		if len(secret) >= shortest {
			s = strings.ReplaceAll(s, secret, "[secret]")
		}
	}
	s = stripURLs(s)
	if len(s) <= maxText {
		return s
	}
	return head(s, maxText) + "…"
}

// stripURLs removes the user, query and fragment of each URL in s. Commands
// and error texts carry URLs too, so this cannot be left to each caller.
func stripURLs(s string) string {
	if !strings.Contains(s, "://") {
		return s
	}
	words := strings.Split(s, " ")
	for i, word := range words {
		scheme, rest, ok := strings.Cut(word, "://")
		if !ok {
			continue
		}
		if end := strings.IndexAny(rest, "?#"); end >= 0 {
			rest = rest[:end]
		}
		authority, _, _ := strings.Cut(rest, "/")
		words[i] = fmt.Sprintf("%s://%s", scheme, rest[strings.LastIndexByte(authority, '@')+1:])
	}
	return strings.Join(words, " ")
}
