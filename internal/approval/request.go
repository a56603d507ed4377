package approval

import (
	"fmt"
	"strings"

	"cordon/config"
	"cordon/runtime"
	"cordon/runtime/rights"
)

// Request is a question of the runtime, in the terms in which it is asked and remembered.
type Request struct {
	runtime.Question
	skill string
	// Target is for logs and denials, so it has no query string.
	Target       string
	host         string
	action       string
	detail       []string
	diff         string
	notes        []string
	keys         []string // what an answer covers; all must be covered
	rule         config.Approval
	ruleText     string
	asked        bool     // an ask list covers it
	saved        bool     // an approval block covers it
	needsPerson  []string // why no flag or saved answer will do
	afterFlow    bool     // a flow rule is among the reasons
	trustWouldDo bool     // the default one is the only reason
	policyAsks   bool     // about every step of this kind
	everyTime    bool     // nor will an earlier answer
}

// NewRequest describes what skill is about to do.
func NewRequest(cfg *config.Config, skill string, question runtime.Question) *Request {
	r := &Request{Question: question, skill: skill, rule: config.Approval{Skill: skill}}
	switch r.Kind {
	case rights.Write:
		r.describeChanges(cfg)
	case rights.HTTP:
		r.describeRequest(cfg)
	default:
		r.describeCommand(cfg)
	}
	r.policyAsks = cfg.AlwaysAsks(r.Kind)
	r.findNeed(cfg)
	return r
}

func (r *Request) addKey(thing string) {
	r.keys = append(r.keys, fmt.Sprintf("%q %s %q", r.skill, r.Kind, thing))
}

func (r *Request) describeChanges(cfg *config.Config) {
	var diff strings.Builder
	r.saved = true
	for _, change := range r.Changes {
		r.addKey(gitFolderOr(change.Path))
		r.rule.Write = append(r.rule.Write, change.Path)
		r.saved = r.saved && cfg.ApprovedWrite(r.skill, change.Path)
	}
	for _, item := range r.Summary {
		r.detail = append(r.detail, item.Text)
		for _, note := range item.Notes {
			r.detail = append(r.detail, "    "+note)
		}
		if item.Diff != "" {
			diff.WriteString(strings.TrimSuffix(item.Diff, "\n") + "\n")
		}
	}
	if r.Exit != 0 {
		r.notes = append(r.notes, r.failure())
	}
	if r.Warning != "" {
		r.notes = append(r.notes, r.Warning)
	}
	r.Target = Summary(FoldGit(r.rule.Write), 0)
	r.action, r.diff = "change "+r.Target, diff.String()
	// A saved answer names each path, and those of a commit or an install do not come again.
	if len(r.Summary) == 0 || len(r.Summary) >= len(r.Changes) {
		r.ruleText = "any change by " + r.skill + " to " + r.Target
	}
}

// failure quotes the command's words, so that they cannot pass for Cordon's.
func (r *Request) failure() string {
	note := fmt.Sprintf("The command that made these changes failed with exit status %d.", r.Exit)
	if r.LastLine != "" {
		note += fmt.Sprintf(" Its last line was %.200q.", r.LastLine)
	}
	return note
}

func (r *Request) describeCommand(cfg *config.Config) {
	r.Target = rights.CommandLine(r.Argv)
	r.addKey(r.Target + "\x00" + r.Dir)
	r.action, r.detail = "run a command", []string{r.Target}
	if r.Dir == "." {
		r.rule.Exec, r.ruleText = [][]string{r.Argv}, "exactly this command by "+r.skill
		r.saved = cfg.ApprovedExec(r.skill, r.Argv)
	} else { // "make" is another command in another folder, and a saved answer names none
		r.notes = append(r.notes, "It runs in "+r.Dir+".")
	}
	if r.Unconfined {
		return
	}
	if r.Writes && !r.Staged {
		r.notes = append(r.notes, "It can change files at once: no diff, no undo.")
	}
	if r.Network {
		r.notes = append(r.notes, "It can reach the network.")
	}
}

func (r *Request) offers() []Choice {
	switch {
	case r.everyTime:
		return nil
	case len(r.needsPerson) > 0 || r.ruleText == "":
		return []Choice{Conversation}
	}
	return []Choice{Conversation, Always}
}

func (r *Request) question(askedBy string) Question {
	a := Question{
		Skill: r.skill, AskedBy: askedBy, Action: r.action, Detail: r.detail, Diff: r.diff, Offer: r.offers(),
		Rule: r.ruleText + ", in this workspace",
	}
	if words := r.alike(); words != nil {
		a.Beginning = rights.CommandLine(words)
	}
	for _, reason := range r.needsPerson {
		a.Notes = append(a.Notes, "Asked because "+reason+".")
	}
	if r.afterFlow {
		a.Notes = append(a.Notes, r.wayOut())
	}
	a.Notes = append(a.Notes, r.notes...)
	return a
}

// Denial returns the error that refuses the request.
func (r *Request) Denial(cause, origin string) error {
	return &runtime.DeniedError{Decision: rights.Decision{
		Skill: r.skill, Kind: r.Kind, Target: r.Target, Cause: rights.Cause(cause), Origin: origin,
	}}
}

// unanswered is a denial, and an ErrNobodyToAsk too.
func (r *Request) unanswered() error {
	cause := fmt.Sprintf("it needs approval and there is nobody to ask; pass --yes, or set ask in the skill's grant to a list without %s", r.askedKinds())
	if len(r.InHistory) > 0 {
		cause = InHistory(r.InHistory) + "; until then a command needs approval, and there is nobody to ask; pass --yes"
	}
	if len(r.needsPerson) > 0 {
		cause = strings.Join(r.needsPerson, "; ") + "; only a person can approve that, not --yes, and there is nobody to ask"
	}
	if r.Job && r.Kind == rights.HTTP {
		cause += "; at a prompt, the question comes with the next call of " + r.skill
	}
	if r.trustWouldDo {
		cause += "; trusted = true in an http block that allows " + r.Method + " to " + r.host + " lifts that rule"
	}
	return unansweredError{r.Denial(cause, "")}
}

type unansweredError struct{ error }

func (e unansweredError) Unwrap() []error { return []error{e.error, ErrNobodyToAsk} }

// Summary names the first few of some things. more counts those not in the list.
func Summary(things []string, more int) string {
	const shown = 3
	more += max(0, len(things)-shown)
	if more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(things[:min(shown, len(things))], ", "), more)
	}
	return strings.Join(things, ", ")
}
