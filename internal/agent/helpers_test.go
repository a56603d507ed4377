package agent_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"cordon/internal/agent"
	"cordon/internal/agent/conversation"
	"cordon/internal/dev/modeltest"
	"cordon/internal/model"
	"cordon/internal/model/anthropic"
	"cordon/internal/model/openai"
)

type (
	reply = modeltest.Reply
	call  = modeltest.Call
)

func calling(names ...string) reply {
	var r reply
	for _, name := range names {
		name, arguments, _ := strings.Cut(name, " ")
		r.Calls = append(r.Calls, call{Name: name, Arguments: arguments})
	}
	return r
}

var done = reply{Text: "done"}

// A fixture is a turn against a scripted server, which must get exactly the requests of its script.
type fixture struct {
	agent.Turn
	t       *testing.T
	server  *modeltest.Server
	notices []string
}

func onBoth(t *testing.T, test func(*testing.T, *fixture)) {
	for name, open := range map[string]func(model.Endpoint) model.Provider{"openai": openai.New, "anthropic": anthropic.New} {
		t.Run(name, func(t *testing.T) {
			f := &fixture{t: t, server: modeltest.Start()}
			defer f.server.Close()
			f.Provider = open(model.Endpoint{ID: "m", BaseURL: f.server.URL})
			f.Conversation = conversation.Unsaved()
			f.OnNotice = func(message string) { f.notices = append(f.notices, message) }
			test(t, f)
			if err := f.server.Err(); err != nil {
				t.Error(err)
			}
		})
	}
}

// play runs a turn that must end in the answer "done".
func (f *fixture) play(prompt string, replies ...reply) {
	f.t.Helper()
	f.server.Add(append(replies, done)...)
	if answer, err := f.Run(f.t.Context(), prompt); err != nil || answer != done.Text {
		f.t.Fatalf("got %q, %v", answer, err)
	}
}

func (f *fixture) wantLimit(limit string, replies ...reply) {
	f.t.Helper()
	f.server.Add(replies...)
	_, err := f.Run(f.t.Context(), "go")
	if reached := (*agent.LimitError)(nil); !errors.As(err, &reached) || reached.Limit != limit {
		f.t.Fatalf("got %v; want the limit on %s", err, limit)
	}
}

func (f *fixture) results() []model.Message {
	return slices.DeleteFunc(slices.Clone(f.Conversation.Messages()), func(m model.Message) bool { return m.Role != model.Result })
}

func (f *fixture) lastRequest() string {
	requests := f.server.Requests()
	return requests[len(requests)-1]
}

// offered returns the names of the tools in a request.
func (f *fixture) offered(request int) (names []string) {
	var body struct {
		Tools []struct {
			Name     string
			Function struct{ Name string }
		}
	}
	if err := json.Unmarshal([]byte(f.server.Requests()[request]), &body); err != nil {
		f.t.Fatal(err)
	}
	for _, tool := range body.Tools {
		names = append(names, tool.Name+tool.Function.Name)
	}
	return names
}

func tool(name string, run func(ctx context.Context, args string) (string, error)) agent.Tool {
	return agent.Tool{Name: name, Run: func(ctx context.Context, args json.RawMessage) (string, error) { return run(ctx, string(args)) }}
}

func printing(name, output string) agent.Tool {
	return tool(name, func(context.Context, string) (string, error) { return output, nil })
}

func forbidden(t *testing.T, name string) agent.Tool {
	return tool(name, func(context.Context, string) (string, error) {
		t.Errorf("%s was run", name)
		return "", nil
	})
}

func numbered(count int) (tools []agent.Tool) {
	for i := range count {
		tools = append(tools, printing(fmt.Sprint("skill.", i), fmt.Sprint("ran ", i)))
	}
	return tools
}

func wantIn(t *testing.T, text string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(text, word) {
			t.Errorf("%q is not in %.2000s", word, text)
		}
	}
}

func wantList(t *testing.T, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Errorf("got %q; want %q", got, want)
	}
}

// providerFunc is for tests that answer according to the request.
type providerFunc func(model.Request) (model.Reply, error)

func (p providerFunc) Stream(_ context.Context, request model.Request, _ func(string)) (model.Reply, error) {
	return p(request)
}

func saying(text string, calls ...model.Call) (model.Reply, error) {
	return model.Reply{Message: model.Message{Role: model.Assistant, Text: text, Calls: calls}}, nil
}

// size counts the bytes of a request's content.
func size(request model.Request) int {
	n := len(request.System)
	for _, tool := range request.Tools {
		n += len(tool.Name) + len(tool.Description) + len(tool.Schema)
	}
	for _, message := range request.Messages {
		n += len(message.Text)
		for _, call := range message.Calls {
			n += len(call.Name) + len(call.Arguments)
		}
	}
	return n
}

func isSummary(request model.Request) bool { return strings.HasPrefix(request.System, "Summarise") }
