package main

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

const checksumFile = "SHA256SUMS"

var allTargets = []string{"darwin/amd64", "darwin/arm64", "linux/amd64", "linux/arm64", "windows/amd64", "windows/arm64"}

type target struct{ os, arch string }

func parseTargets(list string) ([]target, error) {
	names := strings.Fields(strings.ReplaceAll(list, ",", " "))
	if len(names) == 0 {
		return nil, fmt.Errorf("-targets is empty; choose among %s", strings.Join(allTargets, ","))
	}
	slices.Sort(names)
	var targets []target
	for _, name := range slices.Compact(names) {
		if !slices.Contains(allTargets, name) {
			return nil, fmt.Errorf("there is no target %q; choose among %s", name, strings.Join(allTargets, ","))
		}
		system, arch, _ := strings.Cut(name, "/")
		targets = append(targets, target{system, arch})
	}
	return targets, nil
}

// release is all that the archives' bytes depend on, besides the Go toolchain.
type release struct {
	root, version string
	date          time.Time
	targets       []target
}

// write builds every archive into out, and names each file on progress.
func (r release) write(out string, progress io.Writer) error {
	scratch, err := os.MkdirTemp("", "cordon-release")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	shared, err := r.sharedFiles(scratch)
	if err != nil {
		return err
	}
	// A run that fails half way must not leave an earlier run's checksums to vouch for it.
	if err := os.RemoveAll(filepath.Join(out, checksumFile)); err != nil {
		return err
	} else if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	save := func(name string, data []byte) error {
		fmt.Fprintln(progress, filepath.Join(out, name))
		return os.WriteFile(filepath.Join(out, name), data, 0o644)
	}
	var sums []byte
	for _, t := range r.targets {
		program, err := r.compile(t, scratch)
		if err != nil {
			return err
		}
		notices, err := r.notices(t)
		if err != nil {
			return err
		}
		name, archive, err := r.pack(t, program, append(slices.Clip(shared), notices))
		if err == nil {
			err = save(name, archive)
		}
		if err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(archive), name)
	}
	return save(checksumFile, sums)
}

func (r release) compile(t target, scratch string) ([]byte, error) {
	program := filepath.Join(scratch, t.os+"-"+t.arch)
	_, err := r.goTool(t, "build", "-trimpath", "-buildvcs=false",
		"-ldflags=-s -w -X cordon/internal/cli.release="+r.version, "-o", program, "./cmd/cordon")
	if err != nil {
		return nil, err
	}
	return os.ReadFile(program)
}

// goTool runs go for t, and returns what it prints.
func (r release) goTool(t target, args ...string) (string, error) {
	var complaints strings.Builder
	cmd := exec.Command("go", args...)
	cmd.Dir, cmd.Stderr = r.root, &complaints
	// The builder's own settings must not reach the program. An empty GOFLAGS
	// would give way to the one in `go env -w`.
	cmd.Env = append(os.Environ(),
		"CGO_ENABLED=0", "GOOS="+t.os, "GOARCH="+t.arch, "GOAMD64=v1", "GOARM64=v8.0", "GOFLAGS=-mod=readonly", "GOWORK=off")
	printed, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("building for %s/%s: %w\n%s", t.os, t.arch, err, &complaints)
	}
	return string(printed), nil
}

// pack puts the files in one folder, named as the archive is.
func (r release) pack(t target, program []byte, shared []file) (name string, data []byte, err error) {
	programName, extension, write := "cordon", ".tar.gz", writeTarGz
	if t.os == "windows" {
		programName, extension, write = "cordon.exe", ".zip", writeZip
	}
	folder := fmt.Sprintf("cordon_%s_%s_%s", r.version, t.os, t.arch)
	files := append([]file{{programName, 0o755, program}}, shared...)
	for i := range files {
		files[i].name = folder + "/" + files[i].name
	}
	var archive bytes.Buffer
	err = write(&archive, files, r.date)
	return folder + extension, archive.Bytes(), err
}
