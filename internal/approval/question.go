// Package approval finds consent for a thing that the rights allow: in an
// earlier answer, in a flag, or from a person. A question is only data here;
// the terminal and the MCP server each show it in their own way.
package approval

import (
	"context"
	"errors"
)

// Person answers questions.
type Person interface {
	// Approve returns No with any error, which is ErrNobodyToAsk if nobody can
	// answer, and context.Canceled if the person gave up instead.
	Approve(context.Context, Question) (Choice, error)
}

// ErrNobodyToAsk means that no person is there.
var ErrNobodyToAsk = errors.New("there is no terminal to ask on")

// Question is something that a skill may do only if a person agrees. None of
// its text is escaped.
type Question struct {
	Skill   string
	AskedBy string   // "you" or "the model"
	Action  string   // completes "Allow SKILL to …?"
	Detail  []string // the exact command, URL or files; each is one line, whatever it holds
	Diff    string   // in unified format
	Notes   []string // what else to know, such as "unconfined"
	Offer   []Choice // besides No and Once, which are always offered
	Rule    string   // what Always would save
	// Beginning, if set, is how the commands begin that the choice Alike would cover.
	Beginning string
}

// Choice is the answer to a Question.
type Choice int

// The choices, in the order in which they are shown.
const (
	No Choice = iota
	Once
	Conversation
	Always
	Alike
)

// Answer says where consent came from, in the words of the audit log.
type Answer string

// The answers.
const (
	NotNeeded       Answer = ""
	Refused         Answer = "no"
	ForOnce         Answer = "once"
	ForConversation Answer = "conversation"
	ForAlways       Answer = "always"
	ByFlag          Answer = "flag"
	ForAlike        Answer = "alike"
	AtReview        Answer = "draft"
)

// Answer returns what the audit log calls the choice.
func (c Choice) Answer() Answer {
	return [...]Answer{No: Refused, Once: ForOnce, Conversation: ForConversation, Always: ForAlways, Alike: ForAlike}[c]
}
