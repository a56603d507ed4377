package vfs

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/tetratelabs/wazero/experimental/sys"

	"cordon/runtime/internal/nofollow"
	"cordon/runtime/rights"
)

// maxDetours bounds the links, and the ".." in them, that one path may take.
const maxDetours = 255

// location is where a guest path leads. It keeps the host folder that it was found
// in open, so that no later change to the path can redirect it.
type location struct {
	area        area
	guest       string // the clean guest path
	asked, name string // before and after resolving links
	wantsDir    bool   // the path ended in a slash
	// errno says why not even the parent folder was reached. Give it to the
	// guest only once the name is allowed.
	errno sys.Errno

	// At most one of node and info is set: what is staged there, or on the host.
	node *node
	info fs.FileInfo
	// inLayer says that info is the layer's, and that nothing of the host shows at or below it.
	inLayer bool
	// inReadOnlyFolder says that the host would refuse a change.
	inReadOnlyFolder bool

	dir     nofollow.Dir // holds the host entry, called base
	base    string
	ownsDir bool
}

func (s *location) close() {
	if s.ownsDir {
		s.dir.Close()
	}
	s.dir, s.ownsDir = nofollow.Dir{}, false
}

func (s *location) exists() bool { return s.node != nil || s.info != nil }
func (s *location) isLink() bool { return s.info != nil && s.info.Mode().Type() == fs.ModeSymlink }

// missing reports whether it is certain that nothing is at s.
func (s *location) missing() bool {
	return !s.exists() && (s.errno == 0 || s.errno == sys.ENOENT || s.errno == sys.ENOTDIR)
}

func (s *location) isDir() bool {
	return s.node != nil && s.node.isDir() || s.info != nil && s.info.IsDir()
}

func (s *location) isSpecial() bool {
	return s.info != nil && !s.info.IsDir() && !s.info.Mode().IsRegular() && !s.isLink()
}

// absence gives the errno for needing s to exist.
func (s *location) absence() sys.Errno {
	switch {
	case s.errno != 0:
		return s.errno
	case !s.exists():
		return sys.ENOENT
	case s.wantsDir && !s.isDir():
		return sys.ENOTDIR
	}
	return 0
}

// entryLocation names an entry of the folder s without looking at it.
func (f *FS) entryLocation(s *location, base string) location {
	entry := location{area: s.area, guest: join(s.guest, base), base: base}
	entry.name = f.nameOf(join(s.name, base))
	entry.asked = entry.name
	if s.asked != s.name {
		entry.asked = f.nameOf(join(s.asked, base))
	}
	return entry
}

// resolve finds a guest path, following a final link if told to. It decides
// nothing. Close the result.
func (f *FS) resolve(guest string, follow bool) location {
	s := location{guest: path.Clean(strings.TrimLeft(guest, "/")), wantsDir: strings.HasSuffix(guest, "/")}
	s.area, s.asked = f.locate(s.guest)
	s.name = s.asked
	switch {
	case f.closed:
		s.area, s.errno = cordonArea, sys.EBADF
	case len(guest) > maxPathBytes:
		s.area, s.errno = cordonArea, sys.ENAMETOOLONG
	case strings.ContainsRune(guest, 0):
		s.area, s.errno = cordonArea, sys.EINVAL
	case s.guest == ".." || strings.HasPrefix(s.guest, "../"):
		// Only /.cordon/mnt leads outside, whatever is granted there.
		s.area, s.errno = cordonArea, f.enforce(f.refusal(rights.Read, s.guest, climbsOut))
	case s.area == skillArea && f.skillDir == "":
		if s.name == "." {
			s.node = fixedFolder(skillInode)
		}
	case s.area == hostArea && isAbsolute(s.asked) && !f.rights.List(s.asked).Allowed:
		// Merely looking can mount a drive or reach a server.
		s.errno = sys.EACCES
	default:
		f.follow(&s, follow || s.wantsDir)
	}
	if s.guest == cordonFolder && (!s.isDir() || !f.mayRead(&s).Allowed) && !f.closed {
		s.close()
		return location{area: cordonArea, guest: cordonFolder, node: fixedFolder(cordonInode)}
	}
	return s
}

func (f *FS) follow(s *location, finalLink bool) {
	next := s.asked
	for range maxDetours {
		next = f.descend(s, next, finalLink)
		if next == "" {
			return
		}
		s.close()
	}
	s.name, s.info, s.errno = s.asked, nil, sys.ELOOP
}

// descend walks down to target a name at a time. On meeting a link or ".." it
// stops, and returns the absolute path to walk instead.
func (f *FS) descend(s *location, target string, finalLink bool) (detour string) {
	rest, errno := f.start(s, target)
	for errno == 0 && rest != "" {
		base, after, _ := strings.Cut(rest, "/")
		switch {
		case base == "" || base == ".":
		case !s.exists():
			errno = sys.ENOENT
		case !s.isDir():
			errno = sys.ENOTDIR
		case base == "..":
			return path.Dir(f.absolute(s.name)) + "/" + after
		default:
			errno = f.enter(s, base)
			if errno == 0 && s.isLink() && (after != "" || finalLink) {
				link, err := f.readlink(s)
				link = filepath.ToSlash(link)
				if err == nil && isAbsolute(link) {
					return link + "/" + after
				} else if err == nil {
					return strings.TrimSuffix(path.Dir(f.absolute(s.name)), "/") + "/" + link + "/" + after
				}
				errno = toErrno(err)
			}
			rest = after
			continue
		}
		if errno == 0 {
			rest = after
		}
	}
	if errno != 0 {
		// The rights still need a whole name to decide on.
		s.name = f.nameOf(path.Join(f.absolute(s.name), rest))
		s.node, s.info, s.errno = nil, nil, errno
	}
	return ""
}

// start puts s at the top of the tree that holds target, and returns the way down.
func (f *FS) start(s *location, target string) (rest string, errno sys.Errno) {
	s.node, s.info, s.base, s.inLayer = nil, nil, ".", false
	if s.area == scratchArea {
		s.name, s.node = scratchRoot, fixedFolder(scratchInode)
		return target[len(scratchRoot):], 0
	}
	var err error
	if rest, inside := below(f.workspace, target); inside && isAbsolute(target) {
		target = "./" + rest
	}
	if isAbsolute(target) {
		volume := filepath.VolumeName(target)
		s.name, rest = volume+"/", target[len(volume):]
		s.dir, err = nofollow.Open(s.name)
		s.ownsDir = err == nil
	} else {
		s.name, rest = ".", target
		s.dir, err = f.openRoot()
	}
	if err == nil {
		s.info, err = s.dir.Lstat(".")
	}
	return rest, toErrno(err)
}

func (f *FS) openRoot() (dir nofollow.Dir, err error) {
	if f.root.Root == nil {
		f.root, err = nofollow.Open(f.workspace)
	}
	return f.root, err
}

// enter moves s from a folder to its entry called base.
func (f *FS) enter(s *location, base string) sys.Errno {
	parent, folder, hostHidden := s.name, s.info, s.inLayer
	s.name, s.node, s.info, s.inLayer = join(parent, base), nil, nil, false
	s.inReadOnlyFolder = folder != nil && folder.Mode()&0o200 == 0 && os.Geteuid() > 0
	if len(base) > maxNameBytes {
		return sys.ENAMETOOLONG
	}
	if e := f.overlay.entries[parent][base]; e != nil && s.area != skillArea {
		s.node = e.node
		return 0
	}
	if folder == nil { // a staged folder hides whatever the host has
		return 0
	}
	var above fs.FileInfo
	var inLayer bool
	if f.layered(s) {
		var err error
		if above, inLayer, err = f.layer.Lstat(s.name); err != nil {
			return toErrno(err)
		}
	}
	// Folders of one name merge; anything else in the layer hides the host's.
	if !hostHidden && (!inLayer || above != nil && above.IsDir()) {
		errno := f.enterHost(s, folder, base)
		if errno != 0 || !inLayer || s.isDir() {
			return errno
		}
	}
	s.info, s.inLayer = above, true
	return 0
}

func (f *FS) enterHost(s *location, folder fs.FileInfo, base string) sys.Errno {
	if s.base != "." {
		dir, err := s.dir.Sub(s.base, folder)
		s.close()
		if err != nil {
			return toErrno(err)
		}
		s.dir, s.ownsDir = dir, true
	}
	s.base = base
	info, err := s.dir.Lstat(base)
	if errors.Is(err, fs.ErrNotExist) {
		return 0
	} else if err != nil {
		return toErrno(err)
	}
	s.info = info
	if info.IsDir() && isAbsolute(s.name) && f.isWorkspace(info) {
		s.name = "." // so that its rules hold by whatever way it is reached
	}
	return 0
}

func (f *FS) isWorkspace(info fs.FileInfo) bool {
	root, err := f.openRoot()
	if err != nil {
		return false
	}
	workspace, err := root.Lstat(".")
	return err == nil && os.SameFile(info, workspace)
}

func toErrno(err error) sys.Errno {
	if errors.Is(err, nofollow.ErrSwapped) {
		return sys.EACCES
	}
	return sys.UnwrapOSError(err)
}
