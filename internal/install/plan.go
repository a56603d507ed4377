package install

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"cordon/config"
	"cordon/internal/base/fault"
	"cordon/internal/base/hostpath"
	"cordon/internal/lockfile"
	"cordon/internal/skill/bundle"
	"cordon/internal/skill/signature"
	"cordon/internal/skill/skilldoc"
)

// A Plan is a skill that was fetched and examined, and what installing it would
// change. Making one changes nothing. Its texts are a stranger's: only Report
// is safe for a terminal.
type Plan struct {
	Name     string `json:"name"`
	Source   string `json:"source"`
	Resolved string `json:"resolved,omitempty"`
	Digest   string `json:"digest"`
	// Previous is the digest that was pinned before, if any.
	Previous string `json:"previous,omitempty"`
	// File is the agent.hcl that holds the skill's block.
	File string `json:"file"`
	// Rights says all that the skill requests; More and Less, how that differs
	// from the pinned version. Each line completes "The skill may …".
	Rights  []string `json:"rights"`
	More    []string `json:"more"`
	Less    []string `json:"less"`
	Changes []Change `json:"changes"`
	Notes   []string `json:"notes"`
	// Scripts are those of an instruction skill, and Bounded says whether it will be kept to a grant.
	Scripts []string `json:"scripts"`
	Bounded bool     `json:"bounded"`
	// Packages are those that its files name, which are installed if it has a grant.
	Packages []string `json:"packages"`
	// Hidden leaves out the files that are as they were pinned.
	Hidden []Hidden `json:"hidden"`
	// Signer is the public key that signed it, if any.
	Signer string `json:"signer,omitempty"`

	version    version
	pin        lockfile.Pin
	replaces   lockfile.Pin // zero if the skill is not pinned
	block      string       // the skill's block as it was when the plan was made
	compared   bool         // with the pinned version
	grant      *request     // nil leaves the grant as it is written
	rewrite    bool         // the block's source changes
	signers    []string     // to be written into the block
	firstGrant bool         // an instruction skill gets one
}

// NeedsConsent reports whether a person must agree first. Only an update that
// is known to ask for no more goes without.
func (p *Plan) NeedsConsent() bool { return !p.compared || len(p.More) > 0 }

// Current reports whether the skill is already pinned exactly so.
func (p *Plan) Current() bool { return p.pin.Same(p.replaces) && !p.rewrite }

// Addition says what to install, and where.
type Addition struct {
	// Source is as the person typed it in the absolute folder Dir.
	Source, Dir string
	// Name is empty for the skill's own.
	Name string
	// File is the absolute path of the agent.hcl to write, which need not exist.
	File string
	// Taken holds the names that are in use and not in the configuration:
	// those of discovered skills and meta commands.
	Taken []string
	// Signers are public keys, one of which must have signed it.
	Signers []string
}

// PlanAdd fetches a skill that is not installed yet.
func (s *Store) PlanAdd(ctx context.Context, cfg *config.Config, a Addition) (*Plan, error) {
	source, err := a.source()
	if err != nil {
		return nil, err
	}
	p, err := s.newPlan(ctx, cfg, source.Rebase(a.Dir, filepath.Dir(a.File)), a.File)
	if err != nil {
		return nil, err
	}
	p.Name = cmp.Or(a.Name, p.version.doc.Name)
	if err := checkName(cfg, p.Name, a.Taken); err != nil {
		return nil, fault.With(fault.Invalid, err)
	}
	if p.replaces, _, err = readInstalled(p.File, p.Name); err != nil { // a pin that outlived its block
		return nil, err
	}
	asked := p.version.request()
	p.More, p.Changes = asked.beyond(request{}).words(), changes(version{}, p.version)
	p.noteProgram(version{})
	p.grant, p.rewrite = new(request{}.with(asked)), true
	p.addNotes(cfg, asked)
	p.noteBound(cfg, config.Skill{})
	if err := p.checkSigners(cfg, config.Skill{Signers: a.Signers, Origin: "--signer"}); err != nil {
		return nil, err
	}
	// Whoever signed the first version must sign the next.
	p.signers = a.Signers
	if p.signers == nil && p.Signer != "" {
		p.signers = []string{p.Signer}
	}
	return p, nil
}

// PlanUpdate fetches the newest version of a skill that has a source, and
// compares it with the pinned one. If newSource is not empty it takes the
// source's place; a path in it is relative to the absolute folder dir.
func (s *Store) PlanUpdate(ctx context.Context, cfg *config.Config, skill config.Skill, newSource, dir string) (*Plan, error) {
	base := filepath.Dir(skill.SourceFile)
	replaces, block, err := readInstalled(skill.SourceFile, skill.Name)
	if err != nil {
		return nil, err
	}
	written, err := sourceOf(skill, replaces)
	if err != nil {
		return nil, err
	}
	source := written
	if newSource != "" {
		if source, err = lockfile.ParseSource(newSource); err != nil {
			return nil, err
		}
		source = source.Rebase(dir, base)
	}
	p, err := s.newPlan(ctx, cfg, source, skill.SourceFile)
	if err != nil {
		return nil, err
	}
	p.Name, p.Previous, p.replaces, p.block, p.rewrite = skill.Name, replaces.Digest, replaces, block, source != written
	if err := p.checkSigners(cfg, skill); err != nil {
		return nil, err
	}
	old, err := s.pinnedVersion(ctx, cfg, p)
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	p.compared = err == nil
	if !p.compared {
		p.Notes = append(p.Notes, "There is nothing to compare it with: "+err.Error()+".")
	}
	p.compare(cfg, skill, old)
	p.noteBound(cfg, skill)
	p.compareContent(old)
	if from, _ := lockfile.ParseSource(replaces.Source); p.compared && from.Publisher() != source.Publisher() {
		p.More = append(p.More, "come from "+source.String()+", and keep the grant that it had from "+from.String())
	}
	return p, nil
}

func (p *Plan) noteBound(cfg *config.Config, skill config.Skill) {
	if p.version.runsCode() || p.version.command {
		return
	}
	had := skill.Grant.Origin != ""
	p.firstGrant = !had && p.grant != nil && len(p.Scripts) > 0
	p.Bounded = had || p.firstGrant
	if !p.Bounded && len(p.Packages) > 0 {
		p.Notes = append(p.Notes, "Its packages are installed only if it has a grant.")
	}
	required := slices.IndexFunc(cfg.Ceilings, func(c config.Ceiling) bool { return c.RequireBoundedSkills })
	if !p.Bounded && required >= 0 {
		p.Bounded = true
		p.Notes = append(p.Notes, "The ceiling at "+cfg.Ceilings[required].Origin+" bounds every skill, so it has no rights until you write it a grant.")
	}
}

func (p *Plan) checkSigners(cfg *config.Config, skill config.Skill) error {
	if err := signature.Check(cfg.Signers(skill), p.version.files); err != nil {
		return fmt.Errorf("cannot use %s: %w", p.Source, err)
	}
	return nil
}

// compareContent keeps what is hidden in the files that changed, and asks about another signer
// even where the signers admit both.
func (p *Plan) compareContent(old version) {
	p.Hidden = slices.DeleteFunc(p.Hidden, func(h Hidden) bool { return bytes.Equal(old.files[h.File], p.version.files[h.File]) })
	if before, _ := signature.Signer(old.files); before != "" && before != p.Signer {
		p.More = append(p.More, fmt.Sprintf("be signed by %s, where it was signed by %s", signature.Fingerprint(p.Signer), signature.Fingerprint(before)))
	}
}

// sourceOf returns a skill's source, which for a local one the configuration has made absolute.
func sourceOf(skill config.Skill, pinned lockfile.Pin) (lockfile.Source, error) {
	if skill.Remote {
		return lockfile.ParseSource(skill.Source)
	}
	base := filepath.Dir(skill.SourceFile)
	if source, err := lockfile.ParseSource(pinned.Source); err == nil && source.Local() && source.Path(base) == skill.Source {
		return source, nil
	}
	return lockfile.DiskSource(skill.Source).Rebase(base, base), nil
}

func (s *Store) newPlan(ctx context.Context, cfg *config.Config, source lockfile.Source, file string) (*Plan, error) {
	base := filepath.Dir(file)
	if _, holds := hostpath.Within(source.Path(base), cfg.Workspace); source.Local() && holds {
		return nil, fault.Errorf(fault.Invalid, "a skill can read its own folder, and this one holds the workspace; add it from a folder outside it")
	}
	b, resolved, err := s.fetch(ctx, cfg, source, base, "")
	if err != nil {
		return nil, err
	}
	v, err := readVersion(source.BaseName(), b.Files)
	signer, badSignature := signature.Signer(b.Files)
	if err := cmp.Or(badSignature, err); err != nil {
		return nil, fmt.Errorf("cannot use %s: %w", source, err)
	}
	v.command = source.IsCommand() && len(b.Files) == 1
	digests := b.Files.Digests()
	p := &Plan{
		Source: source.String(), Resolved: resolved, Digest: bundle.TreeDigest(digests), File: file,
		Rights: v.request().words(), Less: []string{}, Notes: []string{}, version: v,
		Scripts: v.scripts(), Hidden: hiddenIn(b.Files), Signer: signer,
	}
	declared, leftOut := v.declaredPackages()
	p.Packages, p.Notes = append([]string{}, declared...), append(p.Notes, leftOut...)
	if text := v.doc.Body; strings.Count(text, skilldoc.PluginRoot) > strings.Count(text, skilldoc.PluginRoot+"/skills/"+v.doc.Name+"/") {
		p.Notes = append(p.Notes, "It names other files of its plugin, which are not installed with it, by "+skilldoc.PluginRoot+".")
	}
	p.pin = lockfile.Pin{Source: p.Source, Resolved: p.Resolved, Digest: p.Digest, Files: digests, Executable: b.Executable}
	return p, nil
}

// pinnedVersion returns the version that p would replace.
func (s *Store) pinnedVersion(ctx context.Context, cfg *config.Config, p *Plan) (version, error) {
	switch p.replaces.Digest {
	case "":
		return version{}, errors.New(lockfile.Name + " does not pin it yet")
	case p.Digest:
		return p.version, nil
	}
	files, err := s.Read(p.replaces)
	if err != nil {
		if files, err = s.fetchPinned(ctx, cfg, p.replaces, filepath.Dir(p.File)); err != nil {
			return version{}, errors.New("the pinned version is neither in the cache nor at its source")
		}
	}
	return readVersion(p.Name, files)
}
