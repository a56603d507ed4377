package registry

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"cordon/config"
	"cordon/internal/base/dirs"
	"cordon/internal/base/fault"
	"cordon/internal/lockfile"
	"cordon/internal/skill/listing"
	"cordon/internal/skill/toolname"
)

// Server is an MCP server, as far as it is known without starting it.
type Server struct {
	Settings config.Skill
	// Known is what is pinned, or else what the server last listed, if Listed.
	Known          listing.Listing
	Pinned, Listed bool
	// CacheFile keeps an unpinned list, and DataDir is the server's private folder.
	CacheFile, DataDir string
	// Own is the skill with the server's name, which lists what it offers now.
	Own *Skill
	// Prompts are called as its tools are.
	Prompts []*Skill

	cacheDir, workspace string
	broken              error
}

// Served is what makes a skill a part of an MCP server.
type Served struct {
	*Server
	// Entry is zero for the server's own skill.
	Entry    listing.Entry
	IsPrompt bool
}

// Grantee names the block whose grant, limits and answers are the skill's.
func (s *Skill) Grantee() string {
	if s.Served != nil {
		return s.Served.Settings.Name
	}
	return s.Name
}

// ServerOwner is the key of a server's packages in a lock.
func ServerOwner(name string) string { return "mcp " + name }

// NewServer reads the pin or the cached list of the server with these settings.
func NewServer(settings config.Skill, d dirs.Dirs, workspace string) *Server {
	short := func(parts ...string) string {
		return toolname.Of(settings.Name) + "-" + digest(fmt.Appendf(nil, "%q", parts))[len("sha256:"):][:16]
	}
	s := &Server{
		Settings: settings, cacheDir: d.Cache, workspace: workspace,
		// A list may hold what the server read, so it does not go from one workspace to another.
		CacheFile: filepath.Join(d.Cache, "mcp", short(append([]string{workspace, settings.Identity(), settings.Server.URL}, settings.Server.Variables...)...)+".json"),
		DataDir:   filepath.Join(d.State, "mcp", short(settings.SourceFile)),
	}
	lock, err := lockfile.Read(lockfile.Beside(settings.SourceFile))
	s.broken = fault.With(fault.Invalid, err)
	s.Known, s.Pinned = lock.Servers[settings.Name]
	s.Listed = s.Pinned
	if !s.Pinned {
		s.Known, s.Listed = listing.ReadCache(s.CacheFile)
	}
	s.Own = s.skill(Served{})
	s.Own.Name, s.Own.Description, s.Own.ModelInvocable = settings.Name, "List what this MCP server offers now.", false
	return s
}

func (s *Server) skill(served Served) *Skill {
	const longest = 4096
	served.Server = s
	skill := &Skill{Source: Configured, IsCode: true, Served: &served, broken: s.broken}
	skill.Name, skill.Path, skill.ModelInvocable = s.Settings.Name+"."+served.Entry.Name, s.Settings.SourceFile, served.Entry.Schema != nil
	skill.Description = fmt.Sprintf("%.*s", longest, strings.TrimSpace(served.Entry.Description))
	skill.manifest = sync.OnceValues(func() (*config.Manifest, error) {
		return &config.Manifest{Domain: s.Settings.Name, Params: ParamsOf(served.Entry.Schema)}, nil
	})
	return skill
}

// StandIn is for a tool of a server that is not Listed. It has the rights that the tool will have.
func (s *Server) StandIn(tool string) *Skill {
	return s.skill(Served{Entry: listing.Entry{Name: tool, Description: "Its server has not been started yet."}})
}

// Offers reports whether the block lets a tool through.
func (s *Server) Offers(tool string) bool {
	return s.Settings.Server.Tools == nil || slices.Contains(s.Settings.Server.Tools, tool)
}

// ServerOf returns the server that a name such as "tracker.search" belongs to, or nil.
func (r *Registry) ServerOf(name string) *Server {
	prefix, _, dotted := strings.Cut(name, ".")
	for _, s := range r.Servers {
		if dotted && strings.EqualFold(prefix, s.Settings.Name) {
			return s
		}
	}
	return nil
}

// mentioned returns the tools of a server that the configuration names.
func mentioned(cfg *config.Config, server config.Skill) []string {
	var names []string
	for _, route := range cfg.Routes {
		names = append(names, route.Skill)
	}
	for _, alias := range cfg.Aliases {
		names = append(names, strings.Fields(alias.Target)[0])
	}
	for _, agent := range cfg.Agents {
		names = append(names, agent.Skills...)
	}
	for _, test := range cfg.Tests {
		names = append(names, test.RoutesTo)
	}
	tools := slices.Clone(server.Server.Tools)
	for _, name := range names {
		if tool, ok := strings.CutPrefix(name, server.Name+"."); ok {
			tools = append(tools, tool)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(tools)))
}

var servedName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z0-9_.:-]{1,128}$`) })

// addServed comes last, so that no server takes a name, in any spelling that a person or a model could confuse.
func (r *Registry) addServed(cfg *config.Config) {
	if len(r.Servers) == 0 {
		return
	}
	key := func(name string) string { return strings.ToLower(toolname.Of(name)) }
	taken := map[string]string{toolname.Find: toolname.Find, toolname.Script: toolname.Script}
	for name := range r.byName {
		taken[key(name)] = name
	}
	for _, s := range r.Servers {
		for _, skill := range s.tools(cfg) {
			switch holder := taken[key(skill.Name)]; {
			case !s.Offers(skill.Served.Entry.Name):
			case !servedName().MatchString(skill.Served.Entry.Name):
				r.Problems = append(r.Problems, fmt.Sprintf("the tool %.80q is left out: a name has up to 128 ASCII letters, digits and _ . : -", skill.Name))
			case holder != "":
				r.Problems = append(r.Problems, fmt.Sprintf("the tool %s is left out, as %s has that name; rename the mcp block at %s", skill.Name, holder, s.Settings.Origin))
			default:
				taken[key(skill.Name)], r.byName[skill.Name] = skill.Name, skill
			}
		}
		for _, entry := range s.Known.Prompts {
			if servedName().MatchString(entry.Name) {
				s.Prompts = append(s.Prompts, s.skill(Served{Entry: entry, IsPrompt: true}))
			}
		}
	}
}

func (s *Server) tools(cfg *config.Config) (skills []*Skill) {
	for _, entry := range s.Known.Tools {
		skills = append(skills, s.skill(Served{Entry: entry}))
	}
	if !s.Listed {
		for _, tool := range mentioned(cfg, s.Settings) {
			skills = append(skills, s.StandIn(tool))
		}
	}
	return skills
}

// digest names the definition of a tool, as the server's code cannot be known.
func (s *Served) digest() (string, error) {
	return listing.Listing{Tools: []listing.Entry{s.Entry}}.Digest(), s.broken
}

// Launch is how to start a server's process.
type Launch struct {
	Command, Variables []string
	// Packages is the folder of its packages, or "".
	Packages string
}

// Launch finds the server's pinned packages. It installs nothing.
func (s *Server) Launch() (Launch, error) {
	settings, folders := s.Settings, strings.NewReplacer("${data}", s.DataDir, "${workspace}", s.workspace)
	var l Launch
	for _, word := range settings.Server.Command {
		l.Command = append(l.Command, folders.Replace(word))
	}
	if len(settings.Packages) > 0 {
		environment, err := lockfile.Open(s.cacheDir).Environment(settings.SourceFile, ServerOwner(settings.Name), settings.Packages)
		if err != nil {
			return l, fault.With(fault.Invalid, err)
		}
		l.Packages, l.Variables, l.Command[0] = environment.Dir, environment.Variables, s.programOf(l.Command[0])
	}
	if slices.Contains(l.Command, "-m") { // or Python would look for the module in the workspace first
		l.Variables = append(l.Variables, "PYTHONSAFEPATH=1")
	}
	// The official memory server would otherwise write into its own package.
	l.Variables = append(l.Variables, "MEMORY_FILE_PATH="+filepath.Join(s.DataDir, "memory.jsonl"))
	for _, variable := range settings.Server.Variables {
		l.Variables = append(l.Variables, folders.Replace(variable))
	}
	return l, nil
}

// programOf chooses as npx does if name is one of the server's npm packages.
func (s *Server) programOf(name string) string {
	lock, _ := lockfile.Read(lockfile.Beside(s.Settings.SourceFile)) // its packages were just found
	programs := lock.Packages[ServerOwner(s.Settings.Name)].NPM["node_modules/"+name].Bin
	if programs[path.Base(name)] != "" {
		return path.Base(name)
	}
	return cmp.Or(append(slices.Sorted(maps.Keys(programs)), name)...)
}
