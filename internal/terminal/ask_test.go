//go:build unix

package terminal

import (
	"context"
	"errors"
	"strings"
	"testing"

	"cordon/internal/approval"
	"cordon/internal/dev/ptytest"
)

const up, down, enter = ptytest.Up, ptytest.Down, ptytest.Enter

var edit = approval.Question{
	Skill: "file.edit", AskedBy: "the model", Action: "change a.txt", Detail: []string{"modify a.txt"}, Diff: "@@ -1 +1 @@\n-old\r\n+new\n",
	Notes: []string{"Take care."}, Offer: []approval.Choice{approval.Conversation, approval.Always}, Rule: "any change to a.txt",
}

// approve returns once the question takes keys.
func (w window) approve(ctx context.Context, a approval.Question) func() (approval.Choice, error) {
	answer := start(func() (approval.Choice, error) { return w.Approve(ctx, a) })
	w.expectQuestion()
	return answer
}

func (w window) expectQuestion() {
	if w.stderr.plain() {
		w.person.Expect("[1]: ")
	} else {
		w.person.Expect("confirm")
	}
}

func TestApprovalShowsEverything(t *testing.T) {
	w := newWindow(t, ptytest.Size{})
	answer := w.approve(t.Context(), edit)
	w.person.Send(down + enter)
	_, _ = answer()
	const want = `file.edit wants to change a.txt
Asked by the model
| modify a.txt
| @@ -1 +1 @@
| -old\r
| +new
! Take care.
"Always" saves:
| any change to a.txt
Allow file.edit to change a.txt? Yes, once`
	if got := w.shown(); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestAnswers(t *testing.T) {
	for _, c := range []struct {
		name, term, keys string
		offer            []approval.Choice
		want             approval.Choice
		err              error
	}{
		{"default", "xterm", enter, edit.Offer, approval.No, nil},
		{"conversation", "xterm", down + down + down + up + enter, edit.Offer, approval.Conversation, nil},
		{"always", "xterm", down + down + down + enter, edit.Offer, approval.Always, nil},
		{"always alone", "xterm", down + down + enter, []approval.Choice{approval.Always}, approval.Always, nil},
		{"not offered", "xterm", down + down + enter, nil, approval.No, nil},
		{"keys after Enter", "xterm", enter + down + enter, edit.Offer, approval.No, nil},
		{"typing", "xterm", "yes, jG" + enter, edit.Offer, approval.No, nil},
		{"recalling a line", "xterm", up + enter, edit.Offer, approval.No, nil},
		{"going to a line's end", "xterm", "\x1b[F" + enter, edit.Offer, approval.No, nil},
		{"pasting", "xterm", ptytest.Paste(down+"\n") + enter, edit.Offer, approval.No, nil},
		{"Ctrl-C", "xterm", down + ptytest.CtrlC, edit.Offer, approval.No, ErrInterrupted},
		{"Esc", "xterm", down + ptytest.Esc, edit.Offer, approval.No, ErrInterrupted},
		{"plain default", "dumb", enter, edit.Offer, approval.No, nil},
		{"plain, asked again", "dumb", "yes\r5\r 3\r", edit.Offer, approval.Conversation, nil},
		{"plain, not offered", "dumb", "4\r\r", nil, approval.No, nil},
		{"plain Ctrl-D", "dumb", ptytest.CtrlD, edit.Offer, approval.No, ErrInterrupted},
	} {
		t.Run(c.name, func(t *testing.T) {
			w, a := newWindow(t, ptytest.Size{}, "TERM="+c.term), edit
			a.Offer = c.offer
			answer := w.approve(t.Context(), a)
			w.person.Send(c.keys)
			if got, err := answer(); got != c.want || !errors.Is(err, c.err) {
				t.Errorf("got %v, %v", got, err)
			}
		})
	}
}

func TestTypeAheadAnswersNothing(t *testing.T) {
	for term, yes := range map[string]string{"xterm": down + enter, "dumb": "2" + enter} {
		t.Run(term, func(t *testing.T) {
			w := newWindow(t, ptytest.Size{}, "TERM="+term)
			line := w.readLine(t)
			w.person.Expect("> ")
			w.person.Send("go" + enter + yes) // read along with the line
			_, _ = line()
			w.person.Send(yes) // still in the terminal's queue
			answer := w.approve(t.Context(), edit)
			w.person.Send(enter)
			if got, err := answer(); got != approval.No || err != nil {
				t.Errorf("got %v, %v", got, err)
			}
		})
	}
}

func TestOutputAndOtherQuestionsWaitForTheAnswer(t *testing.T) {
	w := newWindow(t, ptytest.Size{})
	first := w.approve(t.Context(), edit)
	write(w.Stdout(), "| +a forged line\n")
	second := start(func() (bool, error) { return w.Confirm(t.Context(), "Second?", "detail") })
	w.person.Send(down + enter + down + enter)
	w.person.Expect("Second?")
	w.expectQuestion()
	w.person.Send(enter)
	choice, _ := first()
	agreed, _ := second()
	if got := w.shown(); choice != approval.Once || agreed || !strings.HasSuffix(got, "Yes, once\n| +a forged line\n| detail\nSecond? No") {
		t.Errorf("%v, %v:\n%s", choice, agreed, got)
	}
}

func TestACancelledQuestionIsNo(t *testing.T) {
	w := newWindow(t, ptytest.Size{})
	ctx, cancel := context.WithCancel(t.Context())
	answer := w.approve(ctx, edit)
	w.person.Send(down)
	w.person.ExpectScreen("> Yes, once")
	cancel()
	if got, err := answer(); got != approval.No || !errors.Is(err, context.Canceled) || strings.Contains(w.shown(), "Yes") {
		t.Errorf("got %v, %v:\n%s", got, err, w.person.Screen())
	}
}

func TestQuestionInANarrowWindow(t *testing.T) {
	w, a := newWindow(t, ptytest.Size{Cols: 20, Rows: 20}), edit
	a.Diff = "+" + strings.Repeat("你", 8) + strings.Repeat(" ", 18) + " Allow it?" + strings.Repeat("\n+", 20)
	w.approve(t.Context(), a)
	screen := w.person.Screen()
	for _, want := range []string{"| +你你你你你你你你\n:\n: Allow it?\n", "scroll", "> No", "Yes, always"} {
		if !strings.Contains(screen, want) {
			t.Errorf("no %q in\n%s", want, screen)
		}
	}
}

func TestPickFilters(t *testing.T) {
	w := newWindow(t, ptytest.Size{Cols: 40, Rows: 5})
	items := append(strings.Fields(strings.Repeat("other ", 30)), "wanted", "other")
	answer := start(func() (int, error) { return w.Pick(t.Context(), "Which?", items) })
	w.expectQuestion()
	w.person.Send("/wantx" + enter + ptytest.Backspace + enter)
	if index, err := answer(); index != 30 || err != nil {
		t.Errorf("got %d, %v", index, err)
	}
}

func TestAskModel(t *testing.T) {
	for term, openai := range map[string]string{"xterm": down + enter, "dumb": "2" + enter} {
		t.Run(term, func(t *testing.T) {
			w := newWindow(t, ptytest.Size{}, "TERM="+term)
			answer := start(func() (ModelSetup, error) { return w.AskModel(t.Context(), ModelSetup{}) })
			w.expectQuestion()
			for _, step := range [][2]string{
				{openai, "as the server lists it"},
				{enter, "type a model's id"},
				{"down" + enter, "Where the server's API is"},
				{"ftp://x" + enter, "starts with http"},
				{"\x15" + enter, "holds the API key"},
				{"sk-123" + enter, "not the key itself"},
			} {
				w.person.Send(step[0])
				w.person.Expect(step[1])
			}
			w.person.Send("\x15MY_KEY" + enter)
			want := ModelSetup{Preset: "openai", Provider: "openai", ID: "down", BaseURL: "https://api.openai.com/v1", APIKeyEnv: "MY_KEY"}
			if got, err := answer(); got != want || err != nil {
				t.Errorf("got %+v, %v", got, err)
			}
		})
	}
}
