package session

import (
	"errors"
	"io"
	"os"
	"os/signal"
	"syscall"

	"cordon/internal/base/fault"
	"cordon/internal/cli/exit"
)

// outliveClosedPipes makes a write to a closed stdout or stderr fail. Otherwise
// it kills Cordon, and the call that was running leaves no record.
func (s *Session) outliveClosedPipes() (stop func()) {
	if !s.Terminal.WritesToPipe() { // subscribing is a fifth of a small call's time
		return func() {}
	}
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGPIPE)
	return func() { signal.Stop(signals) }
}

// pipe ends the session without a message once its reader has gone, as `head` does.
type pipe struct {
	io.Writer
	session *Session
}

func (p pipe) Write(data []byte) (int, error) {
	n, err := p.Writer.Write(data)
	if errors.Is(err, syscall.EPIPE) {
		p.session.ended = true
		err = exit.Shown(fault.With(fault.OutputClosed, err))
	}
	return n, err
}
