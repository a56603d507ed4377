package audit

import (
	"slices"
	"strings"
)

// A quota bounds one list, so that a single call cannot push the history out of
// the log. Once the shared places are taken, each group of items still has places
// of its own: a flood of one sort does not hide another.
type quota[T comparable] struct {
	shared, perGroup, total int
	group                   func(T) string
}

func plainQuota[T comparable](size int) quota[T] {
	return quota[T]{shared: size, total: size, group: func(T) string { return "" }}
}

const maxItems = 32

var (
	nameQuota     = plainQuota[string](maxItems)
	hostQuota     = plainQuota[string](4 * maxItems)
	approvalQuota = plainQuota[Approval](2 * maxItems)
	writtenQuota  = quota[string]{shared: 256, perGroup: maxItems, total: 512, group: topFolder}
	requestQuota  = quota[Request]{shared: 64, perGroup: 8, total: 256, group: methodAndHost}
	denialQuota   = quota[Denial]{perGroup: maxItems, total: 256, group: func(d Denial) string { return d.Kind }}
)

func topFolder(name string) string {
	top, _, _ := strings.Cut(name, "/")
	return top
}

func methodAndHost(r Request) string {
	_, rest, _ := strings.Cut(r.URL, "://")
	return r.Method + " " + topFolder(rest) + " " + r.Secrets
}

// add puts a new item in the list if there is room, and else counts it in more.
func (q quota[T]) add(list *[]T, more *int, item T) {
	switch {
	case slices.Contains(*list, item):
	case q.hasRoom(*list, item):
		*list = append(*list, item)
	default:
		*more++
	}
}

func (q quota[T]) hasRoom(list []T, item T) bool {
	if len(list) < q.shared || len(list) >= q.total {
		return len(list) < q.total
	}
	group, taken := q.group(item), 0
	for _, other := range list {
		if q.group(other) == group {
			taken++
		}
		if taken == q.perGroup {
			return false
		}
	}
	return true
}

// bound returns a new list of the distinct items that fit, cleaned.
func (q quota[T]) bound(items []T, more *int, clean func(T) T) []T {
	var kept []T
	seen := make(map[T]bool, len(items))
	for _, item := range items {
		if !seen[item] {
			seen[item] = true
			q.add(&kept, more, item)
		}
	}
	for i, item := range kept {
		kept[i] = clean(item)
	}
	return kept
}

// These fill a record as things happen, within the bounds that Write keeps to:
// a guest decides how many things there are.

// AddRead notes a path that was read.
func (r *Record) AddRead(name string) { nameQuota.add(&r.Read, &r.More.Read, name) }

// AddWritten notes a path that was changed.
func (r *Record) AddWritten(name string) { writtenQuota.add(&r.Written, &r.More.Written, name) }

// AddCommand notes a command line that was run.
func (r *Record) AddCommand(line string) { nameQuota.add(&r.Commands, &r.More.Commands, line) }

// AddRequest notes a request, and its host.
func (r *Record) AddRequest(host string, request Request) {
	hostQuota.add(&r.Hosts, &r.More.Hosts, host)
	requestQuota.add(&r.Requests, &r.More.Requests, request)
}

// AddDenial notes a thing that was refused, and reports whether it is new and had room.
func (r *Record) AddDenial(d Denial) bool {
	before := len(r.Denials)
	denialQuota.add(&r.Denials, &r.More.Denials, d)
	return len(r.Denials) > before
}

// AddApproval notes an answer.
func (r *Record) AddApproval(a Approval) { approvalQuota.add(&r.Approvals, &r.More.Approvals, a) }
