package approval

import (
	"fmt"
	"net/url"
	"strings"

	"cordon/config"
	"cordon/runtime/rights"
)

func (r *Request) describeRequest(cfg *config.Config) {
	u, err := url.Parse(r.URL)
	if err != nil { // the runtime sends only what it has parsed
		u, r.everyTime = &url.URL{}, true
	}
	origin := u.Scheme + "://" + u.Host
	r.host = u.Host
	r.Target, r.action, r.detail = r.Method+" "+origin+u.EscapedPath(), "contact "+u.Host, []string{r.Method + " " + r.URL}
	covered := r.Method + " " + origin
	r.ruleText = covered + " by " + r.skill
	r.saved = cfg.ApprovedHTTP(r.skill, r.Method, r.URL)
	if r.Argv != nil { // one fetch or install is many requests, of several methods
		covered = "* " + origin
		r.ruleText = "any request to " + origin + " by the commands of " + r.skill
		r.saved = r.saved || cfg.ApprovedHTTP(r.skill, "*", r.URL)
		r.detail = []string{rights.CommandLine(r.Argv), r.detail[0]}
		r.notes = append(r.notes, "A yes covers all the command's requests to this host that the grant allows.")
	} else if r.BodySize > 0 {
		r.notes = append(r.notes, fmt.Sprintf("It sends a body of %d bytes.", r.BodySize))
	}
	if len(r.Secrets) > 0 {
		r.notes = append(r.notes, "Cordon adds the secret "+strings.Join(r.Secrets, ", ")+".")
	}
	r.addKey(covered)
	r.rule.HTTP = []string{covered}
}

// Subject is what an answer is about, for the log.
func (r *Request) Subject() string {
	if r.Kind == rights.HTTP && r.Argv != nil {
		return r.rule.HTTP[0]
	}
	return r.Target
}

// AddFlow makes the question one that only a person can answer. An answer given
// before the rule was set off does not cover it. liftable says that trusting the
// host would lift the rule.
func (r *Request) AddFlow(rule, reason string, liftable bool) {
	r.afterFlow = true
	r.trustWouldDo = liftable && r.Kind == rights.HTTP && len(r.needsPerson) == 0
	r.needsPerson = append(r.needsPerson, reason)
	r.keys = append(r.keys, fmt.Sprintf("%s after %q", r.keys[0], rule))
}

// TrustWouldDo reports whether a person is needed only because the host is not trusted.
func (r *Request) TrustWouldDo() bool { return r.trustWouldDo }

// wayOut says where the files that a flow rule names could go, and how.
func (r *Request) wayOut() string {
	switch {
	case r.Kind != rights.HTTP:
		return "The command could send any of that to any host."
	case r.Argv != nil:
		return "The command could send any of that to " + r.host + "."
	case r.BodySize != 0:
		return "Any of that could go to " + r.host + ", in the address above or in the headers or body, which are not shown."
	}
	return "Any of that could go to " + r.host + ", in the address above or in the headers, which are not shown."
}
