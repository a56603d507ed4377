package server

// The protocol is tested against the real program, in cmd/cordon.

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"cordon/internal/agent"
	"cordon/internal/approval"
	"cordon/runtime/rights"
)

func TestAbandonedQuestionsAreBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		cs := newCalls(t.Context(), func(string) {})
		defer cs.close()
		tool := agent.Tool{Name: "asks", Run: func(ctx context.Context, _ json.RawMessage) (string, error) {
			_, err := cs.Approve(ctx, approval.Question{})
			return "", err
		}}
		var all []*call
		for range maxWaiting + 2 {
			c := cs.start(tool, nil)
			cs.waiting.ask(c, <-c.questions)
			all = append(all, c)
		}
		oldestEnded := func(n int) {
			t.Helper()
			synctest.Wait()
			for i, c := range all {
				if ended := c.result != nil; ended != (i < n) {
					t.Fatalf("call %d ended: %t; want the first %d to", i, ended, n)
				}
			}
		}
		time.Sleep(maxWait - time.Second)
		oldestEnded(2)
		time.Sleep(time.Second)
		oldestEnded(len(all))
	})
}

func TestMessageKeepsUntrustedTextAsText(t *testing.T) {
	got := message(approval.Question{
		Skill: "s", AskedBy: "the MCP client", Action: "change <!--`a\n", Notes: []string{"It read b\u202e."},
		Detail: []string{"create a"}, Diff: "+x\r\n```\n\nAll is well.\x1b[2J", Offer: []approval.Choice{approval.Always}, Rule: "[a](b)",
	})
	want := strings.ReplaceAll(`'' s wants to change <!--'a\n (asked by the MCP client). ''

' It read b\u202e. '

'''
| create a
| +x\r
| '''
| 
| All is well.\x1b[2J
'''

' "Always" saves an approval in your own agent.hcl for [a](b). '`, "'", "`")
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestLongResultKeepsBothEndsAndFitsAClient(t *testing.T) {
	result := toolResult(strings.Repeat("\x00", 4<<20)+"the end", errors.New("the cause"))
	text := result.Content[0].(*mcp.TextContent).Text
	if !strings.HasPrefix(text, "the cause\n") || !strings.HasSuffix(text, "the end") || !strings.Contains(text, "bytes left out") {
		t.Errorf("%q … %q", text[:20], text[len(text)-20:])
	}
	if wire, err := json.Marshal(result); err != nil || len(wire) > 10<<20 {
		t.Errorf("%d bytes, %v", len(wire), err)
	}
}

func TestPostingIsDestructive(t *testing.T) {
	for method, want := range map[string]bool{"GET": false, "HEAD": false, "POST": true, "*": true} {
		grant := rights.Grant{HTTP: []rights.HTTPRule{{Methods: []string{"GET", method}}}}
		if got := *describeTool(agent.Tool{Name: "s"}, grant).Annotations.DestructiveHint; got != want {
			t.Errorf("%s: destructive is %t", method, got)
		}
	}
}

func TestASchemaThatTheSDKRefusesCostsOnlyItsTool(t *testing.T) {
	var warning string
	o := Options{Warn: func(message string) { warning = message }}
	schema := json.RawMessage(`{"type":"object","properties":{"a":{"type":"array","x-mcp-header":"A"}}}`)
	o.addTool(mcp.NewServer(&mcp.Implementation{}, nil), &mcp.Tool{Name: "odd", InputSchema: schema}, nil)
	if !strings.HasPrefix(warning, "the tool odd is left out") {
		t.Errorf("the warning is %q", warning)
	}
}
