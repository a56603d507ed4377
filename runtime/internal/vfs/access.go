package vfs

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tetratelabs/wazero/experimental/sys"

	"cordon/runtime/internal/call"
	"cordon/runtime/rights"
)

// Things that are refused whatever the rights say.
const (
	notPlain       rights.Cause = "it is not a regular file or a folder"
	ownFolder      rights.Cause = "that folder of /.cordon cannot be changed"
	leavesSkill    rights.Cause = "it leads out of the skill's folder"
	climbsOut      rights.Cause = "it leads out of the workspace; folders that are granted outside it are under /.cordon/mnt"
	makesLink      rights.Cause = "a skill cannot make or move a link"
	reservedName   rights.Cause = "Cordon keeps that name for applying changes"
	holdsWorkspace rights.Cause = "a skill's folder may not hold the workspace; move the skill to a folder of its own"
)

var allowed = rights.Decision{Allowed: true}

func (f *FS) refusal(kind rights.Kind, name string, cause rights.Cause) rights.Decision {
	return rights.Decision{Skill: f.rights.Skill, Kind: kind, Target: name, Cause: cause}
}

// enforce reports a denial and gives its errno.
func (f *FS) enforce(d rights.Decision) sys.Errno {
	if d.Allowed {
		return 0
	}
	_ = f.deny(d)
	return sys.EACCES
}

func (f *FS) deny(d rights.Decision) *call.DeniedError {
	f.denied = true
	return call.Deny(f.supervisor, d)
}

// enforceLook is enforce for reading s. Programs look in many places for files
// that are not there, so a denial of that kind is held back: it is reported at
// Close, if it was the last and the only kind, and no file was opened after it.
// The guest gets EACCES either way, and learns nothing of what exists.
func (f *FS) enforceLook(s *location, d rights.Decision) sys.Errno {
	ungranted := d.Cause == rights.NotGranted || d.Cause == rights.NotRequested || d.Cause == rights.AboveCeiling
	if !ungranted || !s.missing() || s.name != s.asked {
		return f.enforce(d)
	}
	f.lastProbe = &d
	return sys.EACCES
}

// both asks about the name that the guest gave and the one that it led to.
func (f *FS) both(s *location, decide func(string) rights.Decision) rights.Decision {
	d := decide(s.asked)
	if d.Allowed && s.name != s.asked {
		d = decide(s.name)
	}
	// The journal's copies lack the names that the rules know them by.
	if d.Allowed && (strings.HasPrefix(s.name, ReservedPrefix) || strings.Contains(s.name, "/"+ReservedPrefix)) {
		return f.refusal(d.Kind, s.name, reservedName)
	}
	return d
}

// mayRead decides whether the guest may know what is at s, if anything.
func (f *FS) mayRead(s *location) rights.Decision {
	d := allowed
	switch {
	case s.area == skillArea && f.skillDir != "":
		if _, inside := below(f.skillDir, f.absolute(s.name)); !inside {
			return f.refusal(rights.Read, s.asked, leavesSkill)
		}
		d = f.both(s, f.rights.Undenied)
	case s.area != hostArea || s.asked == ".":
	case s.isDir():
		d = f.both(s, f.rights.List)
	default:
		// A program looks for a folder before making it on the way to its file.
		d = f.both(s, f.rights.Read)
		if !d.Allowed && !s.exists() && f.both(s, f.rights.MakeFolder).Allowed {
			d = allowed
		}
	}
	if d.Allowed && s.isSpecial() {
		return f.refusal(rights.Read, s.name, notPlain)
	}
	return d
}

// mayChange decides whether the guest may change s. decide is Rights.Write, or
// Rights.MakeFolder for a new folder.
func (f *FS) mayChange(s *location, decide func(string) rights.Decision) rights.Decision {
	switch {
	case s.area == scratchArea && s.name != scratchRoot:
		return allowed
	case s.area != hostArea:
		return f.refusal(rights.Write, s.guest, ownFolder)
	}
	d := f.both(s, decide)
	if d.Allowed && s.isSpecial() {
		return f.refusal(rights.Write, s.name, notPlain)
	}
	return d
}

// mayList decides whether an entry of a folder is shown. A link is shown only
// if what it leads to may be known.
func (f *FS) mayList(s *location, base string, kind fs.FileMode) bool {
	entry := f.entryLocation(s, base)
	if kind == fs.ModeSymlink {
		target := f.resolve(entry.guest, true)
		defer target.close()
		return f.mayRead(&target).Allowed
	}
	switch {
	case kind != 0 && kind != fs.ModeDir:
		return false
	case s.area == skillArea:
		return f.both(&entry, f.rights.Undenied).Allowed
	case s.area != hostArea:
		return true
	case kind == fs.ModeDir:
		return f.both(&entry, f.rights.List).Allowed
	}
	return f.both(&entry, f.rights.Read).Allowed
}

// mayReadWhole reports whether all in the folder s may be read, but for what standsOut.
func (f *FS) mayReadWhole(s *location) bool {
	return s.area == hostArea && !isAbsolute(s.name) && s.asked == s.name && f.rights.Covers(rights.Read, s.name)
}

// standsOut reports whether an entry needs a decision even in a folder that may be read whole.
func (f *FS) standsOut(e sys.Dirent) bool {
	return e.Type != 0 || strings.HasPrefix(e.Name, ReservedPrefix) || f.rights.CouldDeny(e.Name)
}

// reportRead tells the supervisor that the host file at s is about to be read.
func (f *FS) reportRead(s *location) {
	if s.area != hostArea {
		return
	}
	f.supervisor.Observe(call.Event{Kind: rights.Read, Target: s.name})
	if s.asked != s.name { // a flow rule may name either
		f.supervisor.Observe(call.Event{Kind: rights.Read, Target: s.asked})
	}
}

// holds reports whether the host folder dir is, or is above, inner. It compares
// identities, since a folder can have many spellings.
func holds(dir, inner string) bool {
	info, err := os.Stat(dir)
	for err == nil {
		if above, err := os.Stat(inner); err == nil && os.SameFile(info, above) {
			return true
		}
		parent := filepath.Dir(inner)
		if parent == inner {
			break
		}
		inner = parent
	}
	return false
}
