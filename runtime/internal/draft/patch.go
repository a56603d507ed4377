package draft

import (
	"bytes"
	"compress/zlib"
	"crypto/sha1"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"cordon/internal/base/textdiff"
	"cordon/runtime/internal/journal"
	"cordon/runtime/internal/nofollow"
)

const (
	maxPatchedBytes = 256 << 20 // one file
	// maxTextBytes bounds a file that is compared line by line.
	maxTextBytes = 2 << 20
)

// Patch writes the workspace's newest draft as a patch for `git apply`, even one
// that another process holds. It returns what a patch cannot tell.
func Patch(stateDir, workspace string, w io.Writer) (omitted []string, err error) {
	d := New(stateDir, workspace)
	defer d.Close()
	err = d.Resume("")
	if dirs := d.stored(); errors.Is(err, ErrBusy) && len(dirs) > 0 {
		d = &Draft{workspace: workspace, dir: dirs[0]}
		d.contents, err = readLog(d.dir)
	}
	if err != nil {
		return nil, err
	}
	host := &nofollow.Walker{Base: workspace}
	defer host.Close()
	for _, e := range d.all() {
		if repository := journal.GitFolder(e.name()); repository != "" {
			omitted = append(omitted, repository+"/")
			continue
		}
		if e.Kind == folder && len(d.folders[e.name()]) == 0 {
			omitted = append(omitted, e.name()+"/")
		}
		was, is, err := d.sides(host, e)
		if errors.Is(err, errors.ErrUnsupported) {
			omitted = append(omitted, e.name())
			continue
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", e.Path, err)
		}
		if _, err := io.WriteString(w, filePatch(e.name(), was, is)); err != nil {
			return nil, err
		}
	}
	return slices.Compact(omitted), nil
}

// blob is a file or link as git knows it. Its zero value is none.
type blob struct {
	mode string
	data []byte
}

const linkMode = "120000"

func blobOf(c content, mode fs.FileMode) (b blob, err error) {
	if c.info.Size() > maxPatchedBytes {
		return b, errors.ErrUnsupported
	}
	b.mode = "100644"
	if mode&0o100 != 0 {
		b.mode = "100755"
	}
	b.data, err = c.read()
	return b, err
}

// sides returns what the draft started from, as far as that is known, and what it has.
func (d *Draft) sides(host *nofollow.Walker, e *entry) (was, is blob, err error) {
	if !filepath.IsLocal(e.name()) {
		return was, is, errors.ErrUnsupported
	}
	found, err := host.Find(e.name())
	base, _ := plainFile(d.basePath(e.name()))
	switch now := hostFile(found); {
	case err != nil, !e.Before.Exists:
	case base.info != nil:
		was, err = blobOf(base, e.Before.Mode)
	case now.info != nil:
		was, err = blobOf(now, now.info.Mode())
	case found.Info != nil && found.Info.Mode().Type() == fs.ModeSymlink:
		var target string
		target, err = found.Readlink()
		was = blob{linkMode, []byte(target)}
	}
	if err != nil {
		return was, is, err
	}
	switch e.Kind {
	case link:
		target, err := os.Readlink(d.contentPath(e.name()))
		return was, blob{linkMode, []byte(target)}, err
	case file:
		ours, err := plainFile(d.contentPath(e.name()))
		if err == nil {
			is, err = blobOf(ours, ours.info.Mode())
		}
		return was, is, err
	}
	return was, is, nil
}

func (b blob) id() string {
	if b.mode == "" {
		return strings.Repeat("0", 2*sha1.Size)
	}
	return fmt.Sprintf("%x", sha1.Sum(append(fmt.Appendf(nil, "blob %d\x00", len(b.data)), b.data...)))
}

func (b blob) isText() bool { return len(b.data) <= maxTextBytes && !bytes.Contains(b.data, []byte{0}) }

func filePatch(name string, was, is blob) string {
	from, to := quotePath("a/"+name), quotePath("b/"+name)
	header := "diff --git " + from + " " + to + "\n"
	same := bytes.Equal(was.data, is.data)
	switch {
	case was.mode == is.mode && same:
		return ""
	case was.mode == is.mode:
	case was.mode == "":
		header, from = header+"new file mode "+is.mode+"\n", "/dev/null"
	case is.mode == "":
		header, to = header+"deleted file mode "+was.mode+"\n", "/dev/null"
	case was.mode == linkMode || is.mode == linkMode:
		return filePatch(name, was, blob{}) + filePatch(name, blob{}, is)
	default:
		header += "old mode " + was.mode + "\nnew mode " + is.mode + "\n"
	}
	if same {
		return header
	}
	header += "index " + was.id() + ".." + is.id()
	if was.mode == is.mode {
		header += " " + is.mode
	}
	if was.isText() && is.isText() {
		return header + "\n" + textdiff.Unified(from, to, string(was.data), string(is.data))
	}
	return header + "\nGIT binary patch\n" + literal(is.data)
}

// quotePath writes a name as git does, in C's quotes if it is not plain.
func quotePath(name string) string {
	var text strings.Builder
	for _, c := range []byte(name) {
		if c < ' ' || c > '~' || c == '"' || c == '\\' {
			fmt.Fprintf(&text, `\%03o`, c)
		} else {
			text.WriteByte(c)
		}
	}
	if text.Len() > len(name) || strings.Contains(name, " ") {
		return `"` + text.String() + `"`
	}
	return name
}

// literal gives data deflated, in lines of git's base 85 that begin with their length.
func literal(data []byte) string {
	const (
		lengths = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
		digits  = "0123456789" + lengths + "!#$%&()*+-;<=>?@^_`{|}~"
	)
	var packed bytes.Buffer
	deflate := zlib.NewWriter(&packed)
	_, _ = deflate.Write(data) // a Buffer takes everything
	deflate.Close()
	text := fmt.Appendf(nil, "literal %d\n", len(data))
	for line := range slices.Chunk(packed.Bytes(), len(lengths)) {
		text = append(text, lengths[len(line)-1])
		for group := range slices.Chunk(line, 4) {
			var word [4]byte
			copy(word[:], group)
			value := binary.BigEndian.Uint32(word[:])
			for unit := uint32(85 * 85 * 85 * 85); unit > 0; unit /= 85 {
				text = append(text, digits[value/unit%85])
			}
		}
		text = append(text, '\n')
	}
	return string(text) + "\n"
}
