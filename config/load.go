package config

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"cordon"
	"cordon/internal/base/hclfile"
	"cordon/internal/base/hostpath"
	"cordon/internal/base/textfile"
)

const (
	fileName = "agent.hcl"
	lockName = "agent.lock"
)

// Options say where to look.
type Options struct {
	// Dir is where the search for a project begins and what File and Policies
	// are relative to. The default is the current folder.
	Dir string
	// File names the project's file, which then needs no trust.
	File string
	// Policies name further policy files.
	Policies []string
	// UserDir holds the user's agent.hcl, and StateDir the trust records.
	// Without them there is no user layer and no trusted project.
	UserDir, StateDir string
	// Home is what ~/ stands for. The default is the user's home folder.
	Home string
	// SystemPolicy is loaded if it exists. The default is /etc/cordon/policy.hcl.
	SystemPolicy string

	// added is read as a last layer, as if it stood in the file addedTo.
	added, addedTo string
}

func (o Options) userFile() string {
	if o.UserDir == "" {
		return ""
	}
	return o.absolute(filepath.Join(o.UserDir, fileName))
}

func (o Options) absolute(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(o.Dir, name)
}

// Load reads every layer and policy.
// Its error lists up to 100 problems, each with its line, and is safe for a terminal.
func Load(opts Options) (*Config, error) {
	dir, err := filepath.Abs(opts.Dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, fileError(cmp.Or(opts.Dir, "."), "Cannot find the current folder", err)
	}
	opts.Dir = dir
	if opts.File != "" {
		return loadNamed(opts)
	}
	if project := findProject(opts); project != nil {
		return project.load()
	}
	return loadAll(opts, dir, "", "").result()
}

func loadNamed(opts Options) (*Config, error) {
	file := opts.absolute(opts.File)
	text, err := textfile.Read(file, hclfile.MaxSize)
	if err != nil {
		return nil, fileError(file, "Cannot read the configuration", hostpath.Cause(err))
	}
	if hostpath.Same(file, opts.userFile()) {
		return loadAll(opts, opts.Dir, "", "").result()
	}
	workspace := hostpath.Resolved(filepath.Dir(file))
	file = filepath.Join(workspace, filepath.Base(file))
	if isDefault(text) {
		l := loadAll(opts, workspace, "", "")
		l.protect(file, "")
		return l.result()
	}
	return loadAll(opts, workspace, file, text).result()
}

// loader builds one Config, file by file.
type loader struct {
	hclfile.Reporter
	cfg  *Config
	home string

	file     string // being read
	inPolicy bool
	unread   bool // some file did not parse, so what is missing may be in it

	// local lists the skills and skill folders that the layers name.
	local        []string
	ranges       map[key]hcl.Range // of the values in effect, for check
	locked       map[string]hcl.Range
	policyModels map[string]hcl.Range
	testIndex    map[string]int
	allowances   []allowance
	secretUses   []use
}

type key struct{ kind, name string }

type use struct {
	name string
	at   hcl.Range
}

func newLoader(workspace, home string) *loader {
	return &loader{
		home: home, ranges: map[key]hcl.Range{}, locked: map[string]hcl.Range{}, testIndex: map[string]int{},
		policyModels: map[string]hcl.Range{},
		cfg: &Config{
			Workspace: workspace, SaveConversations: true, origins: map[string]string{},
			Models: map[string]Model{}, Agents: map[string]Agent{}, Secrets: map[string]Secret{},
			Skills: map[string]Skill{}, Routes: map[string]Route{}, Aliases: map[string]Alias{},
		},
	}
}

// loadAll takes the project's text, not just its name, so that the text that
// was checked against the trust record is the text that takes effect.
func loadAll(opts Options, workspace, projectFile, projectText string) *loader {
	l := newLoader(workspace, opts.Home)
	c := l.cfg
	c.opts, c.UserFile, c.ProjectFile = opts, opts.userFile(), projectFile
	for _, dir := range []string{opts.UserDir, opts.StateDir} {
		if dir != "" {
			l.protect(opts.absolute(dir), "")
		}
	}
	l.parse(hclfile.BuiltIn, cordon.DefaultConfig(), fileName, l.layer)
	if c.UserFile != "" && exists(c.UserFile) {
		l.read(c.UserFile, fileName, l.layer)
	}
	l.local = nil
	if projectFile != "" {
		l.apply(projectFile, projectText, fileName, l.layer)
	}
	if opts.added != "" {
		local := l.local // it is no part of what was trusted
		l.parse(opts.addedTo, opts.added, fileName, l.layer)
		l.local = local
	}
	l.lapseDefaults()
	l.yieldNames()
	l.settlePersonal()
	system := cmp.Or(opts.SystemPolicy, "/etc/cordon/policy.hcl")
	if exists(system) {
		l.read(system, "a policy", l.policy)
	} else if abs, err := filepath.Abs(system); err == nil {
		l.protect(abs, "")
	}
	var policies []string
	for _, name := range opts.Policies {
		name = opts.absolute(name)
		if name != system && !slices.Contains(policies, name) {
			policies = append(policies, name)
			l.read(name, "a policy", l.policy)
		}
	}
	if !l.unread {
		l.check()
	}
	return l
}

func (l *loader) result() (*Config, error) {
	if err := l.Err(); err != nil {
		return nil, err
	}
	return l.cfg, nil
}

// exists is true when in doubt: a policy that cannot be read must stop the program.
func exists(name string) bool {
	_, err := os.Lstat(name)
	return !errors.Is(err, fs.ErrNotExist)
}

func (l *loader) read(file, what string, read func(*block)) {
	text, err := textfile.Read(file, hclfile.MaxSize)
	if err != nil {
		l.unread = true
		l.Fail(hcl.Range{Filename: file}, "Cannot read "+what, sentence(hostpath.Cause(err)))
		return
	}
	l.apply(file, text, what, read)
}

func (l *loader) apply(file, text, what string, read func(*block)) {
	l.cfg.Files = append(l.cfg.Files, file)
	l.protect(file, "")
	l.parse(file, text, what, read)
}

func (l *loader) parse(file, text, what string, read func(*block)) {
	l.file = file
	body := l.Parse(file, text)
	if body == nil {
		l.unread = true
		return
	}
	(&block{loader: l, body: body, what: what, at: hcl.Range{Filename: file}}).within(read)
}

func fileError(file, summary string, err error) error {
	return &hclfile.Diagnostics{List: []hclfile.Diagnostic{{Severity: "error", File: file, Summary: summary, Detail: sentence(err)}}}
}

func sentence(err error) string {
	text := err.Error()
	return strings.ToUpper(text[:1]) + text[1:] + "."
}
