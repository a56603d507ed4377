package sandbox

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strings"

	"cordon/runtime/internal/gitrepo"
)

// gitStandIns asks what git is to be shown, now that the masks are known.
func (v *view) gitStandIns() map[string][]byte {
	if v.Git == nil {
		return nil
	}
	standIns := v.Git.StandIns(gitrepo.Sight{Hidden: v.hidden, Replaced: v.replaced, Gits: v.gits})
	v.hidden = slices.DeleteFunc(slices.Clone(v.hidden), func(path string) bool { return standIns[path] != nil })
	return standIns
}

func (v *view) addGitSettings() {
	if v.Git == nil {
		return
	}
	for name, content := range v.Git.Home() {
		v.give("~/"+name, content)
	}
}

// showGit writes git's stand-ins over the masks.
func (l *layout) showGit() error {
	for path, content := range l.gitStandIns() {
		if r := l.rootAt(path); r != nil {
			if err := r.Override(path, content); err != nil {
				return fmt.Errorf("cannot confine the command: cannot stand in for %s: %w", path, err)
			}
		}
	}
	if l.Git == nil {
		return nil
	}
	for _, pack := range l.Git.LargePacks() {
		r := l.rootAt(pack)
		if r == nil {
			continue
		}
		l.mounts[pack] = mount{access: readOnly, source: r.mount.Merged + pack[len(r.Path):], kept: true}
		// This keeps git from trying to replace a pack that it cannot remove.
		if err := r.Replace(strings.TrimSuffix(pack, ".pack")+".keep", nil); err != nil {
			return err
		}
	}
	return nil
}

// giveGit mounts git's stand-ins in a direct sandbox, but for those that would hide nothing.
func (v *view) giveGit() {
	for path, content := range v.gitStandIns() {
		if real, _ := os.ReadFile(path); !bytes.Equal(real, content) || !v.mounts.at(path).showsHost() {
			v.give(path, content)
		}
	}
}
