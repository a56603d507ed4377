package install

// This file reads the layouts of Claude Code's plugins and marketplaces.

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"cordon/internal/skill/bundle"
)

const (
	pluginFile      = ".claude-plugin/plugin.json"
	marketplaceFile = ".claude-plugin/marketplace.json"
)

// plugin is a plugin.json, or an entry of a marketplace.
type plugin struct {
	Name                      string
	Source                    json.RawMessage
	Skills, Commands          pathList
	Hooks, MCPServers, Agents json.RawMessage
}

// pathList is one path or several. Any other value is none.
type pathList []string

func (l *pathList) UnmarshalJSON(data []byte) error {
	var one string
	if json.Unmarshal(data, &one) == nil {
		*l = pathList{one}
	} else if json.Unmarshal(data, (*[]string)(l)) != nil {
		*l = nil
	}
	return nil
}

// readPlugins reports whether top says itself what it offers.
func (v *survey) readPlugins(top string) bool {
	var marketplace struct {
		Metadata struct{ PluginRoot string }
		Plugins  []plugin
	}
	if !readJSON(v, path.Join(top, marketplaceFile), &marketplace) {
		if _, err := v.root.Find(path.Join(top, pluginFile)); err != nil {
			return false
		}
		v.readPlugin(top, plugin{})
	}
	for _, entry := range marketplace.Plugins {
		var dir string
		if json.Unmarshal(entry.Source, &dir) != nil {
			var remote struct{ Repo, URL, Package string }
			_ = json.Unmarshal(entry.Source, &remote) // it is only shown
			v.note("The plugin %s is elsewhere; add it from there: %s", entry.Name, cmp.Or(remote.Repo, remote.URL, remote.Package))
			continue
		}
		if !strings.HasPrefix(dir, ".") {
			dir = path.Join(marketplace.Metadata.PluginRoot, dir)
		}
		if dir, ok := v.below(top, dir); ok {
			v.readPlugin(dir, entry)
		}
	}
	return true
}

func readJSON[T any](v *survey, name string, into *T) bool {
	text, err := v.readText(name)
	if err == nil {
		err = json.Unmarshal([]byte(text), into)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		v.note("%s cannot be read: %v.", name, err)
	}
	return err == nil
}

func (v *survey) below(dir, name string) (string, bool) {
	inside := fs.ValidPath(path.Clean(name))
	if !inside {
		v.note("The path %q leads out of its plugin, and is left out.", name)
	}
	return path.Join(dir, name), inside
}

// readPlugin takes the usual folders, and those that the plugin or its entry names.
func (v *survey) readPlugin(dir string, entry plugin) {
	var own plugin
	readJSON(v, path.Join(dir, pluginFile), &own)
	entries := v.list(dir)
	if doc := docIn(entries); doc != "" {
		v.offer(dir, path.Join(dir, doc))
	}
	for _, name := range slices.Concat(entry.Skills, own.Skills, pathList{"skills"}) {
		if name, ok := v.below(dir, name); ok {
			v.search(name, 0)
		}
	}
	for _, name := range slices.Concat(entry.Commands, own.Commands, pathList{"commands"}) {
		if name, ok := v.below(dir, name); ok {
			v.searchCommands(name, 0)
		}
	}
	name := cmp.Or(entry.Name, own.Name, v.source.At(dir).BaseName())
	if entries["hooks"] != nil || entry.Hooks != nil || own.Hooks != nil {
		v.note("The plugin %s has hooks. Cordon does not run them.", name)
	}
	if entries[".mcp.json"] != nil || entry.MCPServers != nil || own.MCPServers != nil {
		v.note("The plugin %s has MCP servers, which are not installed.", name)
	}
	if entries["agents"] != nil || entry.Agents != nil || own.Agents != nil {
		v.note("The plugin %s has agents, which are not installed.", name)
	}
}

func (v *survey) searchCommands(name string, depth int) {
	if bundle.IsCommand(name) {
		if !strings.EqualFold(path.Base(name), "README.md") {
			v.offer(name, name)
		}
		return
	}
	for _, child := range slices.Sorted(maps.Keys(v.list(name))) {
		if !strings.HasPrefix(child, ".") && depth < maxSearchedDepth {
			v.searchCommands(path.Join(name, child), depth+1)
		}
	}
}
