package gitrepo

import (
	"cmp"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"cordon/internal/base/hostpath"
	"cordon/runtime/rights"
)

// maxIncludes bounds the files that one configuration brings in.
const maxIncludes = 64

// sandboxSettings suit git to a place with no terminal, where other worktrees
// seem to be gone and a repacked history would be a change to offer.
var sandboxSettings = []setting{
	{"core", "editor", "true"},
	{"gc", "auto", "0"}, {"gc", "worktreepruneexpire", "never"}, {"maintenance", "auto", "false"},
	{"safe", "directory", "*"},
}

func (v *View) getenv(name string) string {
	for _, entry := range slices.Backward(v.env) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

// expand returns the path that a setting names, taken from dir.
func (v *View) expand(dir, name string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		return path.Join(v.getenv("HOME"), rest)
	}
	return resolve(dir, name)
}

func (v *View) personsFile(name string) string {
	return path.Join(cmp.Or(v.getenv("XDG_CONFIG_HOME"), v.getenv("HOME")+"/.config"), "git", name)
}

// readPersons follows links, as dotfiles are often kept behind them.
func readPersons(name string) string {
	data, _ := hostTree().read(hostpath.Resolved(name), maxTextBytes)
	return string(data)
}

func (v *View) globalFiles() []string {
	if name := v.getenv("GIT_CONFIG_GLOBAL"); name != "" {
		return []string{name}
	}
	return []string{v.personsFile("config"), v.getenv("HOME") + "/.gitconfig"}
}

// load returns the settings of some files and of those that they include for r,
// and the names of all the files that they could include.
func (v *View) load(r repository, files ...string) (settings []setting, included []string) {
	var add func(name string)
	add = func(name string) {
		c, _ := parseConfig(readPersons(name))
		for _, s := range c.settings {
			settings = append(settings, s)
			if p := s.pattern(); p != "include.path" && p != "includeif.*.path" || len(included) >= maxIncludes {
				continue
			}
			target := v.expand(path.Dir(name), s.value)
			included = append(included, target)
			if condition, has := strings.CutPrefix(s.section, "includeif."); !has || v.holds(condition, path.Dir(name), r) {
				add(target)
			}
		}
	}
	for _, name := range files {
		add(name)
	}
	return settings, included
}

// holds decides the conditions by which people keep one address for work and one for the rest.
func (v *View) holds(condition, dir string, r repository) bool {
	test, pattern, _ := strings.Cut(condition, ":")
	if strings.HasSuffix(pattern, "/") {
		pattern += "**"
	}
	gitDir := cmp.Or(r.gitDir, v.workspace+"/.git")
	switch test {
	case "gitdir", "gitdir/i":
		if strings.HasPrefix(pattern, "~/") || strings.HasPrefix(pattern, "./") || path.IsAbs(pattern) {
			pattern = hostpath.Resolved(v.expand(dir, pattern))
		} else {
			pattern = "/**/" + pattern
		}
		if test == "gitdir/i" {
			pattern, gitDir = strings.ToLower(pattern), strings.ToLower(gitDir)
		}
		return doublestar.MatchUnvalidated(pattern, gitDir)
	case "onbranch":
		return doublestar.MatchUnvalidated("ref: refs/heads/"+pattern, v.start.line(gitDir+"/HEAD"))
	case "hasconfig":
		pattern, ok := strings.CutPrefix(pattern, "remote.*.url:")
		return ok && slices.ContainsFunc(v.start.config(cmp.Or(r.common, gitDir)+"/config").settings, func(s setting) bool {
			return s.pattern() == "remote.*.url" && doublestar.MatchUnvalidated(pattern, s.value)
		})
	}
	return false
}

// Home returns git's files for the sandbox's home, by their paths in it. They
// hold the person's name, address and preferences, and have git ignore the files
// that show other content. Call it after StandIns.
func (v *View) Home() map[string][]byte {
	v.mu.Lock()
	defer v.mu.Unlock()
	global, _ := v.load(v.own, v.globalFiles()...)
	settings := slices.Clone(sandboxSettings)
	for _, s := range global {
		// Without its filter, git would commit a large file in place of its pointer.
		if s, visible := s.shown(); visible && (slices.Contains(preferences, s.key()) || s.section == "filter.lfs") {
			settings = append(settings, s)
		}
	}
	ignored := v.globalIgnores(global)
	for _, names := range v.byTop(v.sight.Replaced) {
		for _, name := range names {
			ignored += "/" + escapeIgnored.Replace(name) + "\n"
		}
	}
	files := map[string][]byte{".gitconfig": []byte(formatConfig(settings))}
	if strings.TrimSpace(ignored) != "" {
		files[".config/git/ignore"] = []byte(ignored)
	}
	return files
}

var escapeIgnored = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, " ", `\ `, "\n", "?", "\r", "?")

// Env returns the variables that git needs in the sandbox.
func (v *View) Env() []string {
	env := []string{"GIT_OPTIONAL_LOCKS=0"} // or status would write the index
	for _, name := range []string{"GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_COMMITTER_NAME", "GIT_COMMITTER_EMAIL", "EMAIL"} {
		if value := v.getenv(name); value != "" && v.command.Git && v.Files.Env(name).Cause != rights.Secret {
			env = append(env, name+"="+value)
		}
	}
	return env
}

// obeyed returns the places outside a git folder from which r takes hooks or settings.
func (v *View) obeyed(r repository) []string {
	settings, places := v.load(r, append(v.globalFiles(), r.common+"/config", r.gitDir+"/config.worktree")...)
	hooks := r.common + "/hooks"
	if name := (config{settings: settings}).get("core.hookspath"); name != "" {
		hooks = v.expand(r.top, name)
	}
	places = append(places, hooks)
	if path.Base(hooks) == "_" { // husky's, which run their namesakes one folder up
		places = append(places, path.Dir(hooks))
	}
	entries, _ := os.ReadDir(hooks)
	for _, e := range entries {
		if !e.Type().IsRegular() {
			places = append(places, hooks+"/"+e.Name())
		}
	}
	for _, name := range places {
		places = append(places, hostpath.Resolved(name))
	}
	return slices.DeleteFunc(places, func(name string) bool { return isWithin(name, r.top) || isWithin(name, v.workspace) })
}
