package command

import "context"

// A Program is a command that the host itself runs, with no module between.
type Program struct{ process *process }

// Start decides, asks and starts as for a module's command. dir is as a guest
// would name it. A program that lasts is a job to the supervisor, and sees later
// changes to its files. Call Finish afterwards.
func Start(ctx context.Context, options Options, argv []string, dir string, streams Streams, lasts bool) (Program, error) {
	p, err := options.start(ctx, request{Argv: argv, Dir: dir, job: lasts}, streams)
	return Program{p}, err
}

// Done is closed when all of the program has ended.
func (p Program) Done() <-chan struct{} { return p.process.done }

// Stop kills the program, which drops what it has not offered.
func (p Program) Stop() { p.process.abandon() }

// Offer hands on what the program has written since the last offer.
func (p Program) Offer(ctx context.Context, to Options) error {
	if !p.process.running() {
		return p.process.settle(ctx, to)
	}
	p.process.settling.Lock()
	defer p.process.settling.Unlock()
	if p.process.staged == nil || p.process.settled.Load() {
		return nil
	}
	return p.process.staged.offer(ctx, to)
}

// Discard is Finish for a program that has ended, without its changes.
func (p Program) Discard(ctx context.Context, to Options) (exit int, err error) {
	p.process.killed.Store(true)
	return p.Finish(ctx, to)
}

// Finish waits for the program, or kills it when ctx ends, and offers its changes.
// Those of one that fails are dropped, as a module's are.
func (p Program) Finish(ctx context.Context, to Options) (exit int, err error) {
	if err := p.process.await(ctx, to); err != nil {
		return 0, err
	}
	p.process.dropsChanges = p.process.exit != 0
	return p.process.exit, p.process.settle(ctx, to)
}
