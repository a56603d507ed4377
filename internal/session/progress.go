package session

import (
	"io"
	"strings"

	"cordon/internal/cli/exit"
	"cordon/internal/gate"
)

// showCall prints one line for a tool call, once it is known what it touched.
func (in *input) showCall(skill string) func(gate.Report) {
	stop := in.Terminal.Spinner(skill)
	return func(report gate.Report) {
		stop()
		detail := report.Touched
		switch code := exit.Code(report.Err); code {
		case exit.OK:
		case exit.Interrupted:
			detail += " (cancelled)"
		case exit.Denied:
			detail += " (denied)"
		default:
			detail += " (failed)"
		}
		in.Terminal.Activity(skill, strings.TrimSpace(detail))
		// The person can mend these, and should not depend on the model to hear of them.
		if code := exit.Code(report.Err); code == exit.Denied || code == exit.Limit {
			in.Terminal.Warn(report.Err.Error())
		}
	}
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
