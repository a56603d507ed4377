package agent

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strings"

	"golang.org/x/sync/errgroup"

	"cordon/internal/model"
	"cordon/internal/skill/toolname"
)

const maxParallelCalls = 4

// tidyCalls gives each call a valid name and an ID of its own. Some servers send no IDs, or number
// them afresh in every reply, and others refuse a history that holds such calls.
func (r *run) tidyCalls(calls []model.Call) {
	taken := map[string]bool{"": true}
	for _, message := range r.Conversation.Messages() {
		taken[message.CallID] = true
	}
	for i := range calls {
		call := &calls[i]
		if taken[call.ID] {
			call.ID = rand.Text()[:9]
		}
		taken[call.ID] = true
		call.Name = toolname.Of(call.Name)
	}
}

// runCalls gives every call a result, in order. A run of read-only calls goes side by side; any
// other call starts after all before it, and ends before any after it.
func (r *run) runCalls(ctx context.Context, calls []model.Call) error {
	limit := r.resultBytes(len(calls))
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
				text, failed := r.runCall(ctx, call, limit)
				results[i] = model.Message{Role: model.Result, CallID: call.ID, Text: text, Failed: failed}
				return nil
			})
		}
		_ = group.Wait() // failures are results
		for i, result := range results {
			r.tools.want(calls[i].Name)
			if err := r.Conversation.Append(result); err != nil {
				return err
			}
		}
		calls = calls[n:]
	}
	return ctx.Err()
}

func (r *run) runCall(ctx context.Context, call model.Call, limit int) (text string, failed bool) {
	tool, known := r.tools.byName[call.Name]
	switch {
	case ctx.Err() != nil:
		return "Error: the user cancelled the turn, so this call was not run.", true
	case !known && call.Name != toolname.Find:
		return fmt.Sprintf("Error: there is no tool %q. %s", call.Name, r.tools.advice(r.toolBytes())), true
	case !model.IsObject(call.Arguments):
		return "Error: the arguments are not a valid JSON object, so nothing was run. Call again with one that matches the tool's parameters.", true
	case !known:
		return r.tools.find(call.Arguments, r.Find, r.toolBytes())
	}
	output, err := tool.Run(ctx, json.RawMessage(call.Arguments))
	switch {
	case err != nil && ctx.Err() != nil:
		return "Error: the user cancelled this call while it ran.", true
	case err != nil:
		// An error can quote what the skill wrote, so it is data too.
		detail := strings.TrimSpace(err.Error() + "\n" + output)
		return "Error: the call failed.\n" + untrusted(tool.Name, cut(detail, limit)), true
	case output == "":
		return "Done, with no output.", false
	case tool.Trusted:
		return cut(output, limit), false
	}
	return untrusted(tool.Name, cut(output, limit)), false
}
