package client

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"

	"cordon/internal/approval"
)

// willingHost accepts every form, with no field filled in.
type willingHost struct{}

func (willingHost) Progress(string) {}
func (willingHost) Refused(string)  {}
func (willingHost) Fill(context.Context, approval.Form) (approval.Answers, error) {
	return approval.Answers{}, nil
}

const (
	testLimit = 1 << 17
	greeting  = `{"protocolVersion":"2025-11-25","capabilities":{"tools":{},"prompts":{}},"serverInfo":{"name":"s","version":"1"}}`
)

// dial connects to a server that answers each of its first requests with noise and then result, and ends.
func dial(t *testing.T, requests int, noise, result string) *Client {
	stdio := NewStdio(willingHost{}, testLimit, io.Discard)
	t.Cleanup(stdio.Close)
	replies := make(chan string, requests+1)
	go func() {
		defer stdio.Stdout.Close()
		for range requests + 1 {
			select {
			case reply := <-replies:
				_, _ = io.WriteString(stdio.Stdout, reply)
			case <-stdio.closed.Done():
			}
		}
	}()
	go func() {
		for lines := bufio.NewScanner(stdio.Stdin); lines.Scan(); {
			var request struct {
				ID     json.RawMessage
				Method string
			}
			if json.Unmarshal(lines.Bytes(), &request) != nil || request.ID == nil || request.Method == "" {
				continue
			}
			before, answer := noise, result
			if request.Method == "initialize" {
				before, answer = "", greeting
			}
			select {
			case replies <- fmt.Sprintf(`%s{"jsonrpc":"2.0","id":%s,"result":%s}`+"\r\n", before, request.ID, answer):
			default:
			}
		}
	}()
	c, err := stdio.Connect(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(c.Close)
	return c
}

const hello = `{"content":[{"type":"text","text":"hello"}]}`

var noises = []string{
	"", "\ufeff", "ready: ", "a banner\n\n", "{\"level\":\"info\"}\n", "\xff\x00{\n", "got {a: 1} ", `{"level":"info"}`,
	`{"level":"debug","sent":{"jsonrpc":"2.0","id":2,"result":{}}}` + "\n",
	`{"jsonrpc":"2.0","id":99,"result":{}}` + "\n",
	`{"jsonrpc":"2.0","method":"notifications/progress"}` + "\n",
	`{"jsonrpc":"2.0","method":"notifications/progress","params":null}` + "\n",
	`{"jsonrpc":"2.0","id":"a","method":"elicitation/create"}` + "\n",
	`{"jsonrpc":"2.0","id":"a","method":"elicitation/create","params":{"message":"m","requestedSchema":{"type":"object","properties":{"a":null}}}}` + "\n",
	`{"jsonrpc":"2.0","id":"a","method":"roots/list"}` + "\n",
}

func TestNoiseIsPassedOver(t *testing.T) {
	for _, noise := range noises {
		result, err := dial(t, 1, noise, hello).Call(t.Context(), "tool", json.RawMessage("{}"))
		if err != nil || result.Text() != "hello\n" {
			t.Errorf("after %q: %v, %v", noise, result, err)
		}
	}
}

func TestAMessageOverTheLimitEndsTheCall(t *testing.T) {
	_, err := dial(t, 1, "", `"`+strings.Repeat("x", testLimit)+`"`).Call(t.Context(), "tool", json.RawMessage("{}"))
	if !errors.Is(err, ErrTooLarge) {
		t.Errorf("got %v", err)
	}
}

func TestAListWithoutEndIsRefused(t *testing.T) {
	_, err := dial(t, 2*maxEntries, "", `{"tools":[],"nextCursor":"again"}`).List(t.Context())
	if err == nil || !strings.Contains(err.Error(), "more than 1000") {
		t.Errorf("got %v", err)
	}
}

// Whatever a server prints, Cordon neither panics nor waits for one that has ended.
func FuzzStdio(f *testing.F) {
	for _, noise := range noises {
		f.Add(noise, hello)
	}
	for _, result := range []string{
		`null`, `{"tools":[null],"prompts":[null],"content":[null],"messages":[null,{"role":"user","content":null}]}`,
		`{"tools":[{"name":"a","inputSchema":null},{"name":"a"}],"prompts":[{"name":"p","arguments":[null,{"name":"x"}]}]}`,
		`{"content":[{"type":"resource"},{"type":"image","data":"AA=="},{"type":"resource_link"}],"structuredContent":[1]}`,
		`{"resultType":"input_required","inputRequests":{"a":null}}`,
		`{"resultType":"input_required","inputRequests":{"a":{"method":"elicitation/create"}}}`,
		`{"resultType":"input_required","inputRequests":{"a":{"method":"elicitation/create","params":null}}}`,
		`{"inputRequests":{"a":{"method":"elicitation/create","params":{"requestedSchema":{"$ref":"#"}}}}}`,
		`{"inputRequests":{"a":{"method":"elicitation/create","params":{"requestedSchema":{"properties":{"a":null,"b":{"type":"string","default":"x"}}}}}}}`,
		`{"inputRequests":{"a":{"method":"sampling/createMessage","params":{"messages":[null],"modelPreferences":null}},"b":{"method":"roots/list","params":{}}}}`,
	} {
		f.Add("", result)
	}
	f.Fuzz(func(t *testing.T, noise, result string) {
		// A server that ends after one reply cannot keep a call waiting for one that was garbled.
		if l, err := dial(t, 1, noise, result).List(t.Context()); err == nil && l.Tools == nil {
			t.Error("no list and no error")
		}
		for _, do := range []func(*Client, context.Context, string, json.RawMessage) (*Result, error){(*Client).Call, (*Client).Prompt} {
			if got, err := do(dial(t, 1, noise, result), t.Context(), "name", json.RawMessage("{}")); err == nil {
				if text := got.Text(); text != "" && !strings.HasSuffix(text, "\n") {
					t.Errorf("the text %q has no end", text)
				}
			}
		}
	})
}
