// Package audit keeps a private, bounded log of what skills did and were
// refused, as JSON lines. A record holds names, never contents: it has no
// field for a prompt, a file's text, a query string or a secret.
package audit

import (
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"cordon/internal/cli/exit"
)

// version is the format of the records that this program writes.
const version = 1

// Kind says what a record is about.
type Kind string

// The kinds of record.
const (
	Call    Kind = "call"
	Route   Kind = "route"
	Undo    Kind = "undo"
	Install Kind = "install"
)

// Asker says who wanted a skill to run.
type Asker string

// The askers.
const (
	Person Asker = "person"
	Model  Asker = "model"
	MCP    Asker = "mcp"
)

// Record is one line of the log. Write sets Version, and Time if it is zero.
type Record struct {
	Version   int       `json:"v"`
	Time      time.Time `json:"time"`
	Kind      Kind      `json:"kind"`
	Workspace string    `json:"workspace,omitempty"`
	Skill     string    `json:"skill,omitempty"`
	Digest    string    `json:"digest,omitempty"`
	Asker     Asker     `json:"asker,omitempty"`

	Read     []string `json:"read,omitempty"`
	Written  []string `json:"written,omitempty"`
	Hosts    []string `json:"hosts,omitempty"`
	Commands []string `json:"commands,omitempty"`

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
	Action string `json:"action,omitempty"`
	Source string `json:"source,omitempty"`

	// More counts what did not fit. Write adds to it, so a caller that has
	// already shortened a list can count the rest here.
	More More `json:"more,omitzero"`

	// Outcome is the error that the thing ended with. Write makes Exit of it.
	Outcome error `json:"-"`
	// Secrets are values that Write takes out of every other field.
	Secrets []string `json:"-"`
}

// Denial is something that a skill tried and was refused.
type Denial struct {
	Kind   string `json:"kind"` // read, write, http, exec or env
	Target string `json:"target"`
	Reason string `json:"reason,omitempty"`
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
	Denials   int `json:"denials,omitempty"`
	Approvals int `json:"approvals,omitempty"`
	Names     int `json:"names,omitempty"`
}

// One record is bounded so that a single call cannot push the history out of the log.
const (
	maxItems = 32  // in each list
	maxText  = 256 // bytes in each string
)

// stored returns r as it goes to disk: without repeats, query strings or
// passwords in URLs, and within the bounds. It leaves the caller's lists alone.
func (r Record) stored() Record {
	clean := r.clean
	r.Version = version
	if r.Outcome != nil {
		r.Exit = exit.Code(r.Outcome)
	}
	if r.Time.IsZero() {
		r.Time = time.Now()
	}
	r.Time = r.Time.UTC().Truncate(time.Millisecond)
	for _, s := range []*string{&r.Workspace, &r.Skill, &r.Digest, &r.Limit, &r.Branch, &r.Action, &r.Source} {
		*s = clean(*s)
	}
	r.Read = bound(r.Read, &r.More.Read, clean)
	r.Written = bound(r.Written, &r.More.Written, clean)
	r.Hosts = bound(r.Hosts, &r.More.Hosts, clean)
	r.Commands = bound(r.Commands, &r.More.Commands, clean)
	r.Names = bound(r.Names, &r.More.Names, clean)
	r.Denials = bound(r.Denials, &r.More.Denials, func(d Denial) Denial {
		return Denial{clean(d.Kind), clean(d.Target), clean(d.Reason)}
	})
	r.Approvals = bound(r.Approvals, &r.More.Approvals, func(a Approval) Approval {
		return Approval{clean(a.Kind), clean(a.Target), clean(a.Answer)}
	})
	return r
}

// bound keeps the first maxItems distinct items and counts the others in more.
func bound[T comparable](items []T, more *int, clean func(T) T) []T {
	var kept []T
	seen := make(map[T]bool, len(items))
	for _, item := range items {
		switch {
		case seen[item]:
		case len(kept) < maxItems:
			kept = append(kept, clean(item))
		default:
			*more++
		}
		seen[item] = true
	}
	return kept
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
	end := maxText
	for end > 0 && !utf8.RuneStart(s[end]) {
		end--
	}
	return s[:end] + "…"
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
