package model_test

import (
	"errors"
	"net/http"
	"strings"
	"testing"

	"cordon/internal/model"
)

// atOnce has a handler ask for no wait, in the header that takes precedence.
func atOnce(handler http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Retry-After", "3600")
		w.Header().Set("Retry-After-Ms", "1")
		handler(w, r)
	}
}

func TestErrorUnderStatus200IsRetriedBeforeAnyText(t *testing.T) {
	for name, c := range map[string]struct {
		format   format
		events   string
		requests int
	}{
		"overloaded":       {claude, claude.text("") + claude.failed("Overloaded"), 2},
		"rate limit":       {claude, event("error", `"error":{"type":"rate_limit_error"}`), 2},
		"a numeric code":   {openAI, ": waiting\n\n" + data(`{"error":{"code":429,"message":"slow down"}}`), 2},
		"a named code":     {openAI, data(`{"error":{"code":"rate_limit_exceeded"}}`), 2},
		"a document":       {openAI, `{"error":{"code":503,"message":"busy"}}`, 2},
		"after text":       {claude, claude.text("hi") + claude.failed("Overloaded"), 1},
		"a lasting reason": {openAI, data(`{"error":{"code":402,"message":"no credit"}}`), 1},
	} {
		s := serve(t, atOnce(stream(c.events)), stream(c.format.answer("ok")))
		if _, err := ask(t, c.format, s); len(s.requests()) != c.requests || (err == nil) != (c.requests == 2) {
			t.Errorf("%s: %d requests, %v", name, len(s.requests()), err)
		}
	}
}

func TestContentAsAList(t *testing.T) {
	events := delta(`{"content":[{"type":"thinking","thinking":[{"type":"text","text":"hm"}]},{"type":"text","text":"o"}]}`) + openAI.answer("k")
	if reply, err := ask(t, openAI, serve(t, stream(events))); err != nil || reply.Message.Text != "ok" {
		t.Errorf("got %+v, %v", reply, err)
	}
}

func TestGeminisOverflow(t *testing.T) {
	const body = `[{"error":{"code":400,"message":"The input token count (1200000) exceeds the maximum number of tokens allowed (1048576).","status":"INVALID_ARGUMENT"}}]`
	_, err := ask(t, openAI, serve(t, refuse(400, "", body)))
	if overflow, ok := errors.AsType[*model.ContextError](err); !ok || overflow.Limit != 1048576 || strings.Contains(overflow.Message, "{") {
		t.Errorf("got %#v", err)
	}
}

func TestNestedCauseIsShown(t *testing.T) {
	body := `{"error":{"message":"Provider returned error","code":400,"metadata":{"provider_name":"Far","raw":` + quote(`{"message":"no such tool `+key+`"}`) + `}}}`
	_, err := openAI.open(withKey(serve(t, refuse(400, "", body)))).Stream(t.Context(), hello, nil)
	wantError(t, err, "Provider returned error (Far: no such tool [key])")
}

func TestFilteredPromptIsARefusal(t *testing.T) {
	_, err := ask(t, openAI, serve(t, refuse(400, "", `{"error":{"message":"filtered","code":"content_filter"}}`)))
	if !errors.As(err, new(*model.RefusalError)) {
		t.Errorf("got %#v", err)
	}
}

func TestDefaultReplyLimitLeavesRoomToThink(t *testing.T) {
	s := serve(t, refuse(400, "", `{"error":{"message":"max_tokens: 64000 > 32000, which is the maximum allowed"}}`), stream(claude.answer("ok")))
	p := claude.open(s.endpoint())
	mustStream(t, p, hello)
	mustStream(t, p, hello)
	for i, want := range []string{`"max_tokens":64000`, `"max_tokens":16000`, `"max_tokens":16000`} {
		if got := s.requests()[i].body; !strings.Contains(got, want) {
			t.Errorf("request %d is %s; want %s", i, got, want)
		}
	}
}

func TestPictureInEachFormat(t *testing.T) {
	request := following(model.Reply{Message: model.Message{Role: model.Assistant, Calls: []model.Call{{ID: "a", Name: "f"}}}})
	request.Messages[2].Picture = &model.Picture{Type: "image/png", Data: []byte("abc")}
	for _, c := range []struct {
		format     format
		responses  bool
		path, want string
	}{
		{claude, false, "/v1/messages", `{"source":{"data":"YWJj","media_type":"image/png","type":"base64"},"type":"image"}],"type":"tool_result"`},
		{openAI, false, "/v1/chat/completions", `{"type":"image_url","image_url":{"url":"data:image/png;base64,YWJj"}}]}]`},
		{openAI, true, "/v1/responses", `"image_url":"data:image/png;base64,YWJj","type":"input_image"}],"type":"function_call_output"`},
	} {
		s := serve(t, refuse(401, "", ""))
		_, err := c.format.open(model.Endpoint{ID: "m", BaseURL: s.url, Responses: c.responses}).Stream(t.Context(), request, nil)
		wantError(t, err, "401")
		if got := s.requests()[0]; got.path != c.path || !strings.Contains(got.body, c.want) {
			t.Errorf("sent to %s: %s", got.path, got.body)
		}
	}
}
