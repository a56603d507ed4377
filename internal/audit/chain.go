package audit

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io/fs"
)

// A sealed line ends in the hash of all that stands before that field, which
// includes the hash of the record before. So each hash vouches for the whole log.
const (
	sealStart = `,"hash":"`
	sealEnd   = `"}`
	sealSize  = len(sealStart) + 2*sha256.Size + len(sealEnd)
)

func hashOf(body []byte) string {
	sum := sha256.Sum256(body)
	return hex.EncodeToString(sum[:])
}

// seal adds the hash to a JSON object, and ends the line.
func seal(object []byte) []byte {
	body := bytes.TrimSuffix(object, []byte("}"))
	return append(body, sealStart+hashOf(body)+sealEnd+"\n"...)
}

// unseal takes a line apart. The hash is "" if it has none.
func unseal(line []byte) (body []byte, hash string) {
	split := len(line) - sealSize
	if split < 0 || !bytes.HasPrefix(line[split:], []byte(sealStart)) || !bytes.HasSuffix(line, []byte(sealEnd)) {
		return line, ""
	}
	return line[:split], string(line[split+len(sealStart) : len(line)-len(sealEnd)])
}

// lastHash returns the hash of the newest sealed line in dir, or "". It looks
// past torn lines, those of format 1, and a rotation.
func lastHash(dir string) (string, error) {
	for n := 0; n <= oldFiles; n++ {
		data, _, err := readTail(generation(dir, n), maxRead)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return "", err
		}
		for line := range linesBackward(data) {
			if _, hash := unseal(line); hash != "" {
				return hash, nil
			}
		}
	}
	return "", nil
}
