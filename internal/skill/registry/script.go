package registry

import (
	"bufio"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"cordon/internal/base/fault"
	"cordon/internal/base/hostpath"
)

var interpreters = map[string]string{
	".py": "python3", ".js": "node", ".mjs": "node", ".cjs": "node", ".sh": "bash", ".bash": "bash", ".rb": "ruby", ".pl": "perl",
}

// ScriptCommand returns the words that run one of the skill's files: its interpreter and its path.
// The interpreter is named as a person would type it, so that a rule such as "python3 **" matches.
func (s *Skill) ScriptCommand(name string) ([]string, error) {
	name = filepath.Clean(filepath.FromSlash(name))
	if _, err := os.Lstat(filepath.Join(s.Dir, name)); err != nil && filepath.Base(name) == name {
		name = filepath.Join("scripts", name)
	}
	firstLine, err := s.firstLine(name)
	if err != nil {
		return nil, fault.Errorf(fault.Invalid, "%s has no script %s: %w; `cordon run %[1]s --help` lists them", s.Name, name, hostpath.Cause(err))
	}
	script := filepath.ToSlash(filepath.Join(s.Dir, name))
	if interpreter := Interpreter(name, firstLine); interpreter != "" {
		return []string{interpreter, script}, nil
	}
	return nil, fault.Errorf(fault.Invalid, "%s is no script: it has no #! line, and no ending such as .py, .js or .sh", script)
}

// Scripts lists the files that ScriptCommand can run.
func (s *Skill) Scripts() (names []string) {
	_ = fs.WalkDir(os.DirFS(s.Dir), ".", func(name string, entry fs.DirEntry, err error) error { // what cannot be read is not listed
		if err == nil && entry.IsDir() && (entry.Name() == "node_modules" || entry.Name() == ".git") {
			return fs.SkipDir
		}
		if line, err := s.firstLine(name); err == nil && Interpreter(name, line) != "" {
			names = append(names, name)
		}
		return nil
	})
	return names
}

// Interpreter returns the program that runs the file with that name and first line, or "".
func Interpreter(name, firstLine string) string {
	if line, ok := strings.CutPrefix(strings.TrimPrefix(firstLine, "\ufeff"), "#!"); ok {
		for _, word := range strings.Fields(line) {
			switch program := path.Base(word); {
			case program == "env" || strings.HasPrefix(word, "-"):
			case program == "python" || program == "uv": // a call installs nothing: the packages are there already
				return "python3"
			default:
				return program
			}
		}
	}
	return interpreters[strings.ToLower(path.Ext(name))]
}

func (s *Skill) firstLine(name string) (string, error) {
	root, err := os.OpenRoot(s.Dir)
	if err != nil {
		return "", err
	}
	defer root.Close()
	if info, err := root.Stat(name); err != nil {
		return "", err
	} else if !info.Mode().IsRegular() {
		return "", os.ErrNotExist
	}
	file, err := root.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	line, _ := bufio.NewReader(io.LimitReader(file, 256)).ReadString('\n') // a file may be one line
	return line, nil
}
