package sandbox

import (
	"io/fs"
	"path/filepath"

	"cordon/runtime/internal/command/overlay"
)

// watch follows the host's folders. Without a watcher, Refresh has to look at everything.
func (b *Staged) watch() {
	enter := func(path string) bool { return b.layout.granted(path, true) != absent }
	b.watcher, _ = overlay.Watch(saveTime, enter, b.mirror)
	if b.watcher == nil {
		return
	}
	for _, path := range b.layout.grantedRoots() {
		b.watcher.AddTree(path)
	}
}

// Refresh brings the command's view up to date with the host, and with the draft at paths.
func (b *Staged) Refresh(paths []string) {
	if b.watcher != nil {
		b.watcher.CatchUp()
	}
	b.mirror(paths, b.watcher == nil || b.watcher.IsPartial())
}

// mirror shows the command what is now at paths. If lost, other things have changed too.
func (b *Staged) mirror(paths []string, lost bool) {
	b.mirroring.Lock()
	defer b.mirroring.Unlock()
	if b.over || b.child == nil || len(paths) == 0 && !lost {
		return
	}
	l, draft := b.layout, b.terms.Draft()
	if lost {
		paths = append(paths, b.recentlyChanged()...)
	}
	byRoot := map[*root][]string{}
	for _, path := range paths {
		if r := l.rootAt(path); r != nil && r.Path != path {
			byRoot[r] = append(byRoot[r], path)
		}
	}
	var forGit map[string][]byte
	if l.Git != nil {
		forGit = l.Git.Renew(paths)
	}
	sight := func(e overlay.Entry) overlay.Sight {
		if standIn := forGit[e.Path]; standIn != nil {
			return overlay.Sight{StandIn: standIn}
		}
		if e.Info == nil || l.granted(e.Path, e.IsDir()) != absent {
			return overlay.Sight{}
		}
		standIn := l.standIn(draft, e.Path)
		return overlay.Sight{Hidden: standIn == nil, StandIn: standIn}
	}
	for r, paths := range byRoot {
		// The draft's folder is no layer if it was empty at the start.
		all := !r.whole || draft.Dir != "" && len(r.mount.Lower) < 3
		lost = r.Mirror(draft, paths, sight, all) || lost
	}
	if lost {
		b.child.Remount()
	}
}

// recentlyChanged walks the roots for what the watcher may have missed.
func (b *Staged) recentlyChanged() (paths []string) {
	for _, r := range b.layout.roots {
		_ = filepath.WalkDir(r.Path, func(path string, entry fs.DirEntry, err error) error {
			if err != nil {
				return nil
			}
			if info, err := entry.Info(); err == nil && r.IsStale(path, info) {
				paths = append(paths, path)
			}
			if entry.IsDir() && b.layout.granted(path, true) == absent {
				return fs.SkipDir
			}
			return nil
		})
	}
	return paths
}

func (b *Staged) stopMirroring() {
	b.stage.setLasting(b, false)
	b.mirroring.Lock()
	over := b.over
	b.over = true
	b.mirroring.Unlock()
	if !over && b.watcher != nil {
		b.watcher.Close()
	}
}
