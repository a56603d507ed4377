package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestMCPReportsProgress(t *testing.T) {
	inBothStyles(t, func(t *testing.T, version string) {
		heard := make(chan bool)
		site := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			select { // the call ends well only once the client has heard from it
			case <-heard:
				fmt.Fprint(w, "at last")
			case <-r.Context().Done():
			}
		}))
		defer site.Close()
		p := newMCPProject(t, fmt.Sprintf("skill \"web.fetch\" {\n grant {\n http %q {}\n }\n}\n", site.URL))
		hear := sync.OnceFunc(func() { close(heard) })
		c := p.connect(version, func(o *mcp.ClientOptions) {
			o.ProgressNotificationHandler = func(_ context.Context, r *mcp.ProgressNotificationClientRequest) {
				if r.Params.ProgressToken == "mine" && r.Params.Progress > 0 {
					hear()
				}
			}
		})
		call := toolCall("web_fetch", fmt.Sprintf(`{"url": %q}`, site.URL))
		call.SetProgressToken("mine")
		if got := resultText(c.send(call)); !strings.Contains(got, "at last") {
			t.Errorf("got %q", got)
		}
	})
}

func TestMCPPromptGetsAllTheWordsOfAClientThatSplitsThem(t *testing.T) {
	p := newMCPProject(t, "")
	p.write(".cordon/commands/say.md", "Say: $ARGUMENTS.")
	client := mcp.NewClient(&mcp.Implementation{Name: "claude-code", Version: "1"}, nil)
	session, err := client.Connect(t.Context(), &mcp.CommandTransport{Command: p.command("mcp")}, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	list, err := session.ListPrompts(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	get := func(text string) (*mcp.GetPromptResult, error) {
		declared, arguments := list.Prompts[0].Arguments, map[string]string{}
		for i, word := range strings.Split(text, " ") {
			if i < len(declared) {
				arguments[declared[i].Name] = word
			}
		}
		return session.GetPrompt(t.Context(), &mcp.GetPromptParams{Name: "say", Arguments: arguments})
	}
	const text = `one two "three and four" 5 6 7 8 9 ten eleven`
	if got, err := get(text); err != nil || got.Messages[0].Content.(*mcp.TextContent).Text != "Say: "+text+"." {
		t.Errorf("got %+v, %v", got, err)
	}
	if _, err := get(strings.Repeat("word ", 200)); err == nil || !strings.Contains(err.Error(), "only 100 words") {
		t.Errorf("words were dropped, with %v", err)
	}
}
