package modeltest

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"cordon/internal/model"
)

// request holds the fields of both formats that are checked.
type request struct {
	Model     string
	Stream    bool
	MaxTokens int `json:"max_tokens"`
	Tools     []struct {
		Name     string
		Function struct{ Name string }
	}
	Messages []struct {
		Role       string
		Content    json.RawMessage
		ToolCallID string `json:"tool_call_id"`
		ToolCalls  []struct {
			ID       string
			Function struct{ Name, Arguments string }
		} `json:"tool_calls"`
	}
}

func plain(text string) bool {
	return text != "" && strings.Trim(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-") == ""
}

// A checker follows calls and their results through a request, and keeps the problems.
type checker struct {
	open, seen []string
	problems   []error
}

func (c *checker) require(ok bool, format string, args ...any) {
	if !ok {
		c.problems = append(c.problems, fmt.Errorf(format, args...))
	}
}

func (c *checker) name(name string) {
	c.require(plain(name) && len(name) <= 64, "invalid tool name %q", name)
}

func (c *checker) call(id, name, arguments string) {
	c.name(name)
	c.require(id != "" && !slices.Contains(c.seen, id), "call id %q is empty or used twice", id)
	c.require(model.IsObject(arguments), "the arguments of call %q are not an object", id)
	c.open, c.seen = append(c.open, id), append(c.seen, id)
}

func (c *checker) result(id string) {
	c.require(slices.Contains(c.open, id), "result %q follows no such call", id)
	c.open = slices.DeleteFunc(c.open, func(open string) bool { return open == id })
}

func (c *checker) settled() {
	c.require(len(c.open) == 0, "calls %q are not followed by their results", c.open)
	c.open = nil
}

func (c *checker) finish(r request) error {
	c.settled()
	c.require(r.Model != "" && r.Stream, "model and stream are required")
	c.require(len(r.Messages) > 0 && r.Messages[len(r.Messages)-1].Role != "assistant", "the last message must be for the model to answer")
	var names []string
	for _, tool := range r.Tools {
		name := tool.Name + tool.Function.Name
		c.name(name)
		c.require(!slices.Contains(names, name), "two tools are named %q", name)
		names = append(names, name)
	}
	return errors.Join(c.problems...)
}

func checkOpenAI(r request) error {
	var c checker
	for i, message := range r.Messages {
		c.require(i == 0 || message.Role != "user" || r.Messages[i-1].Role != "tool", "unexpected role user after role tool")
		if message.Role == "tool" {
			c.result(message.ToolCallID)
			continue
		}
		c.settled()
		for _, call := range message.ToolCalls {
			c.require(len(call.ID) <= 40, "call id %q is too long", call.ID)
			c.call(call.ID, call.Function.Name, call.Function.Arguments)
		}
	}
	return c.finish(r)
}

func checkAnthropic(r request) error {
	var c checker
	c.require(r.MaxTokens > 0, "max_tokens is required")
	for i, message := range r.Messages {
		var blocks []struct {
			Type, Text, ID, Name, Signature string
			ToolUseID                       string `json:"tool_use_id"`
			Input                           json.RawMessage
		}
		c.require(json.Unmarshal(message.Content, &blocks) == nil && len(blocks) > 0, "message %d has no content", i)
		if message.Role == "assistant" {
			c.settled()
		}
		for _, block := range blocks {
			switch block.Type {
			case "tool_use":
				c.require(plain(block.ID), "invalid call id %q", block.ID)
				c.call(block.ID, block.Name, string(block.Input))
			case "tool_result":
				c.result(block.ToolUseID)
			case "thinking":
				c.require(block.Signature == Signature, "invalid signature in a thinking block")
			case "text":
				c.require(strings.TrimSpace(block.Text) != "", "message %d has a blank text block", i)
				c.require(message.Role == "assistant" || len(c.open) == 0, "message %d has text before its results", i)
			}
		}
		if message.Role == "user" {
			c.settled()
		}
	}
	return c.finish(r)
}
