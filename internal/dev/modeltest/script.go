package modeltest

import (
	"fmt"
	"strconv"
	"strings"
)

// A Reply is the server's answer to one request.
type Reply struct {
	Thinking  string
	Text      string
	Calls     []Call
	Truncated bool // ends as if cut by the token limit
	Refused   bool // ends as if stopped for its content
	Hang      bool // sends its text and then nothing, until the client leaves
	Status    int  // if not 0, an HTTP error whose message is Text
}

// A Call is a tool call in a reply.
type Call struct{ Name, Arguments string }

// Parse reads a script. A line of --- separates replies; blank lines and # comments are skipped.
//
//	think I should look first.
//	call file_read {"path": "a.txt"}
//	call file_list
//	---
//	text The first line of the answer,
//	text and the second.
//	---
//	error 401 bad key
//
// The lines "hang" and "truncate" set Hang and Truncated.
func Parse(script string) ([]Reply, error) {
	var replies []Reply
	starts, textLines := true, 0
	for i, line := range strings.Split(script, "\n") {
		word, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
		if word == "" || word[0] == '#' {
			continue
		}
		if word == "---" {
			starts, textLines = true, 0
			continue
		}
		if starts {
			replies, starts = append(replies, Reply{}), false
		}
		reply := &replies[len(replies)-1]
		switch word {
		case "text":
			textLines++
			if textLines > 1 {
				reply.Text += "\n"
			}
			reply.Text += rest
		case "think":
			reply.Thinking += rest
		case "call":
			name, arguments, _ := strings.Cut(rest, " ")
			reply.Calls = append(reply.Calls, Call{name, arguments})
		case "hang":
			reply.Hang = true
		case "truncate":
			reply.Truncated = true
		case "error":
			code, message, _ := strings.Cut(rest, " ")
			status, err := strconv.Atoi(code)
			if err != nil || status < 400 || status > 599 {
				return nil, fmt.Errorf("line %d: %q is not an HTTP error status", i+1, code)
			}
			reply.Status, reply.Text = status, message
		default:
			return nil, fmt.Errorf("line %d: %q is not text, think, call, error, hang, truncate or ---", i+1, word)
		}
	}
	return replies, nil
}
