package draft

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"cordon/runtime/internal/call"
	"cordon/runtime/internal/journal"
	"cordon/runtime/internal/nofollow"
	"cordon/runtime/internal/vfs"
	"cordon/runtime/rights"
)

// maxBaseBytes bounds a changed file whose earlier content is kept.
const maxBaseBytes = 16 << 20

// Join is journal.Commit for a draft: it judges the changes of one call by its
// rights, asks its supervisor, and adds them, all or none.
func (d *Draft) Join(ctx context.Context, o journal.Options, changes []vfs.Change) error {
	if o.Rights.Workspace != d.workspace {
		return fmt.Errorf("the draft is for %s, and the call for %s", d.workspace, o.Rights.Workspace)
	}
	joined, err := d.join(ctx, o, changes)
	for _, e := range joined {
		o.Supervisor.Observe(call.Event{Kind: rights.Write, Target: e.name()})
	}
	d.announce(joined)
	return err
}

func (d *Draft) join(ctx context.Context, o journal.Options, changes []vfs.Change) ([]*entry, error) {
	d.changing.Lock()
	defer d.changing.Unlock()
	changes = d.withDescendants(changes)
	if err := journal.Judge(o, changes); err != nil {
		return nil, err
	}
	if err := d.create(); err != nil {
		return nil, fmt.Errorf("nothing was changed: cannot keep a draft: %w", err)
	}
	entries, shown, err := d.stage(ctx, changes)
	if err != nil {
		err = fmt.Errorf("nothing was changed: %w", err)
	} else if len(entries) > 0 {
		err = journal.Ask(ctx, o.Supervisor, call.Question{Kind: rights.Write, Changes: shown, Postpone: func(name, needsPerson string) {
			if i, found := slices.BinarySearchFunc(entries, &entry{Path: vfs.StoredName(name)}, byPath); found {
				entries[i].Ask, entries[i].NeedsPerson = true, cmp.Or(needsPerson, entries[i].NeedsPerson)
			}
		}})
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	r := record{Who: o.Author.Who, What: []string{o.Author.What}, Entries: entries}
	if owner := d.owner.Load(); owner != nil {
		r.KeptFor = *owner
	}
	if err == nil && len(entries) > 0 {
		err = d.appendLog(r)
	}
	if err != nil || len(entries) == 0 {
		return nil, cmp.Or(err, d.sweep())
	}
	d.add(r)
	if err := d.place(entries); err != nil {
		// The tree is behind the log, so nothing may be read from it until Resume has mended that.
		dir := d.dir
		d.dir, d.contents = "", contents{revision: d.revision + 1}
		d.lock.Close()
		return nil, fmt.Errorf("the draft in %s could not be written, and is closed: %w; mend that, then type ~draft", dir, err)
	}
	if len(d.folders) == 0 {
		err = errors.Join(d.rewriteLog(), d.sweep())
	}
	return entries, err
}

// withDescendants sorts changes, and adds the removal of what the draft holds
// below a folder that goes.
func (d *Draft) withDescendants(changes []vfs.Change) []vfs.Change {
	changes = slices.Clone(changes)
	named := make(map[string]bool, len(changes))
	for _, c := range changes {
		named[c.Path] = true
	}
	for i := 0; i < len(changes); i++ {
		if changes[i].Folder {
			continue
		}
		for _, e := range d.folders[changes[i].Path] {
			if e.Kind != removed && !named[e.name()] {
				changes = append(changes, vfs.Change{Path: e.name(), Before: e.Before})
			}
		}
	}
	slices.SortFunc(changes, func(a, b vfs.Change) int { return journal.TreeOrder(a.Path, b.Path) })
	return changes
}

// stage makes the entries of changes, with their content incoming. It leaves out
// those that alter nothing.
func (d *Draft) stage(ctx context.Context, changes []vfs.Change) (entries []*entry, shown []call.Change, err error) {
	host := &nofollow.Walker{Base: d.workspace}
	defer host.Close()
	batch, next := rand.Text()[:8], map[string]*entry{}
	for i, c := range changes {
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
		e := &entry{Path: vfs.StoredName(c.Path), Before: c.Before, Kind: kindOf(c)}
		seen := c.Before.Exists
		if old := d.get(c.Path); old != nil {
			e.Before, e.Ask, e.NeedsPerson, seen = old.Before, old.Ask, old.NeedsPerson, old.Kind != removed
		}
		for dir := parentOf(c.Path); dir != "" && e.Kind != removed; dir = parentOf(dir) {
			if above := cmp.Or(next[dir], d.get(dir)); above != nil && above.Kind != folder {
				return nil, nil, fmt.Errorf("conflict: another call has removed %s in the meantime", dir)
			}
		}
		alters, incoming := seen, batch+strconv.Itoa(i)
		switch e.Kind {
		case folder:
			alters = true
			if c.HasPerm {
				e.Perm = c.Perm&(fs.ModePerm|fs.ModeSetgid|fs.ModeSticky) | 0o500
			}
		case link:
			e.Incoming = incoming
			alters, err = true, os.Symlink(c.Link, filepath.Join(d.dir, incomingFolder, incoming))
		case file:
			e.Incoming = incoming
			alters, err = d.stageFile(host, e, c)
		}
		if err != nil {
			return nil, nil, fmt.Errorf("%s: %w", c.Path, err)
		}
		if alters {
			entries, next[c.Path] = append(entries, e), e
			shown = append(shown, call.Change{Path: c.Path, Action: actionOf(seen, e.Kind), Folder: c.Folder})
		}
	}
	return entries, shown, nil
}

func kindOf(c vfs.Change) kind {
	switch {
	case c.Folder:
		return folder
	case c.Link != "":
		return link
	case c.Content != nil || c.Source != "":
		return file
	}
	return removed
}

func actionOf(existed bool, now kind) call.Action {
	switch {
	case now == removed:
		return call.Delete
	case existed:
		return call.Modify
	}
	return call.Create
}

// stageFile brings a file's content in, and reports whether it differs from
// what calls see at its name now.
func (d *Draft) stageFile(host *nofollow.Walker, e *entry, c vfs.Change) (alters bool, err error) {
	incoming := filepath.Join(d.dir, incomingFolder, e.Incoming)
	if err := takeContent(c, incoming); err != nil {
		return false, err
	}
	seen, err := d.seenAt(host, e)
	if err != nil {
		return false, err
	}
	if !c.HasPerm && seen.info != nil { // as the journal would
		c.HasPerm, c.Perm = true, seen.info.Mode()
	}
	if c.HasPerm {
		err = os.Chmod(incoming, c.Perm.Perm()|0o400)
	}
	e.OwnTime = !c.ModTime.IsZero()
	if e.OwnTime && err == nil {
		err = os.Chtimes(incoming, time.Time{}, c.ModTime)
	}
	if err != nil {
		return false, err
	}
	staged, err := plainFile(incoming)
	if err != nil {
		return false, err
	}
	e.Size = staged.info.Size()
	return !staged.equals(seen) || e.OwnTime && !c.ModTime.Equal(seen.info.ModTime()), nil
}

// seenAt returns the regular file that calls see at e's name, if any. If that is
// the host's, it keeps a copy.
func (d *Draft) seenAt(host *nofollow.Walker, e *entry) (content, error) {
	if old := d.get(e.name()); old != nil && old.Kind == file {
		return plainFile(d.contentPath(e.name()))
	} else if old != nil || !e.Before.Exists {
		return content{}, nil
	}
	found, err := host.Find(e.name())
	seen := hostFile(found)
	if err != nil || seen.info == nil || seen.info.Size() > maxBaseBytes || vfs.StampOf(seen.info) != e.Before {
		return seen, err
	}
	if data, err := seen.read(); err == nil {
		return seen, os.WriteFile(d.basePath(e.name()), data, 0o600)
	}
	return seen, nil
}

// takeContent makes the file at path. A source with a second name is copied,
// since the two could not have modes of their own.
func takeContent(c vfs.Change, path string) error {
	var from io.Reader
	if c.Source == "" {
		from = io.NewSectionReader(c.Content, 0, c.Content.Size())
	} else if info, err := os.Lstat(c.Source); err != nil || !info.Mode().IsRegular() {
		return cmp.Or(err, nofollow.ErrSwapped)
	} else if journal.Adopt(c.Source, path) == nil {
		return nil
	} else {
		_ = os.Chmod(c.Source, info.Mode()|0o400)
		source, err := os.Open(c.Source)
		if err != nil {
			return err
		}
		defer source.Close()
		from = source
	}
	to, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	return errors.Join(err, to.Close())
}

// Ran notes how a command ended that ran against the draft.
func (d *Draft) Ran(command string, passed bool) error {
	d.changing.Lock()
	defer d.changing.Unlock()
	d.mu.Lock()
	defer d.mu.Unlock()
	if len(d.folders) == 0 {
		return nil
	}
	r := record{Commands: []call.Result{{Command: command, Passed: passed}}}
	d.add(r)
	return d.appendLog(r)
}
