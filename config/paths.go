package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"cordon/internal/base/hostpath"
	"cordon/runtime/rights"
)

// cutHome splits "~/rest" into the home folder, slash-separated, and "/rest".
func (l *loader) cutHome(text string) (home, rest string, err error) {
	if text != "~" && !strings.HasPrefix(text, "~/") {
		return "", text, nil
	}
	home = l.home
	if home == "" {
		if home, err = os.UserHomeDir(); err != nil {
			return "", "", errors.New("the home folder is not known; set HOME")
		}
	}
	return filepath.ToSlash(hostpath.Resolved(home)), text[1:], nil
}

func checkPathText(text string) error {
	const longest = 4096
	if text == "" || len(text) > longest || strings.ContainsRune(text, 0) {
		return errors.New("a path has from 1 to 4096 bytes, and no NUL")
	}
	return nil
}

// hostPath makes a path absolute, from the folder of the file that names it.
func (l *loader) hostPath(text string) (string, error) {
	name, err := l.targetPath(text)
	name = filepath.FromSlash(name)
	if !filepath.IsAbs(name) {
		name = filepath.Join(filepath.Dir(l.file), name)
	}
	return filepath.Clean(name), err
}

// targetPath leaves a path relative to the workspace.
func (l *loader) targetPath(text string) (string, error) {
	if err := checkPathText(text); err != nil {
		return "", err
	}
	home, rest, err := l.cutHome(text)
	return home + rest, err
}

func (l *loader) pathPattern(text string) (string, error) {
	// A backslash escapes, so "secrets\keys" would quietly deny nothing.
	for rest := text; strings.Contains(rest, `\`); rest = rest[1:] {
		_, rest, _ = strings.Cut(rest, `\`)
		if rest == "" || !strings.ContainsAny(rest[:1], `*?[]{}\!,`) || strings.HasPrefix(rest, "**") {
			return "", errors.New(`separate folders with / on every system; \ only escapes * ? [ ] { } ! and itself`)
		}
	}
	if strings.HasPrefix(text, "!") {
		return "", errors.New(`a pattern cannot be negated: use deny, or write "./!" for a name that begins so`)
	}
	home, rest, err := l.cutHome(text)
	if err != nil {
		return "", err
	}
	pattern := rights.Literal(home) + rest
	return pattern, rights.CheckPath(pattern)
}

// maxPatterns bounds one list: every file is tried against each pattern.
const maxPatterns = 1000

// paths returns a list of path patterns, which is nil only if it is absent.
func (b *block) paths(name string) []rights.PathRule {
	list := b.value(name)
	if list == nil {
		return nil
	}
	rules, items := []rights.PathRule{}, b.items(list)
	if len(items) > maxPatterns {
		b.Fail(list.StartRange(), fmt.Sprintf("%s has more than %d patterns", name, maxPatterns), "Cover several files with one pattern, such as src/**.")
		return rules
	}
	for _, item := range items {
		if pattern, ok := parsedText(b.loader, item, b.pathPattern); ok {
			rules = append(rules, rights.PathRule{Pattern: pattern, Origin: origin(item.Range())})
		}
	}
	return rules
}

// restrictions is paths for rules that take rights away.
func (b *block) restrictions(name string) []rights.PathRule {
	return b.cfg.withTwins(b.paths(name), anyLink)
}

// protect keeps skills from writing at or below name, by either of its spellings.
func (l *loader) protect(name, origin string) {
	for _, spelling := range hostpath.Spellings(name) {
		l.cfg.protected = append(l.cfg.protected, rights.PathRule{Pattern: rights.Literal(filepath.ToSlash(spelling)), Origin: origin})
	}
}

// holdsWorkspace reports whether the folder at name is the workspace or lies above it.
func (l *loader) holdsWorkspace(name string) bool {
	_, holds := hostpath.Within(hostpath.Resolved(name), l.cfg.Workspace)
	return holds
}
