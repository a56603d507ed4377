// Package servers turns the ways in which MCP servers are described elsewhere into
// mcp blocks, and adds, pins and removes those. It starts no server.
package servers

import (
	"errors"
	"io/fs"
	"os"
	"time"

	"cordon/config"
	"cordon/internal/catalog/hcledit"
	"cordon/internal/lockfile"
	"cordon/internal/skill/listing"
	"cordon/internal/skill/registry"
)

// Add appends blocks to the agent.hcl at file, and has pin change the lock beside it: both or neither.
func Add(cfg *config.Config, file, blocks string, pin func(lockfile.Lock)) error {
	return cfg.Edit(file, func() error {
		err := hcledit.Rewrite(file, func(text []byte) ([]byte, error) { return hcledit.Append(text, blocks), nil })
		if err != nil {
			return err
		}
		return lockfile.Edit(file, pin)
	})
}

// Pin records what a server offers.
func Pin(cfg *config.Config, server config.Skill, offered listing.Listing) error {
	return cfg.Edit(server.SourceFile, func() error {
		return lockfile.Edit(server.SourceFile, func(l lockfile.Lock) { l.Servers[server.Name] = offered })
	})
}

// Forget drops what a lock pins for the server with that name.
func Forget(l lockfile.Lock, name string) {
	delete(l.Servers, name)
	delete(l.Packages, registry.ServerOwner(name))
}

// Remove deletes a server's block, answers and pins. Its private folder is put aside, so
// that another server of that name does not get it, and kept says where.
func Remove(cfg *config.Config, server *registry.Server) (kept string, err error) {
	name, file := server.Settings.Name, server.Settings.SourceFile
	err = cfg.Edit(file, func() error {
		if err := hcledit.Rewrite(file, func(text []byte) ([]byte, error) { return hcledit.RemoveServer(text, name) }); err != nil {
			return err
		}
		return lockfile.Edit(file, func(l lockfile.Lock) { Forget(l, name) })
	})
	if err != nil {
		return "", err
	}
	_ = os.Remove(server.CacheFile) // there may be none
	if err := os.Remove(server.DataDir); err == nil || errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	kept = server.DataDir + time.Now().Format("-removed-20060102-150405")
	return kept, os.Rename(server.DataDir, kept)
}
