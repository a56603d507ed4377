package session

import (
	"errors"
	"io"
	"strings"

	"cordon/internal/agent/tools"
	"cordon/internal/cli/exit"
	"cordon/internal/gate"
	"cordon/internal/terminal"
)

// showCall prints one line for a tool call, once it is known what it touched.
func (in *input) showCall(label string) (io.Writer, func(tools.Outcome)) {
	output, stop := in.Terminal.Progress(label)
	return output, func(report tools.Outcome) {
		stop()
		// The reason comes first, as the line is cut to the window.
		in.Terminal.Activity(label, strings.TrimSpace(failure(report.Err, report.Stderr)+" "+report.Touched))
		// The person can mend these, and should not depend on the model to hear of them.
		if code := exit.Code(report.Err); code == exit.Denied || code == exit.Limit {
			in.Terminal.Warn(report.Err.Error())
		}
	}
}

// failure says in a few words why a call failed, or returns "".
func failure(err error, stderr string) string {
	const longest = 120
	switch exit.Code(err) {
	case exit.OK:
		return ""
	case exit.Interrupted:
		return "(cancelled)"
	case exit.Denied:
		return "(denied)" // a warning follows, with the rule and the remedy
	}
	reason := err.Error()
	stderr = strings.TrimSpace(stderr)
	if status, ok := errors.AsType[*gate.StatusError](err); ok && stderr != "" {
		reason = strings.TrimPrefix(stderr, status.Skill+": ")
	}
	reason, _, _ = strings.Cut(reason, "\n")
	if runes := []rune(reason); len(runes) > longest {
		reason = string(runes[:longest]) + "…"
	}
	return "(failed: " + reason + ")"
}

func (in *input) showTodo(items []tools.Item) {
	steps := make([]terminal.Step, len(items))
	for i, item := range items {
		steps[i] = terminal.Step{Text: item.Text, Current: item.Status == tools.InProgress, Done: item.Status == tools.Done}
	}
	in.Terminal.Checklist(steps)
}

// replyWriter shows the text of each reply as it streams in.
type replyWriter struct {
	input       *input
	out         io.WriteCloser
	stopSpinner func()
	midLine     bool
}

func (w *replyWriter) begin() (done func()) {
	w.stopSpinner = w.input.Terminal.Spinner("waiting for the model")
	return func() {
		w.stopSpinner()
		if w.midLine {
			w.add("\n")
		}
		if w.out != nil {
			w.out.Close()
			w.out = nil
		}
	}
}

func (w *replyWriter) add(text string) {
	if w.input.Capture || text == "" {
		return
	}
	if w.out == nil {
		w.stopSpinner()
		w.out = w.input.Terminal.Markdown()
	}
	w.midLine = !strings.HasSuffix(text, "\n")
	if _, err := io.WriteString(w.out, text); err != nil {
		w.input.cancel() // nobody is reading
	}
}
