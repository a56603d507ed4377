package scan

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"cordon/internal/base/textfile"
	"cordon/runtime/internal/gitrepo"
	"cordon/runtime/internal/vfs"
)

const (
	ignoreFile = ".gitignore"
	// maxIgnoreBytes bounds the ignore files that apply to one folder, together.
	maxIgnoreBytes = 1 << 20
	// A longer line is no rule.
	maxRuleBytes = 4096
)

// ignores holds the rules of one ignore file, and leads to those above it. nil
// ignores nothing.
type ignores struct {
	above  *ignores
	prefix string // of the paths that the rules apply to
	lead   string // takes the place of prefix, for a file above the workspace
	rules  []ignoreRule
	bytes  int64 // with those above
}

type ignoreRule struct {
	glob string
	// ending is plain text that every match ends in. It spares most matching.
	ending                        string
	negated, anchored, folderOnly bool
}

// with returns ig under the rules of one more file.
func (ig *ignores) with(files *vfs.FS, f found, prefix string) (*ignores, error) {
	file, err := f.open(files)
	if err != nil {
		return ig, unlessGone(f.path, err)
	}
	defer file.Close()
	next := &ignores{above: ig, prefix: prefix}
	if ig != nil {
		next.bytes = ig.bytes
	}
	text, err := textfile.ReadFrom(file, max(maxIgnoreBytes-next.bytes, 0))
	if err != nil {
		return nil, fmt.Errorf(`%s: %w; ask for "all" to scan without ignore files`, f.path, err)
	}
	next.bytes += int64(len(text))
	next.rules = parseIgnoreRules(text)
	return next, nil
}

// outerIgnores returns nothing if the files leave out the workspace itself: whoever
// works there wants to see it.
func outerIgnores(ctx context.Context, files []gitrepo.IgnoreFile, prefix string) (ig *ignores) {
	if len(files) == 0 {
		return nil
	}
	way := files[0].Lead // from the repository's top
	var fromTop *ignores
	for _, file := range files {
		rules := parseIgnoreRules(file.Text)
		ig = &ignores{above: ig, prefix: prefix, lead: file.Lead, rules: rules}
		fromTop = &ignores{above: fromTop, prefix: strings.TrimSuffix(way, file.Lead), rules: rules}
	}
	for folder := path.Clean(way); folder != "."; folder = path.Dir(folder) {
		for fromTop != nil && !strings.HasPrefix(folder, fromTop.prefix) {
			fromTop = fromTop.above
		}
		if fromTop.covers(ctx, folder, true) {
			return nil
		}
	}
	return ig
}

func parseIgnoreRules(text string) (rules []ignoreRule) {
	for line := range strings.SplitSeq(text, "\n") {
		if rule, ok := parseIgnoreRule(line); ok {
			rules = append(rules, rule)
		}
	}
	return rules
}

func parseIgnoreRule(line string) (rule ignoreRule, ok bool) {
	if strings.HasPrefix(line, "#") || len(line) > maxRuleBytes {
		return rule, false
	}
	line, rule.negated = strings.CutPrefix(line, "!")
	var glob []byte
	keep := 0 // spaces at the end count only if escaped
	for i := 0; i < len(line); i++ {
		c := line[i]
		if c == '\\' && i+1 < len(line) {
			glob, i = append(glob, c), i+1
		} else if c == '{' || c == '}' { // plain to Git
			glob = append(glob, '\\')
		}
		glob = append(glob, line[i])
		if c != ' ' {
			keep = len(glob)
		}
	}
	rule.glob, rule.folderOnly = strings.CutSuffix(string(glob[:keep]), "/")
	if strings.Contains(rule.glob, "[:") {
		rule.glob = strings.NewReplacer("[:alpha:]", "a-zA-Z", "[:digit:]", "0-9", "[:alnum:]", "a-zA-Z0-9", "[:upper:]", "A-Z", "[:lower:]", "a-z").Replace(rule.glob)
	}
	rule.anchored = strings.Contains(rule.glob, "/")
	if strings.HasSuffix(rule.glob, "/**") { // to Git this leaves out the folder itself
		rule.glob += "/*"
	}
	rule.glob = strings.TrimPrefix(rule.glob, "/")
	rule.ending = rule.glob[strings.LastIndexAny(rule.glob, `*?]\/`)+1:]
	return rule, rule.glob != "" && doublestar.ValidatePattern(rule.glob)
}

// covers lets the last rule that matches, in the nearest file, decide. The answer
// means nothing once ctx is done.
func (ig *ignores) covers(ctx context.Context, name string, isDir bool) bool {
	for ; ig != nil; ig = ig.above {
		for _, rule := range slices.Backward(ig.rules) {
			if rule.folderOnly && !isDir || !strings.HasSuffix(name, rule.ending) {
				continue
			}
			subject := ig.lead + name[len(ig.prefix):]
			if !rule.anchored {
				subject = path.Base(name)
			}
			if ctx.Err() != nil || doublestar.MatchUnvalidated(rule.glob, subject) {
				return !rule.negated
			}
		}
	}
	return false
}
