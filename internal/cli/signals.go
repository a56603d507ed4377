package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"

	"cordon/internal/cli/exit"
)

// watchSignals lets the program end by itself, so that the terminal is put back
// and jobs are stopped. It subscribes before it returns, because on a busy machine
// the work can get ahead of a new goroutine.
func (a *app) watchSignals(cancelAll context.CancelFunc) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	go func() {
		for received := range signals {
			if received == os.Interrupt {
				(*a.onInterrupt.Load())()
			} else {
				cancelAll()
			}
		}
	}()
}

// endAnyway ends a program that was told to stop, but is busy with work that
// cannot be cancelled.
func (a *app) endAnyway() {
	const patience = 5 * time.Second
	time.Sleep(patience)
	time.AfterFunc(time.Second, func() { os.Exit(exit.Interrupted) }) // the terminal may be what is stuck
	a.terminal.Close()
	os.Exit(exit.Interrupted)
}
