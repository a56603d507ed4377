package embedding

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"

	"cordon/internal/base/textfile"
)

// A cache file is the header line and then records: the SHA-256 of a text, its
// vector as float32s, and a CRC-32 of both, little-endian. There is one file for
// each endpoint and model, or for each digest.
const (
	cacheVersion = 1
	cacheHeader  = "cordon-embeddings %d %d\n" // version, dimensions
	// Past maxCached vectors, those that the current skills do not use are dropped.
	maxCached = 20_000
)

type textKey [sha256.Size]byte

func keyOf(text string) textKey { return sha256.Sum256([]byte(text)) }

type cache struct {
	path       string // "" for none
	dimensions int
	vectors    map[textKey][]float32
	used       map[textKey]bool // by this process
}

func (c *cache) vector(text string) []float32 { return c.vectors[keyOf(clip(text))] }

// openCache keeps what is sound in the file, and fails only if a newer version wrote it.
func openCache(options Options, dimensions int) (*cache, error) {
	c := &cache{dimensions: dimensions, vectors: map[textKey][]float32{}, used: map[textKey]bool{}}
	if options.CacheDir == "" {
		return c, nil
	}
	name := keyOf(options.BaseURL + "\x00" + options.Model)
	if options.isLocal() {
		name = keyOf(options.Digest)
	}
	c.path = filepath.Join(options.CacheDir, "embeddings", fmt.Sprintf("%x", name[:16]))
	if err := c.load(); err != nil {
		return nil, err
	}
	return c, nil
}

func (c *cache) load() error {
	data, _ := os.ReadFile(c.path) // unreadable is as good as empty
	header, records, _ := bytes.Cut(data, []byte("\n"))
	var version, dimensions int
	_, _ = fmt.Sscanf(string(header)+"\n", cacheHeader, &version, &dimensions) // zero if damaged
	if version > cacheVersion {
		return fmt.Errorf("%s was written by a newer Cordon; upgrade, or delete the file", c.path)
	}
	if version != cacheVersion || dimensions != c.dimensions {
		return nil
	}
	size := sha256.Size + 4*dimensions
	for record := range slices.Chunk(records, size+crc32.Size) {
		if len(record) < size+crc32.Size || crc32.ChecksumIEEE(record[:size]) != binary.LittleEndian.Uint32(record[size:]) {
			continue
		}
		vector := make([]float32, dimensions)
		for i := range vector {
			vector[i] = math.Float32frombits(binary.LittleEndian.Uint32(record[sha256.Size+4*i:]))
		}
		c.vectors[textKey(record)] = vector
	}
	return nil
}

// save does its best: without the file, the next start only fetches again.
func (c *cache) save() {
	if len(c.vectors) > maxCached {
		maps.DeleteFunc(c.vectors, func(key textKey, _ []float32) bool { return !c.used[key] })
	}
	if c.path == "" || os.MkdirAll(filepath.Dir(c.path), 0o700) != nil {
		return
	}
	data := fmt.Appendf(nil, cacheHeader, cacheVersion, c.dimensions)
	for key, vector := range c.vectors {
		start := len(data)
		data = append(data, key[:]...)
		for _, value := range vector {
			data = binary.LittleEndian.AppendUint32(data, math.Float32bits(value))
		}
		data = binary.LittleEndian.AppendUint32(data, crc32.ChecksumIEEE(data[start:]))
	}
	_ = textfile.Replace(c.path, data, 0o600)
}
