package keeper

import (
	"io"
	"os"
	"testing"
	"time"

	"cordon/internal/dev/testenv"
)

func TestWhatAProgramStartedEndsWithIt(t *testing.T) {
	k, err := Start(t.TempDir())
	if err != nil {
		testenv.Missing(t, err.Error())
	}
	defer k.Close()
	output, theirs, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	defer output.Close()
	child, err := k.Launch(Launch{Path: "/bin/sh", Args: []string{"sh", "-c", "sleep 90 &"}}, []*os.File{theirs, theirs, theirs})
	theirs.Close()
	if err != nil {
		t.Fatal(err)
	}
	defer child.Close()
	_ = output.SetReadDeadline(time.Now().Add(time.Minute))
	if text, err := io.ReadAll(output); err != nil || len(text) > 0 {
		t.Errorf("the pipe is still held: %q, %v", text, err)
	}
}
