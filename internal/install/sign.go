package install

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"cordon/internal/base/hostpath"
	"cordon/internal/base/textfile"
	"cordon/internal/skill/bundle"
	"cordon/internal/skill/signature"
)

// Signed describes a skill that has been signed.
type Signed struct {
	Signer string   `json:"signer"` // the public key
	Files  []string `json:"files"`
}

// Sign writes the list of the files in dir, and its signature by the SSH key in
// keyFile. As git does, it leaves the key to ssh-keygen, which knows agents,
// passphrases and hardware keys.
func Sign(ctx context.Context, dir, keyFile string) (Signed, error) {
	b, err := readInRepository(dir)
	if err == nil {
		_, err = readVersion(filepath.Base(dir), b.Files)
	}
	if err != nil {
		return Signed{}, fmt.Errorf("cannot sign %s: %w", dir, err)
	}
	list := signature.List(b.Files)
	cmd := exec.CommandContext(ctx, "ssh-keygen", "-Y", "sign", "-n", signature.Namespace, "-f", keyFile)
	cmd.Stdin = bytes.NewReader(list)
	armored, err := cmd.Output()
	if failed, exited := errors.AsType[*exec.ExitError](err); exited {
		return Signed{}, fmt.Errorf("ssh-keygen: %s", strings.TrimSpace(string(failed.Stderr)))
	} else if err != nil {
		return Signed{}, fmt.Errorf("signing needs OpenSSH's ssh-keygen: %w", err)
	}
	b.Files[signature.ListFile], b.Files[signature.File] = list, armored
	signer, err := signature.Signer(b.Files)
	if err != nil {
		return Signed{}, err
	}
	for _, name := range []string{signature.ListFile, signature.File} {
		if err := textfile.Replace(filepath.Join(dir, name), b.Files[name], 0o644); err != nil {
			return Signed{}, err
		}
		delete(b.Files, name)
	}
	return Signed{signer, slices.Sorted(maps.Keys(b.Files))}, nil
}

// readInRepository reads the folder dir as it would be installed from the git
// repository around it, if there is one: with links into that followed.
func readInRepository(dir string) (bundle.Bundle, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return bundle.Bundle{}, err
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return bundle.Bundle{}, errors.New("it is not a folder")
	}
	dir = hostpath.Resolved(dir)
	for top, below := dir, ""; top != below; top, below = filepath.Dir(top), top {
		if _, err := os.Lstat(filepath.Join(top, ".git")); err == nil {
			name, _ := hostpath.Within(top, dir)
			return bundle.OnDisk(top).Collect(name)
		}
	}
	return bundle.OnDisk(dir).Collect(".")
}
