package agent_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"cordon/internal/agent"
	"cordon/internal/agent/conversation"
	"cordon/internal/model"
)

func checkPairs(t *rapid.T, messages []model.Message) {
	if messages[0].Role != model.User {
		t.Fatalf("the first message has the role %s", messages[0].Role)
	}
	var open []model.Call
	for _, message := range messages {
		switch {
		case message.Role != model.Result && len(open) == 0:
			open = message.Calls
		case message.Role == model.Result && len(open) > 0 && open[0].ID == message.CallID:
			open = open[1:]
		default:
			t.Fatalf("a %s message for %q, with %d calls open", message.Role, message.CallID, len(open))
		}
	}
	if len(open) > 0 {
		t.Fatalf("%d calls have no result", len(open))
	}
}

// Whatever the sizes, every request fits, holds the turn's prompt, and has each call with its result.
func TestCompactionProperties(t *testing.T) {
	filler := func(t *rapid.T, most int) string {
		return strings.Repeat("x", rapid.OneOf(rapid.IntRange(1, 50), rapid.IntRange(most/4, most)).Draw(t, "bytes"))
	}
	echo := tool("echo", func(_ context.Context, args string) (string, error) {
		var parsed struct{ Bytes int }
		err := json.Unmarshal([]byte(args), &parsed)
		return strings.Repeat("y", parsed.Bytes), err
	})
	summaries := 0
	rapid.Check(t, func(t *rapid.T) {
		window := rapid.IntRange(2048, 12_000).Draw(t, "window")
		var prompt string
		var steps int
		turn := agent.Turn{Conversation: conversation.Unsaved(), Tools: []agent.Tool{echo}}
		turn.Provider = providerFunc(func(request model.Request) (model.Reply, error) {
			checkPairs(t, request.Messages)
			if got := size(request); got > window*3*3/4 {
				t.Fatalf("%d bytes for a window of %d tokens", got, window)
			}
			if isSummary(request) {
				summaries++
				return saying(filler(t, 20_000))
			}
			if !strings.Contains(fmt.Sprint(request.Messages), prompt) {
				t.Fatal("the prompt is gone")
			}
			var calls []model.Call
			steps--
			if steps >= 0 {
				for range rapid.IntRange(1, 8).Draw(t, "calls") {
					calls = append(calls, model.Call{Name: "echo", Arguments: fmt.Sprintf(`{"bytes":%d}`, len(filler(t, 30_000)))})
				}
			}
			return saying(filler(t, 6000), calls...)
		})
		for i := range rapid.IntRange(1, 5).Draw(t, "turns") {
			window = max(2048, window-rapid.IntRange(0, 4000).Draw(t, "a change to a smaller model"))
			prompt, steps = fmt.Sprint("request ", i, filler(t, 2000), "."), rapid.IntRange(0, 6).Draw(t, "steps")
			turn.ContextTokens, turn.Data = window, []agent.Data{{Source: "stdin", Text: filler(t, 30_000)}}
			if _, err := turn.Run(context.Background(), prompt); err != nil {
				t.Fatal(err)
			}
			checkPairs(t, turn.Conversation.Messages())
		}
	})
	if summaries == 0 {
		t.Error("nothing was ever compacted")
	}
}

// fill gives the fixture a conversation of about 6,000 tokens.
func (f *fixture) fill() {
	f.Tools = []agent.Tool{printing("big", strings.Repeat("old output\n", 1600))}
	f.play("Remember the tulips.", calling("big"))
}

func TestCompaction(t *testing.T) {
	onBoth(t, func(t *testing.T, f *fixture) {
		state := t.TempDir()
		f.Conversation = conversation.New(state, "workspace")
		if err := f.Conversation.MarkRead("rule", "secret.txt"); err != nil {
			t.Fatal(err)
		}
		f.fill()
		var shown string
		f.ContextTokens, f.OnText = 4096, func(text string) { shown += text }
		f.play("And now?", reply{Text: "They like flowers."})
		wantIn(t, f.server.Requests()[2], "Summarise", "Remember the tulips.")
		if _, inside, _ := marked(t, f.Conversation.Messages()[0].Text); inside != "They like flowers." || shown != "done" {
			t.Errorf("the summary is %q, and the user saw %q", inside, shown)
		}

		if err := f.Conversation.Close(); err != nil {
			t.Fatal(err)
		}
		var err error
		if f.Conversation, err = conversation.Latest(state, "workspace"); err != nil {
			t.Fatal(err)
		}
		defer f.Conversation.Close()
		f.play("Back again.")
		wantIn(t, f.lastRequest(), "They like flowers.", "And now?")
		if strings.Contains(f.lastRequest(), "old output") || len(f.Conversation.Reads()) != 1 {
			t.Errorf("reads %v; request %.500s", f.Conversation.Reads(), f.lastRequest())
		}
	})
}

func TestFailedSummaryLosesNothing(t *testing.T) {
	onBoth(t, func(t *testing.T, f *fixture) {
		f.fill()
		f.ContextTokens = 4096
		f.wantLimit("context", reply{Text: " "})
		wantIn(t, fmt.Sprint(f.Conversation.Messages()), "tulips", "old output")
	})
}

func TestWindowSmallerThanConfigured(t *testing.T) {
	tooLong := reply{Status: 400, Text: "This model's maximum context length is 4096 tokens."}
	onBoth(t, func(t *testing.T, f *fixture) {
		f.fill()
		f.play("And now?", tooLong, reply{Text: "notes"})
		wantIn(t, strings.Join(f.notices, "\n"), "4096 tokens of context; set context_tokens")
		if got := len(f.lastRequest()); got > 4096*3 {
			t.Errorf("sent %d bytes", got)
		}
		f.fill()
		f.wantLimit("context", tooLong, reply{Text: "notes"}, tooLong)
	})
}
