package rights

import "fmt"

// Cause says why a thing was denied.
type Cause string

// The causes of a denial.
const (
	NotGranted     Cause = "no grant allows it"
	NotRequested   Cause = "the skill does not request it"
	AboveCeiling   Cause = "the policy's ceiling does not allow it"
	Denied         Cause = "a deny rule covers it"
	DeniedDefault  Cause = "a default deny rule covers it"
	Protected      Cause = "no skill may write there"
	PrivateAddress Cause = "it is a private address that the grant does not name"
	Secret         Cause = "it holds a secret"
	Malformed      Cause = "it is not a name that can be checked"
)

// Decision is the answer to one question. The zero value is a denial.
type Decision struct {
	Allowed bool
	Skill   string
	Kind    Kind
	// Target is the path, "METHOD url" without the query, command or variable.
	Target string
	// Cause is empty when the thing is allowed.
	Cause Cause
	// Rule and Origin are the deciding pattern and where it was written.
	// Either may be empty.
	Rule, Origin string
	// Tool is set if Skill acts through another skill: see [Decision.Through].
	Tool string
	// Exec is the pattern of the grant's exec rule, if the question was a command's.
	Exec string
}

func (r *Rights) question(kind Kind, target string) Decision {
	return Decision{Skill: r.Skill, Kind: kind, Target: target, Exec: r.exec}
}

func (d Decision) allow(rule, origin string) Decision {
	d.Allowed, d.Cause, d.Rule, d.Origin = true, "", rule, origin
	return d
}

func (d Decision) refuse(cause Cause, rule, origin string) Decision {
	d.Allowed, d.Cause, d.Rule, d.Origin = false, cause, rule, origin
	return d
}

// String gives the decision as a sentence. The target is a skill's own text:
// escape the result before it reaches a terminal.
func (d Decision) String() string {
	verb := string(d.Kind)
	switch d.Kind {
	case HTTP:
		verb = "send"
	case Exec:
		verb = "run"
	case Env:
		verb = "see"
	case Git:
		verb = "change"
	case Listen:
		verb = "listen on port"
	}
	who := d.Skill
	if d.Tool != "" {
		who += " through " + d.Tool
	}
	text := fmt.Sprintf("%s may %s %s", who, verb, d.Target)
	if !d.Allowed {
		text = fmt.Sprintf("%s may not %s %s: %s", who, verb, d.Target, d.Cause)
	}
	switch {
	case d.Rule != "" && d.Origin != "":
		return fmt.Sprintf("%s (%q at %s)", text, d.Rule, d.Origin)
	case d.Rule != "":
		return fmt.Sprintf("%s (%q)", text, d.Rule)
	case d.Origin != "":
		return fmt.Sprintf("%s (%s)", text, d.Origin)
	}
	return text
}
