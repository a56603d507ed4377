package rights

import "slices"

// Consent decides what must be agreed to before a thing that is allowed is
// done. Flow rules, which depend on a conversation, may ask besides.
type Consent struct {
	// Grant and Policy are the ask lists of the skill's grant and of the ceilings.
	Grant, Policy []Kind
	// Default marks a grant that no person wrote, and Git one with git = true in an exec rule.
	Default, Git bool
}

// Step is a thing about to be done.
type Step struct {
	// Kind is Write, HTTP or Exec.
	Kind Kind
	// Paths are those that a Write changes.
	Paths []string
	// ByCommand marks a Write of a staged command's changes, and CommandSaved
	// that a saved approval names that command.
	ByCommand, CommandSaved bool
	// Staged marks an Exec whose changes will be a Write of their own. Writes
	// marks one that could change files, and Unconfined one that no rule binds.
	Staged, Writes, Unconfined bool
	// InHistory marks an Exec that could get from git a file that a person denied.
	InHistory bool
}

// Need says whose answer a step needs. A greater one is harder to meet.
type Need int

// What a step can need.
const (
	NoAnswer Need = iota
	// AnyAnswer may be a flag's, or a saved approval.
	AnyAnswer
	// PersonsAnswer may be one given earlier in the conversation.
	PersonsAnswer
	// FreshAnswer is a person's, each time.
	FreshAnswer
)

// Needs returns what step needs and, if that is a person, why.
func (c Consent) Needs(step Step) (need Need, reason string) {
	if i := slices.IndexFunc(step.Paths, step.needsPerson); i >= 0 {
		return FreshAnswer, step.Paths[i] + " instructs the model"
	}
	direct := step.Kind == Exec && !step.Staged // its writes cannot be asked about later
	switch {
	case step.Unconfined:
		return FreshAnswer, "the command would run unconfined, with all your rights (see `cordon doctor`)"
	case slices.Contains(c.Policy, step.Kind):
		return PersonsAnswer, "a policy has every " + string(step.Kind) + " asked about"
	case direct && step.Writes && slices.Contains(c.Policy, Write):
		return PersonsAnswer, "a policy has every write asked about, and this command's cannot be staged"
	case step.Kind == Write && step.ByCommand && (step.CommandSaved || c.asks(Exec)):
		return NoAnswer, ""
	case c.asks(step.Kind) || direct && c.asks(Write) || step.InHistory && c.guardsHistory():
		return AnyAnswer, ""
	}
	return NoAnswer, ""
}

// guardsHistory holds for the default grant and for those written after it, as
// a remedy has people do. An older grant never asked, and keeps its meaning.
func (c Consent) guardsHistory() bool { return c.Default || c.Git && slices.Contains(c.Grant, Write) }

func (c Consent) asks(kind Kind) bool {
	return slices.Contains(c.Grant, kind) || slices.Contains(c.Policy, kind)
}
