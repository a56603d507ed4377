package install

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strings"

	"cordon/runtime/rights"
)

var scriptEndings = []string{".py", ".js", ".mjs", ".cjs", ".ts", ".sh", ".bash", ".zsh", ".rb", ".pl", ".php", ".r", ".lua", ".ps1", ".bat", ".cmd"}

// scripts lists the files that the model could be told to run. A mode alone
// does not count, since some systems give it to every file.
func (v version) scripts() []string {
	names := []string{}
	if v.runsCode() {
		return names
	}
	for _, name := range slices.Sorted(maps.Keys(v.files)) {
		if data := v.files[name]; slices.Contains(scriptEndings, strings.ToLower(path.Ext(name))) || bytes.HasPrefix(data, []byte("#!")) || isCompiled(name, data) {
			names = append(names, name)
		}
	}
	return names
}

func isCompiled(name string, data []byte) bool {
	return bytes.HasPrefix(data, []byte("\x7fELF")) ||
		slices.Contains([]string{".pyc", ".so", ".dylib", ".dll", ".exe", ".node", ".jar"}, strings.ToLower(path.Ext(name)))
}

// scriptGrant is proposed for a skill with scripts: the workspace, and no network.
func scriptGrant() rights.Grant {
	all := []rights.PathRule{{Pattern: "**"}}
	return rights.Grant{Write: all, Exec: []rights.ExecRule{{Pattern: "**", Write: all}}}
}
