package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"

	"cordon/internal/model"
)

// A tally is what jobs cost.
type tally struct {
	done, steps, tokens, calls, invalid, questions int
}

func (t *tally) add(other tally) {
	t.done += other.done
	t.steps += other.steps
	t.tokens += other.tokens
	t.calls += other.calls
	t.invalid += other.invalid
	t.questions += other.questions
}

// A line is one of a saved conversation or of `cordon audit --json`.
type line struct {
	Message   *model.Message
	Usage     *model.Usage
	Kind      string
	Exit      int
	Approvals []json.RawMessage
}

func (t *tally) count(lines []byte) error {
	for decoder := json.NewDecoder(bytes.NewReader(lines)); ; {
		var l line
		if err := decoder.Decode(&l); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		t.questions += len(l.Approvals)
		switch {
		case l.Usage != nil:
			t.steps++
			t.tokens += l.Usage.Input + l.Usage.Output
		case l.Message != nil && l.Message.Role == model.Result:
			t.calls++
			if l.Message.Failed && wasNotRun(l.Message.Text) {
				t.invalid++
			}
		case l.Kind == "call" && l.Exit == 2: // the skill itself refused its arguments
			t.invalid++
		}
	}
}

func wasNotRun(result string) bool {
	result = strings.ToLower(result)
	return strings.Contains(result, "nothing was run") || strings.HasPrefix(result, "error: there is no tool")
}
