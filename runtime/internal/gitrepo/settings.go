package gitrepo

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// preferences make git run nothing and look nowhere, whatever their values. A
// command may set them, and gets the person's own.
var preferences = strings.Fields(`
	user.name user.email author.name author.email committer.name committer.email init.defaultbranch
	core.autocrlf core.eol core.safecrlf core.quotepath core.abbrev core.whitespace
	pull.rebase pull.ff push.default push.autosetupremote fetch.prune merge.ff merge.conflictstyle
	rebase.autostash rebase.autosquash rebase.updaterefs diff.algorithm diff.renames
	branch.autosetupmerge branch.autosetuprebase branch.sort tag.sort log.date status.short status.branch`)

// structure holds the other harmless settings: what init, clone, branch and the like write.
var structure = strings.Fields(`
	core.repositoryformatversion core.filemode core.bare core.logallrefupdates core.ignorecase
	core.precomposeunicode core.symlinks core.sparsecheckout core.sparsecheckoutcone index.sparse
	extensions.objectformat extensions.refstorage extensions.worktreeconfig extensions.relativeworktrees
	remote.*.fetch remote.*.tagopt remote.*.prune branch.*.merge branch.*.rebase branch.*.description
	submodule.active submodule.*.active submodule.*.branch lfs.repositoryformatversion gc.auto color.ui`)

// addresses are the settings that name another repository.
var addresses = strings.Fields(`remote.*.url remote.*.pushurl remote.pushdefault branch.*.remote branch.*.pushremote submodule.*.url`)

// remoteAddress matches what git reaches by itself. For any other scheme, and
// for NAME::ADDRESS, it runs a program of that name.
var remoteAddress = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^((https?|ssh|git)://([\w.%~+:][\w.%~+:-]*@)?[\w\[][\w.:\[\]-]*(/[^\x00-\x1f]*)?|(\w[\w.-]*@)?\w[\w.-]*:/?[\w~.][\w~./+-]*)$`)
})

// isHarmless takes a function that says whether a path may be named as a remote.
func (s setting) isHarmless(mayName func(path string) bool) bool {
	switch pattern := s.pattern(); {
	case slices.Contains(addresses, pattern):
		local := strings.TrimPrefix(s.value, "file://")
		if strings.Contains(local, ":") {
			return remoteAddress().MatchString(s.value)
		}
		return local != "" && local[0] != '-' && local[0] != '~' && !strings.Contains(local, "%") && mayName(local)
	case pattern == "submodule.*.update":
		return slices.Contains([]string{"checkout", "rebase", "merge", "none"}, s.value)
	case pattern == "commit.gpgsign" || pattern == "tag.gpgsign":
		return s.value == "false"
	default:
		return s.section == "advice" || slices.Contains(preferences, pattern) || slices.Contains(structure, pattern)
	}
}

var credentials = sync.OnceValue(func() (patterns struct{ key, userInfo, query *regexp.Regexp }) {
	patterns.key = regexp.MustCompile(`^credential\.|(header|pass|passwd|password|passphrase|token|secret|apikey|api-key|accesskey|auth|cookie)$`)
	patterns.userInfo = regexp.MustCompile(`(?i)(ssh://[^/:@\s]*):[^/\s]*(@)|(ssh://)|(://)[^/\s]*@|^[^/:@\s]+:[^/\s]*@`)
	patterns.query = regexp.MustCompile(`(://[^?\s]*)\?\S*`)
	return patterns
})

// shown returns the setting as a command sees it, if it sees it at all.
func (s setting) shown() (setting, bool) {
	patterns := credentials()
	strip := func(text string) string {
		if !strings.ContainsAny(text, "@?") {
			return text
		}
		return patterns.query.ReplaceAllString(patterns.userInfo.ReplaceAllString(text, "$1$2$3$4"), "$1")
	}
	lower := strings.ToLower(s.value)
	if patterns.key.MatchString(s.key()) || strings.Contains(lower, "authorization:") || strip(s.section) != s.section {
		return setting{}, false
	}
	s.value = strip(s.value)
	return s, true
}

// shown returns the settings that a command sees.
func (c config) shown() (settings []setting) {
	for _, s := range c.settings {
		if s, visible := s.shown(); visible {
			settings = append(settings, s)
		}
	}
	return settings
}

// lacking returns the settings of a that b does not have as often.
func lacking(a, b []setting) (missing []setting) {
	count := map[setting]int{}
	for _, s := range b {
		count[s]++
	}
	for _, s := range a {
		count[s]--
		if count[s] < 0 {
			missing = append(missing, s)
		}
	}
	return missing
}

// merge makes in c those changes from shown to written that are allowed, and
// returns the keys of the rest. What was hidden stays.
func (c config) merge(shown, written []setting, allowed func(s setting, adding bool) bool) (text string, refused []string) {
	removed := map[setting]int{}
	for _, s := range lacking(shown, written) {
		if allowed(s, false) {
			removed[s]++
		} else {
			refused = append(refused, s.key())
		}
	}
	remove := map[int]bool{}
	moved := map[setting]string{} // so that a renamed remote keeps its credentials
	for i, whole := range c.settings {
		if s, visible := whole.shown(); visible && removed[s] > 0 {
			removed[s]--
			remove[i] = true
			moved[setting{name: s.pattern(), value: s.value}] = whole.value
		}
	}
	var add []setting
	for _, s := range lacking(written, shown) {
		if !allowed(s, true) {
			refused = append(refused, s.key())
			continue
		}
		if whole, was := moved[setting{name: s.pattern(), value: s.value}]; was {
			s.value = whole
		}
		add = append(add, s)
	}
	slices.Sort(refused)
	if len(remove)+len(add) == 0 {
		return c.text, slices.Compact(refused)
	}
	return c.edit(remove, add), slices.Compact(refused)
}
