package sandbox

import (
	"os"
	"slices"
	"strconv"

	"cordon/runtime/internal/command/keeper"
	"cordon/runtime/internal/command/network"
	"cordon/runtime/internal/web"
	"cordon/runtime/rights"
)

// A Wire puts one command on a private loopback, and joins it to the broker.
// Close it when the command has ended.
type Wire struct {
	*network.Link
	stage    *Stage
	keeper   *keeper.Keeper
	loopback string
	shared   bool
}

// Connect joins the loopback of that name, or makes one for this command alone if the name is empty.
func (s *Stage) Connect(loopback string, options web.Options, command *rights.Command) (*Wire, error) {
	k, err := s.Keeper()
	if err != nil {
		return nil, err
	}
	w := &Wire{stage: s, keeper: k, loopback: loopback, shared: loopback != ""}
	joined, err := w.join()
	if err != nil {
		return nil, err
	}
	if w.Link, err = joined.Attach(options, command); err != nil {
		w.leave()
		return nil, err
	}
	return w, nil
}

func (w *Wire) join() (*network.Loopback, error) {
	s := w.stage
	s.mu.Lock()
	defer s.mu.Unlock()
	if !w.shared {
		s.count++
		w.loopback = "\x00" + strconv.Itoa(s.count)
	}
	if known := s.loopbacks[w.loopback]; known != nil {
		return known, nil
	}
	made, err := network.NewLoopback(func(domain, kind int) (*os.File, error) { return w.keeper.Socket(w.loopback, domain, kind) })
	if err == nil {
		s.loopbacks[w.loopback] = made
	}
	return made, err
}

// leave ends a loopback that is not shared. The others last as long as the keeper.
func (w *Wire) leave() {
	if w.shared {
		return
	}
	w.stage.mu.Lock()
	own := w.stage.loopbacks[w.loopback]
	delete(w.stage.loopbacks, w.loopback)
	w.stage.mu.Unlock()
	if own != nil {
		own.Close()
		w.keeper.EndLoopback(w.loopback)
	}
}

// Close does nothing to a nil Wire.
func (w *Wire) Close() {
	if w != nil {
		w.Link.Close()
		w.leave()
	}
}

// launchIn has a keeper start the sandbox, on overlays and those of its downloads.
func (b *box) launchIn(k *keeper.Keeper, overlays []keeper.Overlay, stdio [3]*os.File) (*keeper.Child, error) {
	launch := keeper.Launch{
		Path: b.Cmd.Path, Args: b.Cmd.Args, Env: b.Cmd.Environ(), HostNetwork: b.view.Network,
		Overlays: slices.Concat(overlays, b.view.downloads.overlays),
	}
	if w := b.view.Wire; w != nil {
		launch.Loopback, launch.Connect = w.loopback, w.Connect
	}
	return k.Launch(launch, slices.Concat(stdio[:], b.Cmd.ExtraFiles))
}

// underKeeper are bubblewrap's options there: the keeper is root in its namespace, and has chosen the network.
func underKeeper() []string {
	return []string{"--share-net", "--unshare-user", "--uid", strconv.Itoa(os.Geteuid()), "--gid", strconv.Itoa(os.Getegid())}
}
