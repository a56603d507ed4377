package gate

import (
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strconv"
	"strings"

	"cordon/internal/base/hostpath"
	"cordon/internal/catalog/grants"
	"cordon/internal/catalog/hcledit"
	"cordon/runtime/rights"
)

// narrowestRule returns the least to add to the grant for the denials that a grant
// can mend. Each is tried against the rights that the call would then have, so none
// passes a request, a ceiling or a deny.
func (g *Gate) narrowestRule(request Request, denials []denial) (rule rights.Grant, mended []denial) {
	rightsWith := func(more rights.Grant) *rights.Rights {
		trial := request
		trial.rules = append(slices.Clip(request.rules), more)
		return g.actorOf(trial).rights(request.Arguments.TypedPaths)
	}
	for _, d := range slices.Backward(denials) { // the last is the likeliest cause of a failure
		if _, declined := request.Scope.declined.Load(d); declined || d.Cause != rights.NotGranted || len(mended) == maxMended {
			continue
		}
		current := rightsWith(rule)
		if !mendable(current, d) || allows(current, d) {
			continue
		}
		wider, ok := widen(current, rule, d)
		if ok && d.isCommandsRequest() {
			wider = joinPaths(wider, request.rules, d)
		}
		if ok && hcledit.Rules(wider) != nil && allows(rightsWith(wider), d) {
			rule, mended = wider, append(mended, d)
		}
	}
	return rule, mended
}

// mendable leaves out what a rule could allow, but a keypress should not.
func mendable(r *rights.Rights, d denial) bool {
	switch {
	case d.Exec != "" && rights.ExactCommand(d.command) == nil:
		return false
	case d.Kind == rights.Read || d.Kind == rights.Write:
		return r.Undenied(d.Target).Allowed // a rule that names a file lifts a default deny
	case d.Kind == rights.HTTP:
		return !namesPrivateAddress(d.Target) // and one that names an address lifts that check
	}
	return true
}

// namesPrivateAddress does not count loopback, where a person's own servers are.
func namesPrivateAddress(request string) bool {
	_, address, _ := strings.Cut(request, " ")
	u, err := url.Parse(address)
	if err != nil {
		return true
	}
	ip, err := netip.ParseAddr(u.Hostname())
	return err == nil && !ip.Unmap().IsLoopback()
}

// widen adds to rule what would allow d.
func widen(r *rights.Rights, rule rights.Grant, d denial) (rights.Grant, bool) {
	decision := d.Decision
	if decision.Exec != "" {
		decision.Exec = d.command // and no other command that its rule matches
	}
	if info, err := os.Stat(hostpath.Absolute(r.Workspace, d.Target)); d.Kind == rights.Read && d.Target != "." && err == nil && info.IsDir() {
		decision.Target += "/" // the folder alone would seem empty
	}
	wider, ok := hcledit.Widened(rule, decision)
	if ok && d.Kind == rights.Exec {
		wider.Exec[len(wider.Exec)-1].Read = commandsSee(r.Grant)
	}
	return wider, ok
}

// commandsSee returns what the grant's commands can read, as a new one is of no use in
// an empty workspace. It leaves out the names that could lift a deny.
func commandsSee(g rights.Grant) (seen []rights.PathRule) {
	for _, command := range g.Exec {
		for _, rule := range slices.Concat(command.Read, command.Write) {
			if path := (rights.PathRule{Pattern: rule.Pattern}); strings.HasSuffix(rule.Pattern, "**") && !slices.Contains(seen, path) {
				seen = append(seen, path)
			}
		}
	}
	return seen
}

// allows puts the denied thing to r again.
func allows(r *rights.Rights, d denial) bool {
	if d.Kind == rights.Exec {
		decision, _ := r.Exec(rights.ExactCommand(d.Target))
		return decision.Allowed
	}
	files, send := r, r.HTTP
	if d.Exec != "" {
		_, command := r.Exec(rights.ExactCommand(d.command))
		if command == nil {
			return false
		} else if d.Kind == rights.Git {
			return command.Git
		} else if d.Kind == rights.Listen {
			port, _ := strconv.Atoi(d.Target)
			return command.DecideListen(port).Allowed
		}
		files, send = command.Files, command.HTTP
	}
	switch d.Kind {
	case rights.Read, rights.Write:
		return grants.DecidePath(files, d.Kind, d.Target).Allowed
	case rights.HTTP:
		method, address, _ := strings.Cut(d.Target, " ")
		decision, _ := send(method, address)
		return decision.Allowed
	}
	return false
}
