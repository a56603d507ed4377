package agent_test

import (
	"context"
	"encoding/base64"
	"errors"
	"slices"
	"strings"
	"testing"

	"cordon/internal/agent"
	"cordon/internal/agent/conversation"
	"cordon/internal/base/fault"
	"cordon/internal/model"
)

const png = "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR"

var encodedPNG = base64.StdEncoding.EncodeToString([]byte(png))

// onDisk makes the conversation a saved one, and returns a function that closes and opens it.
func (f *fixture) onDisk() (reopen func()) {
	state := f.t.TempDir()
	f.Conversation = conversation.New(state, "workspace")
	f.t.Cleanup(func() { _ = f.Conversation.Close() })
	return func() {
		err := f.Conversation.Close()
		if err == nil {
			f.Conversation, err = conversation.Open(state, "workspace", f.Conversation.ID())
		}
		if err != nil {
			f.t.Fatal(err)
		}
	}
}

func wantNotIn(t *testing.T, text, word string) {
	t.Helper()
	if strings.Contains(text, word) {
		t.Errorf("%q is in %.2000s", word, text)
	}
}

func TestPictureIsSentAndSaved(t *testing.T) {
	onBoth(t, func(t *testing.T, f *fixture) {
		reopen := f.onDisk()
		f.Tools = []agent.Tool{printing("look", png), printing("other", "text")}
		f.play("go", calling("look", "other"))
		wantIn(t, f.lastRequest(), encodedPNG, "image/png")
		reopen()
		f.play("again")
		wantIn(t, f.lastRequest(), encodedPNG)
	})
}

func TestModelWithoutPicturesIsToldSo(t *testing.T) {
	onBoth(t, func(t *testing.T, f *fixture) {
		f.Tools, f.NoPictures = []agent.Tool{printing("look", png)}, true
		f.play("go", calling("look"))
		wantIn(t, f.lastRequest(), "image/png", "cannot see")
		wantNotIn(t, f.lastRequest(), encodedPNG)
	})
}

func TestRefusedPictureIsDroppedForGood(t *testing.T) {
	onBoth(t, func(t *testing.T, f *fixture) {
		reopen := f.onDisk()
		f.Tools = []agent.Tool{printing("look", png)}
		f.play("go", calling("look"), reply{Status: 400, Text: "unknown variant"})
		wantIn(t, strings.Join(f.notices, "\n"), "pictures = false")
		reopen()
		f.play("again")
		wantIn(t, f.lastRequest(), "cannot see")
		wantNotIn(t, f.lastRequest(), encodedPNG)
	})
}

func TestRefusedThinkingIsMendedOnce(t *testing.T) {
	onBoth(t, func(t *testing.T, f *fixture) {
		reopen := f.onDisk()
		f.Tools = numbered(1)
		thinking := func(text string) reply { return reply{Thinking: text, Calls: []call{{Name: "skill_0"}}} }
		f.play("go", thinking("stale musing"), reply{Status: 400, Text: "Invalid `signature` in `thinking` block"}, thinking("fresh musing"))
		reopen()
		f.play("again")
		wantIn(t, f.lastRequest(), "fresh musing")
		wantNotIn(t, f.lastRequest(), "stale musing")
	})
}

func TestRefusedTurnIsTakenOut(t *testing.T) {
	onBoth(t, func(t *testing.T, f *fixture) {
		reopen := f.onDisk()
		f.Tools = []agent.Tool{printing("look", "forbidden output")}
		f.play("innocent")
		f.server.Add(calling("look"), reply{Refused: true})
		if _, err := f.Run(t.Context(), "forbidden prompt"); !errors.As(err, new(*model.RefusalError)) {
			t.Fatalf("got %v", err)
		}
		reopen()
		f.play("again")
		wantIn(t, f.lastRequest(), "innocent", "taken out", "again")
		wantNotIn(t, f.lastRequest(), "forbidden")
	})
}

func TestServerThatCountsTooFewTokensIsNamed(t *testing.T) {
	for counted, warnings := range map[int]int{4096: 1, 12_000: 0, 0: 0} {
		var notices []string
		turn := agent.Turn{Conversation: conversation.Unsaved(), OnNotice: func(text string) { notices = append(notices, text) }}
		turn.Provider = providerFunc(func(model.Request) (model.Reply, error) {
			reply, err := saying("done")
			reply.Usage.Input = counted
			return reply, err
		})
		if _, err := turn.Run(t.Context(), strings.Repeat("word ", 12_000)); err != nil || len(notices) != warnings {
			t.Errorf("%d tokens: got %q, %v", counted, notices, err)
		}
	}
}

func TestOnlyAFailureThatIsNoDenialInvitesAnotherTry(t *testing.T) {
	onBoth(t, func(t *testing.T, f *fixture) {
		for name, kind := range map[string]fault.Kind{"broken": fault.Other, "denied": fault.Denied} {
			f.Tools = append(f.Tools, tool(name, func(context.Context, string) (string, error) { return "", fault.Errorf(kind, "no") }))
		}
		f.play("go", calling("broken", "denied"))
		wantIn(t, f.results()[0].Text, "another tool")
		wantNotIn(t, f.results()[1].Text, "another tool")
	})
}

func TestFixedToolsNeverChange(t *testing.T) {
	onBoth(t, func(t *testing.T, f *fixture) {
		f.Tools, f.FixedTools = numbered(50), true
		f.play("go", calling(`find_tools {"query":"skill.45"}`), calling(`call_found_tool {"name":"skill_45","arguments":{}}`, `call_found_tool {"name":"nothing"}`))
		wantIn(t, f.results()[0].Text, "call_found_tool", "skill_45", `"type":"object"`)
		wantIn(t, f.results()[1].Text, "ran 45")
		wantIn(t, f.results()[2].Text, `no tool "nothing"`)
		f.Candidates = []string{"skill.49"}
		f.play("again")
		for i := range f.server.Requests() {
			if got := f.offered(i); !slices.Equal(got, f.offered(0)) || slices.Contains(got, "skill_45") {
				t.Errorf("request %d offers %q", i, got)
			}
		}
	})
}
