package journal

import (
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strconv"
	"strings"
	"time"

	"cordon/runtime/internal/vfs"
)

const version = 2

// record describes one apply. It is stored as JSON.
type record struct {
	Version int `json:"version"`
	// ID sets this apply's reserved names apart from any other's.
	ID string `json:"id"`
	// Undo marks an apply that takes the last one back.
	Undo bool `json:"undo,omitempty"`
	// Reverts names the folder of the change that it takes back.
	Reverts string `json:"reverts,omitempty"`
	// Time, Who, What and Summary are for the list of changes.
	Time    time.Time `json:"time,omitzero"`
	Who     string    `json:"who,omitempty"`
	What    string    `json:"what,omitempty"`
	Summary []string  `json:"summary,omitempty"`
	// TooLarge says that the old content was not kept.
	TooLarge bool `json:"too_large,omitempty"`
	// Steps are sorted so that all below a folder directly follows it.
	Steps []step `json:"steps"`
	// Modes are the folders that stay, but change their mode for good or meanwhile.
	Modes []step `json:"modes,omitempty"`
}

// step is the change at one path.
type step struct {
	Path   name  `json:"path"`
	Before state `json:"before"`
	After  state `json:"after"`

	anyContent bool              // undoing removes the file, whatever it holds
	stamp      vfs.Stamp         // what must be there
	seen       fs.FileInfo       // what was there at the last check, or nil
	content    *io.SectionReader // the new file, unless source names it
	source     string
}

type kind string

const (
	absent kind = ""
	file   kind = "file"
	folder kind = "folder"
	link   kind = "link"
)

// state is what is at a path.
type state struct {
	Kind kind `json:"kind,omitempty"`
	// Umask says that a new entry gets the usual mode, and not Perm.
	Umask   bool        `json:"umask,omitempty"`
	Perm    fs.FileMode `json:"perm,omitempty"`
	ModTime int64       `json:"mtime,omitempty"` // nanoseconds since 1970; 0 for the time of writing
	Size    int64       `json:"size,omitempty"`
	SHA256  string      `json:"sha256,omitempty"`
	Target  name        `json:"target,omitempty"` // of a link
	// Index is the digest of what a git index lists, which a refresh leaves alone.
	Index string `json:"index,omitempty"`
	Owner *owner `json:"owner,omitempty"`
}

type owner struct {
	User  int `json:"user"`
	Group int `json:"group"`
}

type name = vfs.StoredName

// unit is a changed path whose folder stays, with all the steps below it. A whole
// tree is thus made or removed by one rename.
type unit struct {
	steps []step
	// base is the unit's name in its folder. fresh is the name of what is to take
	// its place, and aside of what had it.
	base, fresh, aside string
}

func (u unit) top() *step { return &u.steps[0] }

// under returns the path of one of u's steps while u goes by the name base.
func (u unit) under(base string, st *step) string {
	top := string(u.top().Path)
	return top[:len(top)-len(u.base)] + base + string(st.Path[len(top):])
}

func (r *record) units() (units []unit) {
	for start, end := 0, 0; start < len(r.Steps); start = end {
		top := string(r.Steps[start].Path)
		for end = start + 1; end < len(r.Steps) && strings.HasPrefix(string(r.Steps[end].Path), top+"/"); {
			end++
		}
		reserved := vfs.ReservedPrefix + r.ID + "-" + strconv.Itoa(start)
		units = append(units, unit{r.Steps[start:end], path.Base(top), reserved + ".new", reserved + ".old"})
	}
	return units
}

func (r *record) conflict(path name) error { return &ConflictError{string(path), r.Undo} }

func readRecord(path string) (*record, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var r record
	// A newer record may have fields of other types, but still gives its version.
	err = json.Unmarshal(data, &r)
	if r.Version > version {
		return nil, fmt.Errorf("%s has version %d, and this Cordon reads up to %d; upgrade Cordon", path, r.Version, version)
	}
	if err != nil || r.Version < 1 {
		return nil, fmt.Errorf("%s is damaged; check the workspace by hand, then remove its folder", path)
	}
	return &r, nil
}
