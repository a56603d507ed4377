package gitrepo

import (
	"path"
	"path/filepath"
	"slices"

	"cordon/internal/base/hostpath"
	"cordon/internal/base/textfile"
	"cordon/runtime/rights"
)

// An IgnoreFile lies outside the workspace, and git obeys it there.
type IgnoreFile struct {
	Text string
	// Lead is the way to the workspace from where the rules start: empty, or ending in a slash.
	Lead string
}

// OuterIgnores returns the person's global file, the repository's exclude file and each .gitignore
// above the workspace, the weakest first. Outside a repository there are none.
func OuterIgnores(files *rights.Rights, env []string) []IgnoreFile {
	v := &View{Files: files, workspace: filepath.ToSlash(files.Workspace), env: env, start: hostTree()}
	r, found := v.start.find(v.workspace, v.getenv("HOME"))
	if !found {
		return nil
	}
	from := func(dir, text string) IgnoreFile {
		lead, _ := within(dir, v.workspace)
		if lead != "" {
			lead += "/"
		}
		return IgnoreFile{Text: textfile.Decode([]byte(text)), Lead: lead}
	}
	var ignores []IgnoreFile
	for dir := v.workspace; dir != r.top; {
		dir = path.Dir(dir)
		if name := dir + "/.gitignore"; files.Undenied(name).Allowed {
			ignores = append(ignores, from(dir, v.start.line(name)))
		}
	}
	// Only the person may name a file: a repository's own settings could name any on the machine.
	global, _ := v.load(r, v.globalFiles()...)
	ignores = append(ignores, from(r.top, v.start.line(r.common+"/info/exclude")), from(r.top, v.globalIgnores(global)))
	slices.Reverse(ignores)
	return ignores
}

// globalIgnores returns the text of the person's ignore file, given their settings.
func (v *View) globalIgnores(global []setting) string {
	file := v.personsFile("ignore")
	if name := (config{settings: global}).get("core.excludesfile"); name != "" {
		file = v.expand(v.workspace, name)
	}
	if !filepath.IsAbs(file) || !v.Files.Undenied(hostpath.Resolved(file)).Allowed {
		return ""
	}
	return readPersons(file) + "\n"
}
