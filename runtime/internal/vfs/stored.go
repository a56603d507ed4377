package vfs

import (
	"fmt"
	"strconv"
)

// StoredName is a path that is stored with Go's escapes, because JSON would
// spoil one that is not UTF-8.
type StoredName string

// MarshalText implements encoding.TextMarshaler.
func (n StoredName) MarshalText() ([]byte, error) {
	quoted := strconv.Quote(string(n))
	return []byte(quoted[1 : len(quoted)-1]), nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (n *StoredName) UnmarshalText(text []byte) error {
	plain, err := strconv.Unquote(`"` + string(text) + `"`)
	*n = StoredName(plain)
	return err
}

const stampFormat = "%t %o %d %d %d %d"

// MarshalText implements encoding.TextMarshaler.
func (s Stamp) MarshalText() ([]byte, error) {
	return fmt.Appendf(nil, stampFormat, s.Exists, uint32(s.Mode), s.inode, s.size, s.mtim, s.ctim), nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Stamp) UnmarshalText(text []byte) error {
	_, err := fmt.Sscanf(string(text), stampFormat, &s.Exists, &s.Mode, &s.inode, &s.size, &s.mtim, &s.ctim)
	return err
}
