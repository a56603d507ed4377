package sandbox

import (
	"errors"
	"maps"
	"os"
	"os/exec"
	"strings"
	"testing"
)

func TestLinkSwappedInAfterTheWalkIsNotMounted(t *testing.T) {
	dir := resolve(t.TempDir())[0]
	if err := os.MkdirAll(dir+"/outside/sub", 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink("outside", dir+"/swapped"); err != nil {
		t.Fatal(err)
	}
	for _, path := range []string{dir + "/swapped", dir + "/swapped/sub"} {
		err := commandLine{new(exec.Cmd)}.mount(mounts{path: {access: readOnly}}, 0)
		if err == nil || !strings.Contains(err.Error(), "changed while") {
			t.Errorf("%s: got %v", path, err)
		}
	}
}

func TestWhatNotEveryoneMayReadIsMasked(t *testing.T) {
	dir := t.TempDir()
	if err := errors.Join(
		os.WriteFile(dir+"/open", nil, 0o600), os.Chmod(dir+"/open", 0o644), os.Chmod(dir, 0o755),
		os.WriteFile(dir+"/shadow", nil, 0o640), os.Mkdir(dir+"/private", 0o710),
	); err != nil {
		t.Fatal(err)
	}
	v := &view{mounts: maskPrivate(dir)}
	if want := (mounts{dir + "/shadow": {access: masked}, dir + "/private": {access: sparse}}); !maps.Equal(v.mounts, want) {
		t.Errorf("mounts = %v", v.mounts)
	}
}

func TestPlantedBwrapIsNotUsed(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(dir+"/bwrap", []byte("#!/bin/sh\n"), 0o755); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir)
	if path, err := Find(); err == nil {
		t.Errorf("found %s", path)
	}
}
