package model_test

import (
	"encoding/json"
	"net/http"
	"reflect"
	"strings"
	"testing"

	"cordon/internal/model"
)

var useResponses = refuse(http.StatusBadRequest, "", `{"error":{"message":"To use function tools, use /v1/responses or set reasoning_effort to 'none'."}}`)

const (
	reasoningItem = `{"type":"reasoning","id":"rs_1","summary":[],"encrypted_content":"E"}`
	messageItem   = `{"type":"message","id":"msg_1","role":"assistant","status":"completed","phase":"commentary","content":[{"type":"output_text","text":"hi","annotations":[]}]}`
	callItem      = `{"type":"function_call","id":"fc_1","call_id":"a","name":"file_read","arguments":"{\"path\":\"x\"}","status":"completed"}`
)

func itemDone(item string) string { return event("response.output_item.done", `"item":`+item) }

var (
	responseBegun = event("response.created", `"response":{"error":null,"incomplete_details":null,"usage":null}`) + itemDone(reasoningItem) +
		event("response.output_text.delta", `"delta":"h"`) + event("response.output_text.delta", `"delta":"i"`) + itemDone(messageItem) +
		event("response.function_call_arguments.delta", `"delta":"{"`) + itemDone(callItem)
	responseCompleted = event("response.completed", `"response":{"usage":{"input_tokens":30,"input_tokens_details":{"cached_tokens":20},"output_tokens":9}}`)
)

func TestResponsesAPIIsUsedWhenTheServerAsks(t *testing.T) {
	for _, refusal := range []http.HandlerFunc{useResponses, refuse(http.StatusNotFound, "", `{"error":{"message":"This model is only supported in v1/responses."}}`)} {
		s := serve(t, refusal, stream(responseBegun+responseCompleted))
		p := openAI.open(model.Endpoint{ID: "m", BaseURL: s.url, APIKey: key, MaxTokens: 500})
		var shown []string
		reply, err := p.Stream(t.Context(), hello, func(text string) { shown = append(shown, text) })
		if err != nil || reply.Message.Text != "hi" || len(shown) != 2 || reply.Usage != (model.Usage{Input: 30, Cached: 20, Output: 9}) ||
			!reflect.DeepEqual(reply.Message.Calls, []model.Call{{ID: "a", Name: "file_read", Arguments: `{"path":"x"}`}}) {
			t.Fatalf("got %+v, %v; shown %q", reply, err, shown)
		}

		request := following(reply)
		request.System, request.Tools = "Be brief.", []model.Tool{{Name: "file_read", Description: "Read.", Schema: json.RawMessage(`{"type":"object"}`)}}
		mustStream(t, p, request)
		got := s.requests()[2]
		if got.path != "/v1/responses" || got.header.Get("Authorization") != "Bearer "+key {
			t.Errorf("sent to %s with %v", got.path, got.header)
		}
		wantJSON(t, got.body, `{"model":"m","stream":true,"store":false,"include":["reasoning.encrypted_content"],"max_output_tokens":500,"instructions":"Be brief.",
			"tools":[{"type":"function","name":"file_read","description":"Read.","parameters":{"type":"object"},"strict":false}],
			"input":[{"role":"user","content":"hello"},`+reasoningItem+`,`+messageItem+`,`+callItem+`,{"type":"function_call_output","call_id":"a","output":"done"}]}`)
	}
}

func TestResponsesAPICanBeChosen(t *testing.T) {
	s := serve(t, stream(responseCompleted))
	mustStream(t, openAI.open(model.Endpoint{ID: "m", BaseURL: s.url, Responses: true}), hello)
	if got := s.requests()[0].path; got != "/v1/responses" {
		t.Errorf("the first request went to %s", got)
	}
}

func TestResponsesAPITakesOverAChat(t *testing.T) {
	s := serve(t, stream(delta(`{"reasoning":"hm"}`)+openAI.text("hi")+openAI.call+openAI.rest+openAI.end("tool_calls")), useResponses, stream(responseCompleted))
	p := openAI.open(s.endpoint())
	mustStream(t, p, following(mustStream(t, p, hello)))
	wantJSON(t, s.requests()[2].body, `{"model":"m","stream":true,"store":false,"include":["reasoning.encrypted_content"],"input":[
		{"role":"user","content":"hello"},{"role":"assistant","content":"hi"},
		{"type":"function_call","call_id":"a","name":"file_read","arguments":"{\"path\":\"x\"}"},{"type":"function_call_output","call_id":"a","output":"done"}]}`)
}

func TestUnfinishedResponseGivesNoCalls(t *testing.T) {
	incomplete := func(reason string) string {
		return event("response.incomplete", `"response":{"incomplete_details":{"reason":"`+reason+`"}}`)
	}
	for _, c := range []struct{ end, want string }{
		{"", "nothing in it was run"},
		{responseCompleted[:60], "nothing in it was run"},
		{event("error", `"message":"the GPU fell over"`), "the GPU fell over"},
		{event("response.failed", `"response":{"error":{"code":"server_error","message":"the GPU fell over"}}`), "the GPU fell over"},
		{incomplete("content_filter"), "reword the request"},
		{strings.Repeat(itemDone(callItem), 128) + responseCompleted, "more than 128"},
	} {
		reply, err := ask(t, openAI, serve(t, useResponses, stream(responseBegun+c.end)))
		wantError(t, err, c.want)
		if len(reply.Message.Calls) > 0 {
			t.Errorf("%s: got calls", c.want)
		}
	}
	reply, err := ask(t, openAI, serve(t, useResponses, stream(responseBegun+incomplete("max_output_tokens"))))
	if err != nil || !reply.Truncated || reply.Message.Text != "hi" || reply.Message.Calls != nil || reply.Message.Native != nil {
		t.Errorf("got %+v, %v", reply, err)
	}
}
