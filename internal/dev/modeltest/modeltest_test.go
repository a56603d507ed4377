package modeltest

import (
	"net/http"
	"reflect"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	got, err := Parse("# note\nthink hm\ncall f {\"a\": 1}\ncall g\n---\ntext one\ntext two\ntruncate\n---\nhang\n---\nerror 401 bad key\n")
	want := []Reply{
		{Thinking: "hm", Calls: []Call{{"f", `{"a": 1}`}, {"g", ""}}},
		{Text: "one\ntwo", Truncated: true}, {Hang: true}, {Status: 401, Text: "bad key"},
	}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v", got, err)
	}
	for _, script := range []string{"say hi", "error 200 fine"} {
		if _, err := Parse(script); err == nil {
			t.Errorf("%q was accepted", script)
		}
	}
}

// Other tests rely on these checks, so each must be able to fail.
func TestMalformedRequestsAreRefused(t *testing.T) {
	const chat, messages = "/chat/completions", "/messages"
	for _, c := range []struct{ path, fields, want string }{
		{chat, `"messages":[{"role":"tool","tool_call_id":"a"}]`, "follows no such call"},
		{chat, `"messages":[{"role":"assistant","tool_calls":[{"id":"a","function":{"name":"f","arguments":"{}"}}]},{"role":"user"}]`, "not followed by their results"},
		{chat, `"messages":[{"role":"user"}],"tools":[{"function":{"name":"file.read"}}]`, "invalid tool name"},
		{chat, `"messages":[{"role":"tool"},{"role":"user"}]`, "user after role tool"},
		{chat, `"messages":[{"role":"user"}]`, "no more replies"},
		{messages, `"messages":[{"role":"user","content":[{"type":"tool_result","tool_use_id":"a"}]}]`, "follows no such call"},
		{messages, `"messages":[{"role":"user","content":[{"type":"text","text":" "}]}]`, "blank text"},
		{messages, `"messages":[{"role":"assistant","content":[{"type":"thinking","signature":"x"}]}]`, "invalid signature"},
	} {
		s := Start()
		response, err := http.Post(s.URL+c.path, "application/json", strings.NewReader(`{"model":"m","stream":true,"max_tokens":1,`+c.fields+`}`))
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
		if err := s.Err(); response.StatusCode != http.StatusBadRequest || err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %d, %v; want %q", c.fields, response.StatusCode, err, c.want)
		}
		s.Close()
	}
}
