package bert

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"unsafe"
)

const maxHeaderBytes = 1 << 20

// tensors is a safetensors file: the length of a JSON header, the header, and the numbers.
type tensors struct {
	index map[string]tensorEntry
	data  []byte
	// err is the first failure of get, so that a caller checks once.
	err error
}

type tensorEntry struct {
	Type    string   `json:"dtype"`
	Shape   []int    `json:"shape"`
	Offsets [2]int64 `json:"data_offsets"`
}

func parseTensors(file []byte) (*tensors, error) {
	if bytes.HasPrefix(file, []byte("version https://git-lfs")) {
		return nil, errors.New("it is only a Git LFS pointer; run `git lfs pull` in its folder")
	}
	if len(file) < 8 {
		return nil, errors.New("it is cut short")
	}
	size, rest := binary.LittleEndian.Uint64(file), file[8:]
	if size > uint64(min(len(rest), maxHeaderBytes)) {
		return nil, errors.New("it has no safetensors header")
	}
	t := &tensors{data: rest[size:]}
	if err := json.Unmarshal(rest[:size], &t.index); err != nil {
		return nil, fmt.Errorf("its header is damaged: %w", err)
	}
	return t, nil
}

// get returns a tensor, which must have that shape. The caller has bounded the shape.
func (t *tensors) get(name string, shape ...int) []float32 {
	count := int64(1)
	for _, size := range shape {
		count *= int64(size)
	}
	entry, found := t.index[name]
	start, end := entry.Offsets[0], entry.Offsets[1]
	var err error
	switch {
	case !found:
		err = fmt.Errorf("%s is missing", name)
	case entry.Type != "F32":
		err = fmt.Errorf("%s has the type %.20q, not F32", name, entry.Type)
	case !slices.Equal(entry.Shape, shape):
		err = fmt.Errorf("%s does not have the shape %v that config.json gives", name, shape)
	case start < 0 || end < start || end > int64(len(t.data)) || end-start != 4*count:
		err = fmt.Errorf("%s does not lie within the file, which may be cut short", name)
	default:
		return floats(t.data[start:end])
	}
	t.err = cmp.Or(t.err, err)
	return nil
}

// floats shares the bytes, as a copy would double the memory. Cordon's processors are little-endian, like the format.
func floats(data []byte) []float32 {
	if uintptr(unsafe.Pointer(&data[0]))%4 != 0 {
		data = bytes.Clone(data)
	}
	return unsafe.Slice((*float32)(unsafe.Pointer(&data[0])), len(data)/4)
}
