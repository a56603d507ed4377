// Package conversation keeps what was said to a model, the tokens that it cost, and which flow
// rules the conversation has set off, and saves them as they happen.
package conversation

import (
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"slices"
	"sync"

	"cordon/internal/model"
)

// A Read is the first file that set off a flow rule.
type Read struct {
	Rule string `json:"rule"`
	File string `json:"file"`
	// ByCommand is set if a command could read it, which it may not have done.
	// File may then describe many files.
	ByCommand bool `json:"by_command,omitempty"`
}

// Repeats reports whether other tells of the same rule, set off in the same way.
func (r Read) Repeats(other Read) bool { return r.Rule == other.Rule && r.ByCommand == other.ByCommand }

// A Conversation is safe for concurrent use. A saved one belongs to this process until Close.
type Conversation struct {
	id string

	mu       sync.Mutex
	messages []model.Message
	usage    model.Usage
	reads    []Read
	log      *log // nil if unsaved
}

// Unsaved returns an empty conversation that never touches the disk.
func Unsaved() *Conversation {
	var id [6]byte
	rand.Read(id[:])
	return &Conversation{id: hex.EncodeToString(id[:])}
}

// ID returns the name by which Open finds the conversation.
func (c *Conversation) ID() string { return c.id }

// Messages returns what a model would be sent now. The list is shared, so do not
// change it; nor will the conversation.
func (c *Conversation) Messages() []model.Message {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clip(c.messages)
}

// Usage returns the tokens used since the conversation began.
func (c *Conversation) Usage() model.Usage {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.usage
}

// Reads returns the flow record: one entry for each rule and way in which it was set off, oldest first.
func (c *Conversation) Reads() []Read {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Clone(c.reads)
}

// Append adds a message. Unless it is a result, calls that still lack one are first given an
// error result, so that the conversation stays one that providers accept.
func (c *Conversation) Append(message model.Message) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if message.Role != model.Result {
		if err := c.closeCalls(); err != nil {
			return err
		}
	}
	return c.commit(record{Message: &message})
}

// AddUsage adds to the totals.
func (c *Conversation) AddUsage(usage model.Usage) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.commit(record{Usage: &usage})
}

// Compact replaces all but the last keep messages with head, which holds only user messages.
// Totals and the flow record stay.
func (c *Conversation) Compact(head []model.Message, keep int) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.commit(record{Compact: &compaction{Head: head, Keep: keep}})
}

// MarkRead records that reading file set off rule. Only a rule's first file is kept, and marking
// it again does no I/O. If the conversation has a file, the mark is on disk when MarkRead returns
// nil; if it has no message yet, the mark is saved ahead of the first.
func (c *Conversation) MarkRead(rule, file string) error { return c.Mark(Read{Rule: rule, File: file}) }

// Mark is MarkRead for any Read.
func (c *Conversation) Mark(read Read) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if slices.ContainsFunc(c.reads, read.Repeats) {
		return c.save() // writes only if an earlier attempt failed
	}
	return c.commit(record{Read: &read})
}

// Close lets another process open the conversation. Nothing more can be saved to it.
func (c *Conversation) Close() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.log == nil {
		return nil
	}
	return errors.Join(c.save(), c.log.close())
}

// commit applies a record and saves it. If saving fails the record still holds in memory, and is
// written with the next one.
func (c *Conversation) commit(r record) error {
	line, err := r.line()
	if err != nil {
		return err
	}
	if err := c.apply(r); err != nil {
		return err
	}
	if c.log != nil {
		c.log.queue(line, r.Read != nil)
	}
	return c.save()
}

func (c *Conversation) save() error {
	if c.log == nil || len(c.messages) == 0 {
		return nil
	}
	if err := c.log.flush(); err != nil {
		return fmt.Errorf("cannot save the conversation (save_conversations = false turns saving off): %w", err)
	}
	return nil
}

// apply is the one place where state changes, both as things happen and when a file is read back.
func (c *Conversation) apply(r record) error {
	switch {
	case r.Message != nil:
		if err := c.checkNext(*r.Message); err != nil {
			return err
		}
		c.add(*r.Message)
	case r.Usage != nil:
		c.usage = c.usage.Plus(*r.Usage)
	case r.Read != nil:
		c.reads = append(c.reads, *r.Read)
	case r.Compact != nil:
		from := len(c.messages) - r.Compact.Keep
		if len(r.Compact.Head) == 0 || from < 0 || from > len(c.messages) {
			return errors.New("a compaction does not match the messages before it")
		}
		for _, message := range r.Compact.Head {
			if message.Role != model.User || len(message.Calls) > 0 {
				return errors.New("a compaction adds something other than user messages")
			}
		}
		if from < len(c.messages) && c.messages[from].Role == model.Result {
			return errors.New("a compaction parts a call from its result")
		}
		c.messages = slices.Concat(r.Compact.Head, c.messages[from:])
	default:
		return errors.New("a record of no known kind")
	}
	return nil
}

func (c *Conversation) checkNext(message model.Message) error {
	if message.Role != model.Assistant && len(message.Calls) > 0 {
		return errors.New("calls in a message that is not the model's")
	}
	open := c.openCalls()
	switch message.Role {
	case model.Result:
		if len(open) == 0 || open[0].ID != message.CallID {
			return fmt.Errorf("a result for %q, which is not the next call", message.CallID)
		}
	case model.User, model.Assistant:
		if len(open) > 0 {
			return fmt.Errorf("call %q has no result", open[0].ID)
		}
	default:
		return fmt.Errorf("unknown role %q", message.Role)
	}
	return nil
}

// openCalls returns the calls that await a result. Results are kept in the order of their calls.
func (c *Conversation) openCalls() []model.Call {
	for i, message := range slices.Backward(c.messages) {
		if message.Role != model.Result {
			answered := len(c.messages) - 1 - i
			return message.Calls[min(answered, len(message.Calls)):]
		}
	}
	return nil
}

func (c *Conversation) closeCalls() error {
	for _, call := range c.openCalls() {
		err := c.commit(record{Message: &model.Message{
			Role: model.Result, CallID: call.ID, Failed: true,
			Text: "Error: Cordon was stopped during this call. It may or may not have taken effect.",
		}})
		if err != nil {
			return err
		}
	}
	return nil
}
