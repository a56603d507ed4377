package gitrepo

import (
	"bufio"
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"io"
	"sort"
	"strconv"
	"strings"
)

const (
	maxObjectBytes = 32 << 20
	// maxUnpackedBytes bounds all that one store reads. Each object counts for at least objectCost.
	maxUnpackedBytes = 512 << 20
	objectCost       = 4 << 10
	maxPacks         = 512
	maxDeltaChain    = 4095 // git's own bound
)

var errObject = errors.New("an object is missing, not valid or too large")

// A store reads the commits and trees of a git folder.
type store struct {
	tree    *tree
	dir     string
	idBytes int
	packs   []pack
	opened  bool
	spent   int
}

type pack struct{ index, data content }

func (t *tree) store(common string) *store {
	return &store{tree: t, dir: common + "/objects", idBytes: t.hash(common).Size()}
}

func (s *store) close() {
	for _, p := range s.packs {
		p.index.close()
		p.data.close()
	}
}

func (s *store) loosePath(id string) string {
	name := hex.EncodeToString([]byte(id))
	return s.dir + "/" + name[:2] + "/" + name[2:]
}

func (s *store) has(id string) bool {
	if len(id) != s.idBytes {
		return false
	}
	_, _, packed := s.findPacked(id)
	return packed || s.tree.kind(s.loosePath(id)) == file
}

// read returns an object without its header.
func (s *store) read(id string) ([]byte, error) { return s.readBase(id, 0) }

func (s *store) readBase(id string, chain int) ([]byte, error) {
	if len(id) != s.idBytes {
		return nil, errObject
	}
	if p, offset, packed := s.findPacked(id); packed {
		return s.unpack(p, offset, chain)
	}
	loose, err := s.tree.open(s.loosePath(id))
	if err != nil {
		return nil, errObject
	}
	defer loose.close()
	data, err := s.inflate(loose)
	_, body, _ := bytes.Cut(data, []byte{0})
	return body, err
}

func (s *store) spend(size int) error {
	s.spent += max(size, objectCost)
	if size > maxObjectBytes || s.spent > maxUnpackedBytes {
		return errObject
	}
	return nil
}

func (s *store) inflate(from io.Reader) ([]byte, error) {
	stream, err := zlib.NewReader(bufio.NewReader(io.LimitReader(from, maxObjectBytes)))
	if err != nil || s.spent > maxUnpackedBytes {
		return nil, errObject
	}
	data, err := io.ReadAll(io.LimitReader(stream, maxObjectBytes+1))
	if s.spend(len(data)) != nil || err != nil {
		return nil, errObject
	}
	return data, nil
}

func (s *store) openPacks() {
	s.opened = true
	for _, name := range s.tree.list(s.dir + "/pack") {
		stem, isIndex := strings.CutSuffix(s.dir+"/pack/"+name, ".idx")
		if !isIndex || len(s.packs) >= maxPacks {
			continue
		}
		index, indexErr := s.tree.open(stem + ".idx")
		data, dataErr := s.tree.open(stem + ".pack")
		if indexErr == nil && dataErr == nil {
			s.packs = append(s.packs, pack{index, data})
		} else {
			index.close()
			data.close()
		}
	}
}

func (s *store) findPacked(id string) (pack, int64, bool) {
	if !s.opened {
		s.openPacks()
	}
	for _, p := range s.packs {
		if offset, found := p.find(id); found {
			return p, offset, true
		}
	}
	return pack{}, 0, false
}

// bytesAt gives zeros for what lies past the end.
func bytesAt(from io.ReaderAt, offset int64, n int) []byte {
	data := make([]byte, n)
	_, _ = from.ReadAt(data, offset)
	return data
}

// find searches an index of version 2: counts by first byte, then names, checksums and offsets.
func (p pack) find(id string) (offset int64, found bool) {
	const counts, names = 8, 8 + 256*4
	number := func(at int64) int64 { return int64(binary.BigEndian.Uint32(bytesAt(p.index, at, 4))) }
	size := int64(len(id))
	total, low, high := number(names-4), int64(0), number(counts+4*int64(id[0]))
	if id[0] > 0 {
		low = number(counts + 4*int64(id[0]-1))
	}
	i, found := sort.Find(int(max(high-low, 0)), func(i int) int {
		return strings.Compare(id, string(bytesAt(p.index, names+(low+int64(i))*size, len(id))))
	})
	if !found {
		return 0, false
	}
	offsets := names + total*(size+4)
	offset = number(offsets + 4*(low+int64(i)))
	if offset >= 1<<31 {
		offset = int64(binary.BigEndian.Uint64(bytesAt(p.index, offsets+4*total+8*(offset-1<<31), 8)))
	}
	return offset, true
}

func (s *store) unpack(p pack, offset int64, chain int) ([]byte, error) {
	const deltaByOffset, deltaByName = 6, 7
	if offset < 0 || offset >= p.data.Size() || chain > maxDeltaChain {
		return nil, errObject
	}
	header := bytesAt(p.data, offset, 64)
	_, n := binary.Uvarint(header) // the kind and the size
	if n <= 0 {
		return nil, errObject
	}
	var base []byte
	var err error
	kind := header[0] >> 4 & 7
	switch kind {
	case deltaByOffset:
		distance, length := offsetNumber(header[n:])
		base, err = s.unpack(p, offset-distance, chain+1)
		n += length
	case deltaByName:
		base, err = s.readBase(string(header[n:n+s.idBytes]), chain+1)
		n += s.idBytes
	}
	if err != nil {
		return nil, err
	}
	data, err := s.inflate(io.NewSectionReader(p.data, offset+int64(n), maxObjectBytes))
	if err != nil || kind < deltaByOffset {
		return data, err
	}
	if data, err = applyDelta(base, data); err != nil {
		return nil, err
	}
	return data, s.spend(len(data))
}

func applyDelta(base, delta []byte) (result []byte, err error) {
	for range 2 { // the sizes of the base and the result
		_, n := binary.Uvarint(delta)
		if n <= 0 {
			return nil, errObject
		}
		delta = delta[n:]
	}
	for len(delta) > 0 && len(result) <= maxObjectBytes {
		op := int(delta[0])
		delta = delta[1:]
		if op < 0x80 {
			if op == 0 || op > len(delta) {
				return nil, errObject
			}
			result, delta = append(result, delta[:op]...), delta[op:]
			continue
		}
		var fields uint64 // four bytes of offset and three of size, of which op says which are given
		for i := range 7 {
			if op&(1<<i) != 0 && len(delta) > 0 {
				fields, delta = fields|uint64(delta[0])<<(8*i), delta[1:]
			}
		}
		offset, size := fields&(1<<32-1), fields>>32
		if size == 0 {
			size = 1 << 16
		}
		if offset+size > uint64(len(base)) {
			return nil, errObject
		}
		result = append(result, base[offset:offset+size]...)
	}
	return result, nil
}

type commit struct {
	id, tree, subject string
	parents           []string
}

// decodeID returns "" for text that is no object's name.
func decodeID(text string) string {
	id, err := hex.DecodeString(text)
	if err != nil || len(id) != 20 && len(id) != 32 {
		return ""
	}
	return string(id)
}

func (s *store) commit(id string) (commit, error) {
	data, err := s.read(id)
	if err != nil {
		return commit{}, err
	}
	headers, message, _ := strings.Cut(string(data), "\n\n")
	c := commit{id: id}
	c.subject, _, _ = strings.Cut(message, "\n")
	for line := range strings.SplitSeq(headers, "\n") {
		switch name, value, _ := strings.Cut(line, " "); {
		case name == "tree" && c.tree == "":
			c.tree = decodeID(value)
		case name == "parent":
			c.parents = append(c.parents, decodeID(value))
		}
	}
	if c.tree == "" {
		return commit{}, errObject
	}
	return c, nil
}

// folder returns the entries of a tree object. "" stands for an empty one.
func (s *store) folder(id string) (map[string]version, error) {
	entries := map[string]version{}
	if id == "" {
		return entries, nil
	}
	data, err := s.read(id)
	for rest := string(data); rest != "" && err == nil; rest = rest[s.idBytes:] {
		var head string
		head, rest, _ = strings.Cut(rest, "\x00")
		octal, name, _ := strings.Cut(head, " ")
		mode, badMode := strconv.ParseUint(octal, 8, 32)
		if badMode != nil || len(rest) < s.idBytes {
			return nil, errObject
		}
		entries[name] = version{uint32(mode), rest[:s.idBytes]}
	}
	return entries, err
}

// lookup returns what a commit holds at a path.
func (s *store) lookup(commitID, name string) version {
	c, _ := s.commit(commitID)
	found := version{modeFolder, c.tree}
	for part := range strings.SplitSeq(name, "/") {
		entries, _ := s.folder(found.asFolder())
		found = entries[part]
	}
	return found
}

func (v version) asFolder() string {
	if v.mode != modeFolder {
		return ""
	}
	return v.id
}

func (v version) asFile() version {
	if v.mode == modeFolder {
		return version{}
	}
	return v
}

// compare calls visit with each file that differs between two trees, and what the second holds there.
func (s *store) compare(from, to, prefix string, visit func(name string, now version)) error {
	if from == to {
		return nil
	}
	old, oldErr := s.folder(from)
	now, nowErr := s.folder(to)
	if oldErr != nil || nowErr != nil || len(prefix) > maxPathBytes {
		return errObject
	}
	for name := range old {
		if _, stays := now[name]; !stays {
			now[name] = version{}
		}
	}
	for name, is := range now {
		if old[name].asFile() != is.asFile() {
			visit(prefix+name, is.asFile())
		}
		if err := s.compare(old[name].asFolder(), is.asFolder(), prefix+name+"/", visit); err != nil {
			return err
		}
	}
	return nil
}
