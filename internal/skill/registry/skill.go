package registry

import (
	"cmp"
	"fmt"
	"path/filepath"
	"sync"

	"cordon/config"
	"cordon/internal/base/fault"
	"cordon/internal/base/hclfile"
	"cordon/internal/base/hostpath"
	"cordon/internal/skill/builtin"
	"cordon/internal/skill/skilldoc"
	"cordon/runtime"
)

const manifestFile = "skill.hcl"

// Source says how a skill came to be known.
type Source string

// The sources.
const (
	BuiltIn    Source = "built-in"
	Configured Source = "configured"
	Discovered Source = "discovered"
)

// Skill is a module, or instructions for the model. Its text is a stranger's.
type Skill struct {
	// Dir is empty for a built-in and for a bare module.
	skilldoc.Doc
	Source Source
	// IsCode is false for an instruction skill.
	IsCode bool
	// IsCommand marks an installed markdown command, whose file is Path.
	IsCommand bool
	// Served is set for a tool or a prompt of an MCP server.
	Served *Served

	broken   error
	manifest func() (*config.Manifest, error)
	module   func() (runtime.Module, error)
	// programDigest serves a skill with a command.
	programDigest func() (string, error)
}

// Manifest returns the skill.hcl, which is nil for a bare module and for
// instructions. An error means that the skill cannot be used.
func (s *Skill) Manifest() (*config.Manifest, error) {
	if s.broken != nil || s.manifest == nil {
		return nil, s.broken
	}
	return s.manifest()
}

// Module returns the code of a skill that has some, and no Command.
func (s *Skill) Module() (runtime.Module, error) {
	if _, err := s.Manifest(); err != nil {
		return runtime.Module{}, err
	}
	if !s.IsCode {
		return runtime.Module{}, fault.Errorf(fault.Invalid, "%s holds only instructions for a model; use it at the prompt as ~%[1]s REQUEST, or give it a grant in agent.hcl to run its scripts", s.Name)
	}
	return s.module()
}

// IsInstructions reports whether the skill loaded, and is only text.
func (s *Skill) IsInstructions() bool { return !s.IsCode && s.broken == nil }

// Params is empty for a skill that takes plain words.
func (s *Skill) Params() []config.Param {
	if m, _ := s.Manifest(); m != nil {
		return m.Params
	}
	return nil
}

// Domain is the group under which the skill is listed.
func (s *Skill) Domain() string {
	if m, _ := s.Manifest(); m != nil && m.Domain != "" {
		return m.Domain
	} else if s.IsInstructions() {
		return "instructions"
	}
	return "other"
}

// Location is the skill's file or folder, or "built-in".
func (s *Skill) Location() string {
	if s.Source == BuiltIn {
		return string(BuiltIn)
	}
	return cmp.Or(s.Dir, s.Path)
}

func newBuiltIn(b builtin.Builtin) *Skill {
	s := &Skill{Source: BuiltIn, IsCode: true}
	s.Doc, s.broken = skilldoc.Parse(b.Name, b.Doc)
	s.Name, s.Dir, s.Path = b.Name, "", ""
	s.manifest = sync.OnceValues(func() (*config.Manifest, error) {
		return config.ParseManifest("built-in "+b.Name+"/"+manifestFile, []byte(b.Manifest))
	})
	s.module = sync.OnceValues(func() (runtime.Module, error) {
		m, _ := s.manifest() // Module has checked it
		digest, load := builtin.Module(m.Module)
		return runtime.Module{Name: s.Name, Digest: digest, Load: load}, nil
	})
	return s
}

func newInFolder(cfg *config.Config, doc skilldoc.Doc, source Source, pinned map[string]string) *Skill {
	s := &Skill{Doc: doc, Source: source, IsCode: doc.HasManifest}
	if !s.IsCode {
		return s
	}
	f := newFolder(cfg, doc.Dir, pinned)
	s.programDigest = f.programDigest
	s.manifest = sync.OnceValues(func() (*config.Manifest, error) {
		text, err := f.read(manifestFile, hclfile.MaxSize)
		if err != nil {
			return nil, err
		}
		return config.ParseManifest(filepath.Join(doc.Dir, manifestFile), text)
	})
	s.module = sync.OnceValues(func() (runtime.Module, error) {
		m, _ := s.manifest() // Module has checked it
		module, err := f.module(s.Name, m.Module)
		if fault.Of(err) == fault.Invalid {
			err = fmt.Errorf("%w; if the skill is not built yet, run `cordon skill build %s`", err, doc.Dir)
		}
		return module, err
	})
	return s
}

func newBare(cfg *config.Config, name, path string, pinned map[string]string) *Skill {
	s := &Skill{Source: Configured, IsCode: true, Doc: skilldoc.Doc{
		Name: name, Description: "Run the WASI program " + filepath.Base(path) + ".", Path: path, ModelInvocable: true,
	}}
	if pinned == nil {
		path = hostpath.Resolved(path)
	}
	f := newFolder(cfg, filepath.Dir(path), pinned)
	f.shared = true
	s.module = sync.OnceValues(func() (runtime.Module, error) { return f.module(name, filepath.Base(path)) })
	return s
}
