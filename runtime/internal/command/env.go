package command

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

const defaultPath = "/usr/local/bin:/usr/bin:/bin"

func splitVariable(entry string) (name, value string) {
	name, value, _ = strings.Cut(entry, "=")
	if runtime.GOOS == "windows" {
		name = strings.ToUpper(name)
	}
	return name, value
}

// getenv returns a variable of the host.
func (o Options) getenv(wanted string) string {
	for _, entry := range slices.Backward(o.Env) {
		if name, value := splitVariable(entry); name == wanted {
			return value
		}
	}
	return ""
}

// environment returns a command's variables. Of two entries with one name,
// package exec keeps the later.
func (o Options) environment(confined bool) []string {
	env := []string{"TERM=dumb"}
	for _, entry := range o.Env {
		if name, _ := splitVariable(entry); o.Rights.Env(name).Allowed {
			env = append(env, entry)
		} else if o.Rights.CommandEnv(name, confined).Allowed { // a registry's URL may hold a password
			env = append(env, withoutLogins(entry))
		}
	}
	if o.Home != "" {
		env = append(env, "HOME="+o.Home)
	}
	env = append(env, o.Variables...)
	return append(env, "PATH="+strings.Join(o.searchPath(), string(filepath.ListSeparator)))
}

// withoutLogins takes the user and password out of each URL in text.
func withoutLogins(text string) string {
	parts := strings.Split(text, "://")
	for i, part := range parts[1:] {
		authority, _, _ := strings.Cut(part, "/")
		parts[i+1] = part[strings.LastIndexByte(authority, '@')+1:]
	}
	return strings.Join(parts, "://")
}

// searchPath is the host's PATH without its relative entries, through which
// any file in the workspace could stand in for a granted program.
func (o Options) searchPath() []string {
	list := o.getenv("PATH")
	if list == "" {
		list = defaultPath
	}
	if first := (Options{Env: o.Variables}).getenv("PATH"); first != "" {
		list = first + string(filepath.ListSeparator) + list
	}
	return slices.DeleteFunc(filepath.SplitList(list), func(dir string) bool { return !filepath.IsAbs(dir) })
}

func isBareName(program string) bool { return filepath.Base(program) == program }

// findProgram looks up a bare name. It does not look at a path, so as not to
// tell a guest what exists outside the sandbox.
func (l *launch) findProgram() (string, error) {
	name := l.argv[0]
	if filepath.IsAbs(name) {
		return name, nil
	}
	if !isBareName(name) {
		return l.dir + string(filepath.Separator) + name, nil
	}
	for _, dir := range l.searchPath() {
		if program, err := exec.LookPath(filepath.Join(dir, name)); err == nil {
			return program, nil
		}
		if l.Draft != nil && l.Draft().Dir != "" { // an earlier command may have installed it
			if _, err := exec.LookPath(filepath.Join(l.Draft().Dir, dir, name)); err == nil {
				return filepath.Join(dir, name), nil
			}
		}
	}
	if strings.ContainsAny(name, " \t|&;<>") {
		return "", fmt.Errorf("there is no program called %q: no shell reads a command, so give each word as its own argument", name)
	}
	if slices.Contains([]string{"cd", "export", "source"}, name) {
		return "", fmt.Errorf("%s is part of a shell, and no shell lasts from one command to the next; join the two, as in sh -c '%[1]s … && make'", name)
	}
	return "", fmt.Errorf("there is no program called %q on PATH; install it, or give its path", name)
}
