//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"cordon/internal/dev/ptytest"
)

func TestInitForm(t *testing.T) {
	start := func(t *testing.T) (s *ptytest.Session, file string) {
		variables, err := homeVariables(t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		command := exec.Command("cordon", "init")
		command.Dir, command.Env = t.TempDir(), append(variables, "TERM=xterm-256color")
		s = ptytest.Start(t, command, ptytest.Size{})
		s.ExpectScreen("llama.cpp")
		return s, filepath.Join(command.Dir, "agent.hcl")
	}
	t.Run("answered", func(t *testing.T) {
		s, file := start(t)
		s.Send(ptytest.Enter)
		s.ExpectScreen("as the server lists it")
		s.Send("qwen3:8b")
		s.ExpectScreen("qwen3:8b")
		s.Send(ptytest.Enter)
		s.ExpectScreen("Where the server's API is")
		s.Send(ptytest.Enter)
		s.ExpectScreen("holds the API key")
		s.Send(ptytest.Enter)
		code := s.Wait()
		text, _ := os.ReadFile(file)
		if code != 0 || !strings.Contains(string(text), "\n  id       = \"qwen3:8b\"\n  base_url = \"http://127.0.0.1:11434/v1\"\n") {
			t.Errorf("exit %d, and the file:\n%s", code, text)
		}
	})
	t.Run("interrupted", func(t *testing.T) {
		s, file := start(t)
		s.Send(ptytest.CtrlC)
		code := s.Wait()
		if _, absent := os.Stat(file); code != 130 || absent == nil {
			t.Errorf("exit %d, and the file: %v", code, absent)
		}
	})
}
