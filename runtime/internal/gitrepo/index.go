package gitrepo

import (
	"bytes"
	"cmp"
	"crypto"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"slices"
	"strings"
)

const (
	maxIndexBytes = 512 << 20
	maxPathBytes  = 4096
	statBytes     = 40

	// An entry's flags, with the extended ones in the upper half.
	nameLengthBits = 0x0fff
	stageBits      = 0x3000
	extendedBit    = 0x4000
	skipWorktree   = 0x4000 << 16

	modeFolder    = 0o040000
	modeSubmodule = 0o160000
)

var (
	errIndex      = errors.New("its index is not valid")
	errSplitIndex = errors.New("its index is split; run `git update-index --no-split-index`")
)

// A version is what a path holds. The zero value is nothing.
type version struct {
	mode uint32
	// id is an object's name, in bytes.
	id string
}

type entry struct {
	path string
	version
	flags uint32
	stat  string
}

// An index is git's list of tracked files, sorted by path.
type index struct {
	entries []entry
	// extensions holds those that stay true when the entries' flags change.
	extensions []byte
}

// index returns an empty one where there is no file.
func (t *tree) index(gitDir string, hash crypto.Hash) (index, error) {
	if t.kind(gitDir+"/index") == absent {
		return index{}, nil
	}
	data, err := t.read(gitDir+"/index", maxIndexBytes)
	if err != nil {
		return index{}, errIndex
	}
	return parseIndex(data, hash.Size())
}

func parseIndex(data []byte, idBytes int) (index, error) {
	if len(data) < 12+idBytes || string(data[:4]) != "DIRC" {
		return index{}, errIndex
	}
	data = data[:len(data)-idBytes]
	format, count := binary.BigEndian.Uint32(data[4:]), binary.BigEndian.Uint32(data[8:])
	fixed := statBytes + idBytes + 2
	if format < 2 || format > 4 || uint64(count) > uint64(len(data)/fixed) {
		return index{}, errIndex
	}
	text := string(data) // which the entries share
	x := index{entries: make([]entry, count)}
	at, previous, pathBytes := 12, "", 0
	for i := range x.entries {
		start := at
		at += fixed
		if at+2 > len(data) {
			return index{}, errIndex
		}
		e := &x.entries[i]
		e.stat, e.id = text[start:start+statBytes], text[start+statBytes:at-2]
		e.mode = binary.BigEndian.Uint32(data[start+24:])
		flags := uint32(binary.BigEndian.Uint16(data[at-2:]))
		if flags&extendedBit != 0 {
			flags |= uint32(binary.BigEndian.Uint16(data[at:])) << 16
			at += 2
		}
		e.flags = flags &^ (nameLengthBits | extendedBit)
		if format == 4 {
			drop, n := offsetNumber(data[at:])
			if n == 0 || drop > int64(len(previous)) {
				return index{}, errIndex
			}
			e.path, at = previous[:len(previous)-int(drop)], at+n
		}
		n := bytes.IndexByte(data[at:], 0)
		if n < 0 {
			return index{}, errIndex
		}
		e.path += text[at : at+n]
		at += n + 1
		if format < 4 {
			at = start + (at-start+7)&^7
		}
		pathBytes += len(e.path)
		// Git goes by the length in the flags, so it must agree.
		if int(flags&nameLengthBits) != min(len(e.path), nameLengthBits) || len(e.path) > maxPathBytes || pathBytes > maxIndexBytes {
			return index{}, errIndex
		}
		previous = e.path
	}
	if err := x.readExtensions(data, at); err != nil {
		return index{}, err
	}
	if !slices.IsSortedFunc(x.entries, compareEntries) {
		return index{}, errIndex
	}
	return x, nil
}

func compareEntries(a, b entry) int {
	return cmp.Or(strings.Compare(a.path, b.path), cmp.Compare(a.flags&stageBits, b.flags&stageBits))
}

func (x *index) readExtensions(data []byte, at int) error {
	for at != len(data) {
		if at+8 > len(data) || int64(binary.BigEndian.Uint32(data[at+4:])) > int64(len(data)-at-8) {
			return errIndex
		}
		end := at + 8 + int(binary.BigEndian.Uint32(data[at+4:]))
		switch string(data[at : at+4]) {
		case "link":
			return errSplitIndex
		case "TREE", "REUC", "sdir":
			x.extensions = append(x.extensions, data[at:end]...)
		}
		at = end
	}
	return nil
}

// offsetNumber reads git's number of varying length. n is 0 if there is none.
func offsetNumber(data []byte) (value int64, n int) {
	for i, b := range data[:min(len(data), 8)] {
		value |= int64(b & 0x7f)
		if b < 0x80 {
			return value, i + 1
		}
		value = (value + 1) << 7
	}
	return 0, 0
}

func (x index) format(hash crypto.Hash) []byte {
	data := make([]byte, 0, 128*len(x.entries)+len(x.extensions)+64)
	data = binary.BigEndian.AppendUint32(append(data, "DIRC\x00\x00\x00\x02"...), uint32(len(x.entries)))
	for _, e := range x.entries {
		start := len(data)
		data = append(append(data, e.stat...), e.id...)
		flags := uint16(e.flags) | uint16(min(len(e.path), nameLengthBits))
		if extended := uint16(e.flags >> 16); extended != 0 {
			data[7] = 3
			data = binary.BigEndian.AppendUint16(data, flags|extendedBit)
			flags = extended
		}
		data = append(binary.BigEndian.AppendUint16(data, flags), e.path...)
		data = append(data, make([]byte, 8-(len(data)-start)%8)...)
	}
	data = append(data, x.extensions...)
	sum := hash.New()
	sum.Write(data)
	return sum.Sum(data)
}

// IndexDigest names what an index tracks. Unlike a hash of the file, it stays the
// same when git only refreshes what it remembers of the files' times and sizes.
func IndexDigest(data []byte) (string, error) {
	x, err := parseIndex(data, crypto.SHA1.Size())
	if errors.Is(err, errIndex) {
		x, err = parseIndex(data, crypto.SHA256.Size())
	}
	if err != nil {
		return "", err
	}
	for i, e := range x.entries {
		x.entries[i].stat = e.stat[24:28] // the mode
	}
	formatted := index{entries: x.entries}.format(crypto.SHA256)
	return hex.EncodeToString(formatted[len(formatted)-crypto.SHA256.Size():]), nil
}

// from returns the entries whose paths begin with prefix.
func (x index) from(prefix string) []entry {
	start, _ := slices.BinarySearchFunc(x.entries, prefix, func(e entry, prefix string) int { return strings.Compare(e.path, prefix) })
	end := start
	for end < len(x.entries) && strings.HasPrefix(x.entries[end].path, prefix) {
		end++
	}
	return x.entries[start:end]
}

// at returns the entries of one path: several in a conflict, none if it is not tracked.
func (x index) at(name string) []entry {
	start, _ := slices.BinarySearchFunc(x.entries, name, func(e entry, name string) int { return strings.Compare(e.path, name) })
	end := start
	for end < len(x.entries) && x.entries[end].path == name {
		end++
	}
	return x.entries[start:end]
}

// differences returns the paths that differ in more than their files' times and sizes.
func (x index) differences(y index) (paths []string) {
	for a, b := x.entries, y.entries; len(a)+len(b) > 0; {
		switch {
		case len(b) == 0 || len(a) > 0 && compareEntries(a[0], b[0]) < 0:
			paths, a = append(paths, a[0].path), a[1:]
		case len(a) == 0 || compareEntries(a[0], b[0]) > 0:
			paths, b = append(paths, b[0].path), b[1:]
		default:
			if a[0].version != b[0].version || a[0].flags != b[0].flags {
				paths = append(paths, a[0].path)
			}
			a, b = a[1:], b[1:]
		}
	}
	return slices.Compact(paths)
}
