package gate

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	"github.com/dustin/go-humanize"

	"cordon/internal/audit"
	"cordon/internal/base/fault"
	"cordon/internal/base/printable"
	"cordon/internal/catalog"
	"cordon/internal/catalog/grants"
	"cordon/internal/mcp/client"
	"cordon/internal/skill/listing"
	"cordon/internal/skill/registry"
	"cordon/runtime"
	"cordon/runtime/rights"
)

// servers are the MCP servers of one configuration. Each starts at its first call.
type servers struct {
	mu     sync.Mutex
	byName map[string]*server
	// relisted is set when a cached list has changed since the catalog was loaded.
	relisted atomic.Bool
	// tried holds the names of those that ListServers has had a go at.
	tried sync.Map
}

func newServers() *servers { return &servers{byName: map[string]*server{}} }

func (all *servers) named(name string) *server {
	all.mu.Lock()
	defer all.mu.Unlock()
	if all.byName[name] == nil {
		all.byName[name] = &server{turn: make(chan struct{}, 1)}
	}
	return all.byName[name]
}

// stop must not run beside a call.
func (all *servers) stop() {
	var stopping sync.WaitGroup
	for _, s := range all.byName {
		stopping.Go(s.stop)
	}
	stopping.Wait()
}

// served is the executor of a server's tools and prompts, for one call.
type served struct{ *supervisor }

func (served) digest(skill *registry.Skill) (string, error) { return skill.Digest() }

func (e served) execute(ctx context.Context, skill *registry.Skill, call runtime.Call) (int, error) {
	s := e.gate.servers.named(skill.Grantee())
	select {
	case s.turn <- struct{}{}: // so that each write, request and question belongs to one call
		defer func() { <-s.turn }()
	case <-ctx.Done():
		return 0, ctx.Err()
	}
	// One process serves every asker.
	call.Rights = e.actor.catalog.Grants.WithoutBoundedFiles(call.Rights)
	call.Rights = grants.WithoutNPM(e.settings, call.Rights)
	v := &visit{supervisor: e.supervisor, server: s, served: skill.Served, call: call}
	v.call.Supervisor = v
	result, err := v.run(ctx)
	if err != nil {
		return 0, err
	}
	if skill.Served.Entry.Name == "" {
		return 0, json.NewEncoder(cmp.Or(call.Stdout, io.Discard)).Encode(s.listing)
	}
	return e.deliver(result, call)
}

// deliver comes after the call's changes are settled, as a result reports them.
func (e served) deliver(result *client.Result, call runtime.Call) (status int, err error) {
	text, picture, to := result.Text(), result.Picture(), call.Stdout
	if int64(len(text)+len(picture)) > call.Limits.Output {
		return 0, outputLimit(call)
	}
	e.reply = result
	if result.Failed {
		status, to = 1, call.Stderr
	} else if picture != nil && len(result.Content) == 1 {
		text = string(picture)
	}
	if to != nil {
		_, err = io.WriteString(to, text)
	}
	return status, err
}

func outputLimit(call runtime.Call) error {
	return &runtime.LimitError{Limit: "output", Value: humanize.IBytes(uint64(call.Limits.Output))}
}

// offer names a tool or a prompt. One of each may have the same name.
type offer struct {
	name     string
	isPrompt bool
}

// checkPin refuses a tool or a prompt that is not as it was pinned.
func (v *visit) checkPin() error {
	offered, name := v.server.listing.Tools, v.served.Entry.Name
	if v.served.IsPrompt {
		offered = v.server.listing.Prompts
	}
	now := listing.Find(offered, name)
	if !v.served.Pinned && now.Name == "" {
		return fmt.Errorf("%s does not offer %s any more; `cordon mcp list %[1]s` shows what it does", v.name(), name)
	}
	key := offer{name, v.served.IsPrompt}
	if !v.served.Pinned || v.server.checked[key] {
		return nil
	}
	diff := listing.Diff(v.served.Entry, now)
	if diff == "" {
		v.server.checked[key] = true
		return nil
	}
	refusal := &runtime.DeniedError{Decision: rights.Decision{
		Skill: v.name(), Kind: "offer", Target: name, Cause: "its definition is not the one that agent.lock pins",
	}}
	change := printable.Text(fmt.Sprintf("%.8000s", diff)) + "If you agree to that, run `cordon mcp pin " + v.name() + "`."
	if v.Asker == audit.Person {
		return fault.Errorf(fault.Denied, "%w\n%s", refusal, change)
	}
	v.gate.options.Warn(change) // the new words are just what a model must not read
	return refusal
}

// list reads the server's tools again if it has told of a change.
func (v *visit) list(ctx context.Context) (err error) {
	s := v.server
	if !s.client.ListChanged() && v.served.Entry.Name != "" {
		return nil
	}
	if s.listing, err = s.client.List(ctx); err != nil {
		return err
	}
	s.checked = map[offer]bool{}
	if v.served.Pinned || v.served.Listed && s.listing.Digest() == v.served.Known.Digest() {
		return nil
	}
	v.gate.servers.relisted.Store(true)
	return s.listing.WriteCache(v.served.CacheFile)
}

// List starts a server if need be, and returns what it offers now.
func (g *Gate) List(ctx context.Context, caller Caller, server *registry.Server) (listing.Listing, error) {
	var printed bytes.Buffer
	var l listing.Listing
	caller.Bounded = nil
	report := g.Call(ctx, Request{Caller: caller, Skill: server.Own, Stdout: &printed})
	if report.Err != nil && report.Refused != "" {
		return l, fmt.Errorf("%w\n%s", report.Err, report.Refused)
	} else if report.Err != nil {
		return l, report.Err
	}
	return l, json.Unmarshal(printed.Bytes(), &l)
}

// ListServers starts, once, each server that wanted picks and whose tools are not
// known yet. A failure is a warning. Call [Gate.Relisted] afterwards.
func (g *Gate) ListServers(ctx context.Context, caller Caller, wanted func(server string) bool) {
	var listing sync.WaitGroup
	for _, server := range g.catalog.Skills.Servers {
		name := server.Settings.Name
		if server.Listed || !wanted(name) {
			continue
		}
		if _, tried := g.servers.tried.LoadOrStore(name, true); tried {
			continue
		}
		listing.Go(func() {
			if _, err := g.List(ctx, caller, server); ctx.Err() != nil {
				g.servers.tried.Delete(name)
			} else if err != nil {
				g.options.Warn("the tools of " + name + " are left out: " + err.Error())
			}
		})
	}
	listing.Wait()
}

// Relisted returns the catalog with the tools that the servers have listed by now,
// and puts it in effect. Like Use, it must not run beside a call.
func (g *Gate) Relisted() *catalog.Catalog {
	if !g.servers.relisted.Swap(false) {
		return g.catalog
	}
	if c, err := catalog.Load(g.catalog.Config, g.catalog.Dirs); err != nil {
		g.options.Warn("the new tools of a server are not in effect: " + err.Error())
	} else {
		g.catalog = c
	}
	return g.catalog
}
