package model_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"
	"unicode/utf8"

	"cordon/internal/dev/modeltest"
	"cordon/internal/model"
)

// following returns the request that answers every call of reply.
func following(reply model.Reply) model.Request {
	messages := []model.Message{hello.Messages[0], reply.Message}
	for _, call := range reply.Message.Calls {
		messages = append(messages, model.Message{Role: model.Result, CallID: call.ID, Text: "done"})
	}
	return model.Request{Messages: messages}
}

func TestRequestBody(t *testing.T) {
	const schema = `{"type":"object","properties":{"path":{"type":"string"}},"required":["path"],"additionalProperties":false}`
	want := map[string]received{
		openAI.name: {path: "/v1/chat/completions", body: `{"model":"m","stream":true,"stream_options":{"include_usage":true},"max_tokens":500,
			"tools":[{"type":"function","function":{"name":"file_read","description":"Read.","parameters":` + schema + `}}],
			"messages":[{"role":"system","content":"Be brief."},{"role":"user","content":"hello"},
				{"role":"assistant","content":"hi","tool_calls":[{"id":"a","type":"function","function":{"name":"file_read","arguments":"{\"path\":\"x\"}"}}]},
				{"role":"tool","tool_call_id":"a","content":"denied"},{"role":"assistant","content":"(I was interrupted.)"},{"role":"user","content":"why?"}]}`},
		claude.name: {path: "/v1/messages", body: `{"model":"m","stream":true,"max_tokens":500,"cache_control":{"type":"ephemeral"},
			"system":[{"type":"text","text":"Be brief.","cache_control":{"type":"ephemeral"}}],
			"tools":[{"name":"file_read","description":"Read.","input_schema":` + schema + `}],
			"messages":[{"role":"user","content":[{"type":"text","text":"hello"}]},
				{"role":"assistant","content":[{"type":"text","text":"hi"},{"type":"tool_use","id":"a","name":"file_read","input":{"path":"x"}}]},
				{"role":"user","content":[{"type":"tool_result","tool_use_id":"a","is_error":true,"content":[{"type":"text","text":"denied"}]},{"type":"text","text":"why?"}]}]}`},
	}
	onBoth(t, func(t *testing.T, f format) {
		s := serve(t, stream(f.text("hi")+f.call+f.rest+f.end(f.stop)))
		p := f.open(model.Endpoint{ID: "m", BaseURL: s.url + "/", MaxTokens: 500})
		mustStream(t, p, model.Request{
			System: "Be brief.",
			Tools:  []model.Tool{{Name: "file_read", Description: "Read.", Schema: json.RawMessage(schema)}},
			Messages: []model.Message{
				hello.Messages[0], mustStream(t, p, hello).Message,
				{Role: model.Result, CallID: "a", Text: "denied", Failed: true}, {Role: model.User, Text: "why?"},
			},
		})
		got := s.requests()[1]
		if got.path != want[f.name].path {
			t.Errorf("path %s", got.path)
		}
		wantJSON(t, got.body, want[f.name].body)
		if f.name == claude.name && got.header.Get("Anthropic-Version") == "" {
			t.Error("no anthropic-version header")
		}
	})
}

func TestReasoningGoesBackUnchanged(t *testing.T) {
	const sentCall = `{"id":"a","type":"function","function":{"name":"file_read","arguments":"{\"path\":\"x\"}"}`
	call := openAI.call + openAI.rest + openAI.end("tool_calls")
	sent := func(fields string) string {
		return `{"role":"assistant","content":"","tool_calls":[` + sentCall + `}],` + fields + `}`
	}
	for name, c := range map[string]struct {
		format       format
		events, want string
	}{
		"reasoning_content": {openAI, delta(`{"reasoning_content":"a <b>"}`) + delta(`{"reasoning_content":" c\n"}`) + call, sent(`"reasoning_content":"a <b> c\n"`)},
		"reasoning":         {openAI, delta(`{"reasoning":"a"}`) + delta(`{"reasoning":"b","content":null}`) + call, sent(`"reasoning":"ab"`)},
		"reasoning_details": {
			openAI,
			delta(`{"reasoning_details":[{"type":"reasoning.text","index":0,"text":"a"}]}`) + delta(`{"reasoning_details":[{"type":"reasoning.text","index":0,"text":"b"}]}`) +
				delta(`{"reasoning_details":[{"type":"reasoning.text","index":0,"signature":"S"},{"type":"reasoning.encrypted","index":1,"data":"D"}]}`) + call,
			sent(`"reasoning_details":[{"type":"reasoning.text","index":0,"text":"ab","signature":"S"},{"type":"reasoning.encrypted","index":1,"data":"D"}]`),
		},
		"a signature on the call": {
			openAI, calls(`{"index":0,"extra_content":{"google":{"thought_signature":"S"}}}`) + call,
			`{"role":"assistant","content":"","tool_calls":[` + sentCall + `,"extra_content":{"google":{"thought_signature":"S"}}}]}`,
		},
		"thinking blocks": {
			claude,
			blockStart("0", `{"type":"thinking","thinking":"","signature":""}`) + blockDelta("0", `{"type":"thinking_delta","thinking":"a <b> "}`) + blockDelta("0", `{"type":"signature_delta","signature":"S"}`) +
				claude.call + claude.rest + blockStart("2", `{"type":"redacted_thinking","data":"D"}`) +
				blockStart("3", `{"type":"thinking","thinking":"","signature":""}`) + blockDelta("3", `{"type":"signature_delta","signature":"T"}`) + claude.end("tool_use"),
			`{"role":"assistant","content":[{"type":"thinking","thinking":"a <b> ","signature":"S"},{"type":"tool_use","id":"a","name":"file_read","input":{"path":"x"}},
				{"type":"redacted_thinking","data":"D"},{"type":"thinking","thinking":"","signature":"T"}]}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := serve(t, stream(c.events))
			p := c.format.open(s.endpoint())
			reply, err := p.Stream(t.Context(), hello, func(text string) { t.Errorf("reasoning %q was shown as text", text) })
			if err != nil {
				t.Fatal(err)
			}
			// It must also survive being saved.
			saved, _ := json.Marshal(reply.Message)
			reply.Message = model.Message{}
			if err := json.Unmarshal(saved, &reply.Message); err != nil {
				t.Fatal(err)
			}
			mustStream(t, p, following(reply))
			wantJSON(t, s.sentMessage(t, 1), c.want)
		})
	}
}

func TestAnotherModelCanTakeOver(t *testing.T) {
	onBoth(t, func(t *testing.T, first format) {
		onBoth(t, func(t *testing.T, second format) {
			s := modeltest.Start(
				modeltest.Reply{Thinking: "private musing", Text: " ", Calls: []modeltest.Call{{Name: "one", Arguments: `{"cut":`}, {Name: "two"}}},
				modeltest.Reply{Text: "ok"},
			)
			defer s.Close()
			reply := mustStream(t, first.open(model.Endpoint{ID: "first", BaseURL: s.URL}), hello)
			reply.Message.Calls[0].ID = "functions.one:" + strings.Repeat("0", 50)
			mustStream(t, second.open(model.Endpoint{ID: "second", BaseURL: s.URL}), following(reply))
			if err := s.Err(); err != nil {
				t.Error(err)
			}
			if strings.Contains(s.Requests()[1], "musing") {
				t.Errorf("one model's reasoning went to another: %s", s.Requests()[1])
			}
		})
	})
}

func TestTwoPromptsInARowAreOneMessage(t *testing.T) {
	onBoth(t, func(t *testing.T, f format) {
		s := serve(t, stream(f.answer("ok")))
		messages := []model.Message{{Role: model.User, Text: "one"}, {Role: model.User, Text: "two \xff"}}
		mustStream(t, f.open(s.endpoint()), model.Request{Messages: messages})
		if got := s.sentMessage(t, 0); !strings.Contains(got, `one\n\ntwo`) || !utf8.ValidString(got) || messages[0].Text != "one" {
			t.Errorf("sent %s; the caller's messages are now %v", got, messages)
		}
	})
}

func TestNewerNameOfTheReplyLimitIsLearned(t *testing.T) {
	s := serve(t, refuse(http.StatusBadRequest, "", `{"error":{"message":"Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead."}}`), stream(openAI.answer("ok")))
	p := openAI.open(model.Endpoint{ID: "m", BaseURL: s.url, MaxTokens: 9})
	mustStream(t, p, hello)
	mustStream(t, p, hello)
	for i, want := range []string{`"max_tokens":9`, `"max_completion_tokens":9`, `"max_completion_tokens":9`} {
		if got := s.requests()[i].body; !strings.Contains(got, want) || strings.Count(got, "tokens") != 1 {
			t.Errorf("request %d is %s; want only %s", i, got, want)
		}
	}
}

func TestRefusedThinkingIsLeftOut(t *testing.T) {
	s := serve(t,
		stream(blockStart("0", `{"type":"thinking","thinking":"musing","signature":"S"}`)+claude.call+claude.rest+claude.end("tool_use")),
		refuse(http.StatusBadRequest, "", `{"error":{"message":"Invalid signature in thinking block"}}`),
		stream(claude.answer("ok")))
	p := claude.open(s.endpoint())
	mustStream(t, p, following(mustStream(t, p, hello)))
	wantJSON(t, s.sentMessage(t, 1), `{"role":"assistant","content":[{"type":"tool_use","id":"a","name":"file_read","input":{"path":"x"}}]}`)
}
