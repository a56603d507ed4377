package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	extism "github.com/extism/go-sdk"

	"cordon/bench/internal/scratch"
	"cordon/bench/internal/timing"
	"cordon/internal/audit"
)

func (b *bench) warmRead() ([]row, error) {
	ctx := context.Background()
	// A time limit would make Extism turn on WithCloseOnContextDone, so it runs without one.
	plugin, err := extism.NewCompiledPlugin(ctx, extism.Manifest{
		Wasm:         []extism.Wasm{extism.WasmFile{Path: b.module("plugin")}},
		AllowedPaths: map[string]string{"ro:" + b.home.Workspace: "/"},
	}, extism.PluginConfig{EnableWasi: true}, nil)
	if err != nil {
		return nil, err
	}
	defer plugin.Close(ctx)

	fresh := &timing.Contender{Name: "Extism, a fresh instance", Batch: 20, Call: scratch.Expect(smallText, func() (string, error) {
		instance, err := plugin.Instance(ctx, extism.PluginInstanceConfig{})
		if err != nil {
			return "", err
		}
		_, content, err := instance.Call("read", []byte(`{"path":"`+smallFile+`"}`))
		return string(content), errors.Join(err, instance.Close(ctx))
	})}
	native := &timing.Contender{Name: "starting a native Go program", Batch: 50, Call: scratch.Expect(smallText, process(b.home, b.program("read"), smallFile))}
	wrapped := &timing.Contender{Name: "that program under `bwrap`", Batch: 20, Call: b.underBwrap()}
	cordon := &timing.Contender{Name: "Cordon", Batch: 500}
	err = b.home.InSession(func(s scratch.Session) error {
		cordon.Call = scratch.Expect(smallText, func() (string, error) { return s.Output("~read "+smallFile, nil) })
		return b.race(cordon, fresh, native, wrapped)
	})
	if err != nil {
		return nil, err
	}
	const work = "Warm `~read` of 1 KiB, through the router"
	return []row{
		{work: work, cordon: cordon, peer: fresh, faster: 20},
		{work: work, cordon: cordon, peer: native, atMost: 0.25},
		{work: work, cordon: cordon, peer: wrapped},
	}, b.checkAudited(cordon.Batch)
}

// underBwrap returns nil if bwrap cannot be used.
func (b *bench) underBwrap() func() error {
	bwrap := b.find("bwrap")
	if bwrap == "" {
		return nil
	}
	call := scratch.Expect(smallText, process(b.home, bwrap, "--unshare-all", "--die-with-parent",
		"--ro-bind", b.program("read"), "/read", "--ro-bind", b.home.Workspace, "/workspace", "/read", "/workspace/"+smallFile))
	if err := call(); err != nil {
		b.notes = append(b.notes, fmt.Sprintf("`bwrap` does not work here: %v.", err))
		return nil
	}
	return call
}

// checkAudited makes sure that the last calls paid for their records.
func (b *bench) checkAudited(calls int) error {
	records, _, err := audit.Read(b.home.State, audit.Filter{Kind: audit.Call, Last: calls})
	if err == nil && (len(records) < calls || slices.ContainsFunc(records, func(r audit.Record) bool { return !slices.Contains(r.Read, smallFile) })) {
		err = errors.New("the audit log does not tell of every read")
	}
	return err
}
