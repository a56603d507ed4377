package jsbundle

import (
	"fmt"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	"cordon/internal/base/javascript"
)

// listing is the namespace of the files that list what a provided module exports.
const listing = "provided"

// providedModules leaves Cordon's own modules out of the bundle. An import goes
// through a list of the module's names, so that a missing one fails the build.
func providedModules() api.Plugin {
	return api.Plugin{Name: "cordon", Setup: func(build api.PluginBuild) {
		build.OnResolve(api.OnResolveOptions{Filter: `^[^.]`}, resolve)
		build.OnLoad(api.OnLoadOptions{Filter: `.`, Namespace: listing}, func(args api.OnLoadArgs) (api.OnLoadResult, error) {
			module, _ := javascript.Find(args.Path)
			source := fmt.Sprintf("export { default, %s } from %q", strings.Join(module.Exports, ", "), module.Name)
			return api.OnLoadResult{Contents: &source}, nil
		})
	}}
}

func resolve(args api.OnResolveArgs) (api.OnResolveResult, error) {
	module, provided := javascript.Find(args.Path)
	switch {
	case provided && (args.Namespace == listing || args.Kind == api.ResolveJSRequireCall):
		return api.OnResolveResult{Path: module.Name, External: true}, nil
	case provided:
		return api.OnResolveResult{Path: module.Name, Namespace: listing}, nil
	case strings.HasPrefix(args.Path, "http:"), strings.HasPrefix(args.Path, "https:"), strings.HasPrefix(args.Path, "//"):
		return api.OnResolveResult{}, fmt.Errorf("the import %q is not supported: nothing is downloaded, so install it as a package", args.Path)
	}
	return api.OnResolveResult{}, nil
}

// explain replaces esbuild's advice, which is about options that an author cannot set here.
func explain(message *api.Message) {
	message.PluginName = ""
	message.Text = strings.Replace(message.Text, `"`+listing+`:`, `"`, 1)
	message.Notes = slices.DeleteFunc(message.Notes, func(note api.Note) bool {
		return note.Location != nil && note.Location.Namespace == listing
	})
	quoted, unresolved := strings.CutPrefix(message.Text, "Could not resolve ")
	if !unresolved || strings.HasPrefix(quoted, `".`) {
		return
	}
	inNode := strings.HasPrefix(quoted, `"node:`) || slices.ContainsFunc(message.Notes, func(note api.Note) bool {
		return strings.Contains(note.Text, "built into node")
	})
	if !inNode {
		message.Text = fmt.Sprintf("the import %s was not found; if it is a package, run npm install for it in the skill's folder", quoted)
		message.Notes = nil
		return
	}
	var names []string
	for _, module := range javascript.Modules() {
		names = append(names, module.Name)
	}
	message.Text = fmt.Sprintf("the import %s is not supported: a skill does not run in Node", quoted)
	message.Notes = []api.Note{{Text: "Cordon provides fetch, and " + strings.Join(names, ", ") + "."}}
}
