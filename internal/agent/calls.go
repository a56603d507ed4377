package agent

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"cordon/internal/base/fault"
	"cordon/internal/model"
	"cordon/internal/skill/toolname"
)

const maxParallelCalls = 4

// tidyCalls gives each call a valid name and an ID of its own. Some servers send no IDs, or number
// them afresh in every reply, and others refuse a history that holds such calls.
func (r *run) tidyCalls(calls []model.Call) {
	history := r.Conversation.Messages()
	for i := range calls {
		call := &calls[i]
		answers := func(m model.Message) bool { return m.CallID == call.ID }
		repeats := func(earlier model.Call) bool { return earlier.ID == call.ID }
		if call.ID == "" || slices.ContainsFunc(history, answers) || slices.ContainsFunc(calls[:i], repeats) {
			call.ID = rand.Text()[:9]
		}
		call.Name = toolname.Of(call.Name)
	}
}

// runCalls gives every call a result, in order. A run of read-only calls goes side by side; any
// other call starts after all before it, and ends before any after it.
func (r *run) runCalls(ctx context.Context, calls []model.Call) error {
	limit := r.resultBytes(len(calls))
	calls = r.tools.unwrapped(calls)
	for len(calls) > 0 {
		n := 1
		for n < len(calls) && r.tools.readOnly(calls[0].Name) && r.tools.readOnly(calls[n].Name) {
			n++
		}
		results := make([]model.Message, n)
		var group errgroup.Group
		group.SetLimit(maxParallelCalls)
		for i, call := range calls[:n] {
			group.Go(func() error {
				results[i] = r.runCall(ctx, call, limit)
				results[i].Role, results[i].CallID = model.Result, call.ID
				return nil
			})
		}
		_ = group.Wait() // failures are results
		for i, result := range results {
			r.tools.want(calls[i].Name)
			r.noteUnusable(calls[i])
			if err := r.Conversation.Append(result); err != nil {
				return err
			}
		}
		calls = calls[n:]
	}
	return ctx.Err()
}

func (r *run) runCall(ctx context.Context, call model.Call, limit int) model.Message {
	tool, known := r.tools.byName[call.Name]
	switch {
	case ctx.Err() != nil:
		return failure("the user cancelled the turn, so this call was not run.")
	case !known && call.Name != toolname.Find:
		return failure(fmt.Sprintf("there is no tool %q. %s", call.Name, r.tools.advice(r.toolBytes())))
	case !model.IsObject(call.Arguments):
		return failure("the arguments are not a valid JSON object, so nothing was run. Call again with one that matches the tool's parameters.")
	case !known:
		text, failed := r.tools.find(call.Arguments, r.Find, r.toolBytes())
		return model.Message{Text: text, Failed: failed}
	}
	output, err := tool.Run(ctx, json.RawMessage(call.Arguments))
	caption, picture := model.CutPicture(output)
	switch {
	case err != nil && ctx.Err() != nil:
		return failure("the user cancelled this call while it ran.")
	case err != nil:
		// An error can quote what the skill wrote, so it is data too.
		detail := strings.TrimSpace(err.Error() + "\n" + output)
		return failure("the call failed." + nextStep(err) + "\n" + Untrusted(tool.Name, cut(detail, limit)))
	case output == "":
		return model.Message{Text: "Done, with no output."}
	case picture != nil:
		message := r.showPicture(picture, limit)
		if caption != "" {
			message.Text += "\n" + Untrusted(tool.Name, cut(caption, limit/2))
		}
		return message
	case tool.Trusted:
		return model.Message{Text: cut(output, limit)}
	}
	return model.Message{Text: Untrusted(tool.Name, cut(output, limit))}
}

func failure(why string) model.Message { return model.Message{Text: "Error: " + why, Failed: true} }

// nextStep stands outside the untrusted text, since a model is told to obey nothing inside it.
func nextStep(err error) string {
	if fault.Of(err) == fault.Denied {
		return ""
	}
	return " Read why, then call again with other arguments, or use another tool."
}

// noteUnusable tells the person of a call that reached no tool, and so has no line of its own.
func (r *run) noteUnusable(call model.Call) {
	if _, known := r.tools.byName[call.Name]; !known && call.Name != toolname.Find {
		r.notify(fmt.Sprintf("the model called %s, which is not one of its tools", call.Name))
	} else if !model.IsObject(call.Arguments) {
		r.notify(fmt.Sprintf("the model called %s with arguments that are not a JSON object", call.Name))
	}
}
