package pkgname

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
)

// A launcher fetches a package and runs it, with no pin.
type launcher struct {
	words []string
	index string
}

var launchers = []launcher{
	{[]string{"npx"}, NPM}, {[]string{"pnpx"}, NPM}, {[]string{"bunx"}, NPM},
	{[]string{"npm", "exec"}, NPM}, {[]string{"npm", "x"}, NPM}, {[]string{"bun", "x"}, NPM}, {[]string{"pnpm", "dlx"}, NPM}, {[]string{"yarn", "dlx"}, NPM},
	{[]string{"uvx"}, PyPI}, {[]string{"uv", "tool", "run"}, PyPI}, {[]string{"pipx", "run"}, PyPI},
}

// Launched takes a command such as "npx -y NAME ARG…" apart, into the packages that it
// would fetch and the command that it would then run. That begins with a package's
// name where the launcher would choose the program. Any other command is returned as it is.
func Launched(argv []string) (packages, command []string, err error) {
	words := slices.Clone(argv)
	if len(words) > 2 && programName(words[0]) == "cmd" && strings.EqualFold(words[1], "/c") {
		words = words[2:]
	}
	if len(words) > 0 {
		words[0] = programName(words[0])
	}
	for _, l := range launchers {
		if n := len(l.words); len(words) >= n && slices.Equal(words[:n], l.words) {
			if packages, command, err = l.read(words[n:]); err != nil {
				err = fmt.Errorf("what %s would fetch cannot be pinned: %w; put the package in packages, and its program in the command", words[0], err)
			}
			return packages, command, err
		}
	}
	return nil, argv, nil
}

func programName(word string) string {
	name := strings.ToLower(path.Base(strings.ReplaceAll(word, `\`, "/")))
	return strings.TrimSuffix(strings.TrimSuffix(name, ".cmd"), ".exe")
}

func (l launcher) read(words []string) (packages, command []string, err error) {
	namesProgram := false
	for len(words) > 0 && strings.HasPrefix(words[0], "-") {
		flag, value, hasValue := strings.Cut(words[0], "=")
		words = words[1:]
		isSource := flag == "--package" || flag == "--from" || flag == "--spec" || flag == "-p" && l.index == NPM
		switch {
		case slices.Contains([]string{"-y", "--yes", "-q", "--quiet", "--silent", "--"}, flag):
			continue
		case !isSource && flag != "--with":
			return nil, nil, fmt.Errorf("its option %s is not understood", flag)
		case !hasValue && len(words) > 0:
			value, words = words[0], words[1:]
		}
		packages, namesProgram = append(packages, l.qualified(value)), namesProgram || isSource
	}
	if len(words) == 0 {
		return nil, nil, errors.New("it names nothing to run")
	}
	if !namesProgram {
		packages = append(packages, l.qualified(words[0]))
	}
	var last Package
	for _, text := range packages {
		if last, err = Parse(text); err != nil {
			return nil, nil, fmt.Errorf("it names something that is no package of %s", l.index)
		}
	}
	if !namesProgram {
		words[0] = last.Name
	}
	if len(words) > 1 && words[1] == "--" && l.words[0] == "npm" {
		words = slices.Delete(words, 1, 2)
	}
	return packages, words, nil
}

func (l launcher) qualified(text string) string {
	text = strings.TrimSuffix(text, "@latest")
	if l.index == PyPI {
		text = strings.Replace(text, "@", "==", 1)
	}
	return l.index + ":" + text
}
