package approval

import (
	"context"
	"errors"
	"slices"
	"sync"

	"cordon/config"
	"cordon/internal/catalog/hcledit"
	"cordon/runtime/rights"
)

// Memory is a set of things that a person agreed to. Its zero value is empty.
type Memory struct{ keys sync.Map }

func (m *Memory) add(keys []string) {
	for _, key := range keys {
		m.keys.Store(key, true)
	}
}

func (m *Memory) covers(keys []string) bool {
	return !slices.ContainsFunc(keys, func(key string) bool {
		_, ok := m.keys.Load(key)
		return !ok
	})
}

// Consent is the places in which one call looks for a yes.
type Consent struct {
	Config *config.Config
	Person Person
	// AskedBy names who wants the call, as in a Question.
	AskedBy string
	// Yes answers what a grant's ask list would ask.
	Yes bool
	// Reviews says that somebody will see a draft before it is applied.
	Reviews bool
	// Conversation holds the answers of the conversation, and Saved those that
	// were written to a file since Config was loaded.
	Conversation, Saved *Memory
	Warn                func(message string)
	// Call holds what was approved for this call, so that a host is not asked about again.
	Call *Memory
}

// Obtain finds consent in the cheapest place that may give it. The error is a
// *runtime.DeniedError if the answer is no, or nobody can give one.
func (c *Consent) Obtain(ctx context.Context, r *Request) (Answer, error) {
	answer, given := c.given(r)
	if !given && r.Postpone != nil && c.Reviews {
		return r.postpone(), nil
	}
	if !given {
		return c.askPerson(ctx, r)
	}
	if r.Warning != "" {
		c.Warn(r.Warning)
	}
	return answer, nil
}

// given finds a yes for which nobody has to be asked.
func (c *Consent) given(r *Request) (Answer, bool) {
	switch {
	case c.Conversation.coversAlike(r):
		return ForAlike, true
	case r.everyTime:
	case r.Kind == rights.HTTP && c.Call.covers(r.keys):
		return NotNeeded, true
	case c.Conversation.covers(r.keys):
		return ForConversation, true
	case len(r.needsPerson) > 0:
	case !r.asked:
		return NotNeeded, true
	case r.saved || c.Saved.covers(r.keys):
		return ForAlways, true
	case c.Yes:
		return ByFlag, true
	}
	return NotNeeded, false
}

func (c *Consent) askPerson(ctx context.Context, r *Request) (Answer, error) {
	choice, err := c.Person.Approve(ctx, r.question(c.AskedBy))
	switch {
	case errors.Is(err, ErrNobodyToAsk):
		return NotNeeded, r.unanswered()
	case err != nil:
		return NotNeeded, err
	case choice == No:
		return Refused, r.Denial("the user said no", "")
	}
	c.Call.add(r.keys)
	if choice == Alike && r.alike() != nil {
		c.Conversation.add(r.alikeKeys(r.alike()))
	}
	if choice >= Conversation && slices.Contains(r.offers(), Conversation) {
		c.Conversation.add(r.keys)
	}
	if choice == Always && slices.Contains(r.offers(), Always) {
		c.save(r)
	}
	return choice.Answer(), nil
}

func (c *Consent) save(r *Request) {
	if err := hcledit.SaveApproval(c.Config, r.rule); err != nil {
		c.Warn("the answer holds for this conversation only, as it could not be saved: " + err.Error())
		return
	}
	c.Saved.add(r.keys)
}
