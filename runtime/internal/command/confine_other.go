//go:build !linux

package command

import (
	"context"
	"errors"
)

var errNotLinux = errors.New("bubblewrap runs only on Linux")

// A Stage stages nothing on this system.
type Stage struct{}

// NewStage returns a Stage.
func NewStage(string) *Stage { return &Stage{} }

// Refresh does nothing.
func (*Stage) Refresh([]string) {}

// TryOverlay fails.
func (*Stage) TryOverlay(string) error { return errNotLinux }

// HasKeeper is false.
func (*Stage) HasKeeper() bool { return false }

// Close does nothing.
func (*Stage) Close() {}

// Prepare does nothing.
func (Options) Prepare() {}

// CapsProcesses is false on this system.
func CapsProcesses() bool { return false }

func findBwrap() (string, error) { return "", errNotLinux }

func (Options) unstaged(string) error { return errNotLinux }

func (Options) folderExists(string) bool { return false }

func (l *launch) startConfined(context.Context, string) (*process, error) { return nil, errNotLinux }
