package config

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cordon"
	"cordon/internal/base/hclfile"
	"cordon/internal/base/hostpath"
	"cordon/internal/base/textfile"
	"cordon/internal/base/trust"
)

// Project is an agent.hcl that was found and is not trusted as it stands.
type Project struct {
	// File is its absolute path.
	File string
	// Changed is true if the project was trusted once, with other content.
	Changed bool

	// text is the content that was found. Preview does not read the file again.
	text       string
	opts       Options
	unreadable error
	previewed  *trust.Snapshot
	// recorded is what was trusted last, and editing lists the skills that are being edited.
	recorded trust.Snapshot
	editing  []string
}

// Preview returns the configuration that trusting the project would give. It
// is for showing and checking: run nothing under it.
func (p *Project) Preview() (*Config, error) {
	if p.unreadable != nil {
		return nil, fileError(p.File, "Cannot read the project's configuration", p.unreadable)
	}
	l := p.loader()
	if err := l.Err(); err != nil {
		return nil, err
	}
	snapshot, err := p.snapshot(l)
	if err != nil {
		return nil, fileError(p.File, "The project cannot be trusted", err)
	}
	p.previewed = &snapshot
	return l.cfg, nil
}

// Trust records the project and its skills as the last Preview found them, so
// that a change made while a person was deciding is not trusted. It calls
// Preview if nobody has. Call [Load] again for the trust to take effect.
func (p *Project) Trust() error {
	if p.previewed == nil {
		if _, err := p.Preview(); err != nil {
			return err
		}
	}
	return trust.Open(p.opts.StateDir).Record(*p.previewed)
}

// Without returns the configuration for going on as if there were no project.
// Its workspace is the current folder, which a file further up cannot widen.
func (p *Project) Without() (*Config, error) {
	l := loadAll(p.opts, p.opts.Dir, "", "")
	l.cfg.Untrusted = p
	return l.result()
}

// ChangedPaths lists what the last Preview found to differ from what was once
// trusted: the file, its agent.lock, or a local skill or skill folder.
func (p *Project) ChangedPaths() []string {
	record, _ := trust.Open(p.opts.StateDir).Lookup(p.File)
	if record == nil || p.previewed == nil {
		return nil
	}
	return p.previewed.ChangedSince(record.Snapshot)
}

// BeforeEdit returns the configuration that the file gave when it was last trusted, for
// comparing with the last Preview. It is nil if that is not known, or if the lock or
// a skill has changed too: new code gets all the rights, so a person should see them all.
func (p *Project) BeforeEdit() *Config {
	was := p.recorded
	if p.previewed == nil || was.Digest == p.previewed.Digest || was.Digest != trust.Digest([]byte(was.Text)) {
		return nil
	}
	for path, digest := range p.previewed.Local {
		if old, known := was.Local[path]; known && old != digest {
			return nil
		}
	}
	l := loadAll(p.opts, filepath.Dir(p.File), p.File, was.Text)
	if l.Err() != nil {
		return nil
	}
	return l.cfg
}

func (p *Project) loader() *loader { return loadAll(p.opts, filepath.Dir(p.File), p.File, p.text) }

func (p *Project) snapshot(l *loader) (trust.Snapshot, error) {
	sources := l.cfg.localSources()
	p.editing = slices.DeleteFunc(p.editing, func(dir string) bool { return !slices.Contains(sources, dir) })
	fixed := slices.DeleteFunc(l.local, func(path string) bool { return slices.Contains(p.editing, path) })
	s, err := trust.Take(p.File, []byte(p.text), append(fixed, lockBeside(p.File)), buildInputs(sources)...)
	if err != nil {
		return s, err
	}
	return p.withTerms(s)
}

func lockBeside(file string) string { return filepath.Join(filepath.Dir(file), lockName) }

func readProject(file string, opts Options) *Project {
	p := &Project{File: file, opts: opts}
	if info, err := os.Lstat(file); err == nil && info.Mode()&fs.ModeSymlink != 0 {
		p.unreadable = errors.New("it is a symbolic link; replace it with a copy, or name it with --config")
	} else if p.text, err = textfile.Read(file, hclfile.MaxSize); err != nil {
		p.unreadable = hostpath.Cause(err)
	}
	return p
}

// findProject returns the nearest agent.hcl upward, or nil.
func findProject(opts Options) *Project {
	for dir, below := opts.Dir, ""; dir != below; dir, below = filepath.Dir(dir), dir {
		file := filepath.Join(dir, fileName)
		info, err := os.Lstat(file)
		if err != nil || info.IsDir() || hostpath.Same(file, opts.userFile()) {
			continue
		}
		if p := readProject(file, opts); !isDefault(p.text) {
			return p
		}
	}
	return nil
}

// releasedDefault is the digest of the first release's default file, without the space around it.
// A copy of it was passed over then, so it must not come to need trust or to undo a user's layer.
const releasedDefault = "sha256:0aee46d3809732cfd1da5318c837c1faba88f6f2d9650c0d7c34e2db5eff8708"

func isDefault(text string) bool {
	text = strings.TrimSpace(text)
	return text == strings.TrimSpace(textfile.Decode([]byte(cordon.DefaultConfig()))) || trust.Digest([]byte(text)) == releasedDefault
}

func (p *Project) load() (*Config, error) {
	record, err := trust.Open(p.opts.StateDir).Lookup(p.File)
	if err != nil {
		return nil, fileError(p.File, "Cannot tell whether the project is trusted", err)
	}
	if l := p.asRecorded(record); l != nil {
		return l.result()
	}
	l := loadAll(p.opts, filepath.Dir(p.File), "", "")
	l.cfg.Untrusted, p.Changed = p, record != nil
	return l.result()
}

// asRecorded loads the project if all of it is as recorded, and otherwise
// returns nil. A text that was never recorded is not even parsed.
func (p *Project) asRecorded(record *trust.Record) *loader {
	if record == nil {
		return nil
	}
	p.follow(record.Snapshot)
	if p.unreadable != nil || record.Digest != trust.Digest([]byte(p.text)) {
		return nil
	}
	l := p.loader()
	now, err := p.snapshot(l)
	if err != nil || len(now.ChangedSince(record.Snapshot)) > 0 {
		return nil
	}
	l.cfg.setTrusted(now)
	return l
}

// ChangedSinceTrust reports whether path, which has its links resolved, lies in
// a local skill of the trusted project, and content is not what was trusted.
// [Load] checks every file, but one may change before it is read.
func (c *Config) ChangedSinceTrust(path string, content []byte) bool {
	return c.trusted.Differs(path, content)
}
