package gate

import (
	"fmt"
	"net/url"
	"strings"

	"cordon/config"
	"cordon/internal/audit"
	"cordon/internal/base/printable"
	"cordon/internal/terminal"
	"cordon/runtime"
	"cordon/runtime/rights"
)

// query is a question of the runtime, in the terms in which it is asked and remembered.
type query struct {
	runtime.Question
	skill string
	// target is for logs and denials, so it has no query string.
	target       string
	action       string
	detail, diff string
	notes        []string
	keys         []string // what an answer covers; all must be covered
	rule         config.Approval
	ruleText     string
	saved        bool     // agent.hcl holds an approval
	needsPerson  []string // why no flag or saved answer will do
	everyTime    bool     // nor will an earlier answer
}

func newQuery(cfg *config.Config, skill string, question runtime.Question) *query {
	q := &query{Question: question, skill: skill, rule: config.Approval{Skill: skill}}
	switch q.Kind {
	case rights.Write:
		q.describeChanges(cfg)
	case rights.HTTP:
		q.describeRequest(cfg)
	default:
		q.describeCommand(cfg)
	}
	return q
}

func (q *query) addKey(thing string) {
	q.keys = append(q.keys, fmt.Sprintf("%q %s %q", q.skill, q.Kind, thing))
}

func (q *query) describeChanges(cfg *config.Config) {
	var list, diff strings.Builder
	q.saved = true
	for _, change := range q.Changes {
		q.addKey(change.Path)
		q.rule.Write = append(q.rule.Write, change.Path)
		q.saved = q.saved && cfg.ApprovedWrite(q.skill, change.Path)
		if rights.NeedsPerson(change.Path) {
			q.everyTime, q.needsPerson = true, []string{change.Path + " instructs the model"}
		}
		name := printable.Line(change.Path)
		if change.Folder {
			name += "/"
		}
		fmt.Fprintf(&list, "%s %s\n", change.Action, name)
		if change.Diff != "" {
			diff.WriteString(strings.TrimSuffix(change.Diff, "\n") + "\n")
		}
	}
	q.target = summary(q.rule.Write, 0)
	q.action, q.detail, q.diff = "change "+q.target, list.String(), diff.String()
	q.ruleText = "any change by " + q.skill + " to " + printable.Line(q.target)
}

func (q *query) describeRequest(cfg *config.Config) {
	u, err := url.Parse(q.URL)
	if err != nil { // the runtime sends only what it has parsed
		u, q.everyTime = &url.URL{}, true
	}
	origin := q.Method + " " + u.Scheme + "://" + u.Host
	q.addKey(origin)
	q.target, q.action, q.detail = origin+u.EscapedPath(), "contact "+u.Host, q.Method+" "+q.URL
	if q.BodySize > 0 {
		q.notes = append(q.notes, fmt.Sprintf("It sends a body of %d bytes.", q.BodySize))
	}
	q.rule.HTTP, q.ruleText = []string{origin}, origin+" by "+q.skill
	q.saved = cfg.ApprovedHTTP(q.skill, q.Method, q.URL)
}

func (q *query) describeCommand(cfg *config.Config) {
	q.target = rights.CommandLine(q.Argv)
	q.addKey(q.target + "\x00" + q.Dir)
	q.action, q.detail = "run a command", q.target
	if q.Dir == "." {
		q.rule.Exec, q.ruleText = [][]string{q.Argv}, "exactly this command by "+q.skill
		q.saved = cfg.ApprovedExec(q.skill, q.Argv)
	} else { // "make" is another command in another folder, and a saved answer names none
		q.notes = append(q.notes, "It runs in "+q.Dir+".")
	}
	if q.Unconfined {
		q.everyTime, q.needsPerson = true, []string{"the command would run unconfined, with all your rights (see `cordon doctor`)"}
		return
	}
	if q.Writes {
		q.notes = append(q.notes, "It can change files at once: no diff, no undo.")
	}
	if q.Network {
		q.notes = append(q.notes, "It can reach the network.")
	}
}

// addFlow makes the question one that only a person can answer. An answer given
// before the rule was set off does not cover it.
func (q *query) addFlow(t trip) {
	q.needsPerson = append(q.needsPerson, fmt.Sprintf("%s, and flow %q (%s) asks before the network after that", t, t.Name, t.Origin))
	q.keys = append(q.keys, fmt.Sprintf("%s after %q", q.keys[0], t.key))
}

func (q *query) offers() []terminal.Choice {
	switch {
	case q.everyTime:
		return nil
	case len(q.needsPerson) > 0 || q.ruleText == "":
		return []terminal.Choice{terminal.Conversation}
	}
	return []terminal.Choice{terminal.Conversation, terminal.Always}
}

func (q *query) approval(asker audit.Asker) terminal.Approval {
	askedBy := map[audit.Asker]string{audit.Person: "you", audit.Model: "the model", audit.MCP: "the MCP client"}[asker]
	a := terminal.Approval{
		Skill: q.skill, AskedBy: askedBy, Action: q.action, Detail: q.detail, Diff: q.diff, Offer: q.offers(), Rule: q.ruleText,
	}
	for _, reason := range q.needsPerson {
		a.Notes = append(a.Notes, "Asked because "+reason+".")
	}
	a.Notes = append(a.Notes, q.notes...)
	return a
}

func (q *query) denial(cause, origin string) error {
	return &runtime.DeniedError{Decision: rights.Decision{
		Skill: q.skill, Kind: q.Kind, Target: q.target, Cause: rights.Cause(cause), Origin: origin,
	}}
}

func (q *query) unanswered() error {
	if len(q.needsPerson) > 0 {
		return q.denial(strings.Join(q.needsPerson, "; ")+"; only a person can approve that, not --yes, and there is nobody to ask", "")
	}
	return q.denial(fmt.Sprintf("it needs approval and there is nobody to ask; pass --yes, or set ask in the skill's grant to a list without %q", q.Kind), "")
}

// summary names the first few of some things. more counts those not in the list.
func summary(things []string, more int) string {
	const shown = 3
	if more += max(0, len(things)-shown); more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(things[:min(shown, len(things))], ", "), more)
	}
	return strings.Join(things, ", ")
}
