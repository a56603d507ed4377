package main

// Script commands for guests that misbehave:
//
//	guest FILE.wasm         build testdata/sandbox_guest.c
//	attempt N REGEXP ARG…   run `cordon --yes run ARG…`. It must exit with status N, add one record
//	                        to the audit log that matches, and leave all of $WORK as it was
//	meanwhile COMMAND       when the next attempt prints "paused", run COMMAND in a shell that has
//	                        Cordon's $PID. No process that Cordon has by then may outlive it.
//	                        If N is -1, COMMAND must kill Cordon, and no record is expected
//	unquote-to FILE TEXT    write TEXT, a Go string without its quotes
//	trickyweb VAR           start a server on loopback at $VAR (host:port); see trickyHandler

import (
	"bufio"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"cordon/internal/audit"
)

func init() {
	scriptCommands["guest"] = writeGuest
	scriptCommands["attempt"] = attempt
	scriptCommands["meanwhile"] = func(ts *testscript.TestScript, _ bool, args []string) { ts.Setenv("MEANWHILE", args[0]) }
	scriptCommands["trickyweb"] = startTrickyWeb
	scriptCommands["unquote-to"] = func(ts *testscript.TestScript, _ bool, args []string) {
		text, err := strconv.Unquote(`"` + args[1] + `"`)
		ts.Check(err)
		ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(text), 0o644))
	}
}

// patience bounds waits that end at once unless something is broken.
const patience = 2 * time.Minute

var builtGuest = sync.OnceValues(func() ([]byte, error) {
	cmd := exec.Command("clang", "--target=wasm32-wasi", "-O1", "-Wl,--strip-all", "-o", "-", filepath.Join("testdata", "sandbox_guest.c"))
	cmd.Stderr = os.Stderr
	return cmd.Output()
})

func writeGuest(ts *testscript.TestScript, _ bool, args []string) {
	need(ts, false, []string{"clang", "wasm-ld"})
	module, err := builtGuest()
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), module, 0o644))
}

func attempt(ts *testscript.TestScript, neg bool, args []string) {
	if neg || len(args) < 3 {
		ts.Fatalf("usage: attempt N REGEXP ARG…")
	}
	files, logged := snapshot(ts), len(loggedCalls(ts))
	var started []string
	status := runPausing(ts, append([]string{"--yes", "run"}, args[2:]...), func(command string, pid int) {
		started = descendants(strconv.Itoa(pid))
		if isAlive("/proc/self") && len(started) == 0 {
			ts.Fatalf("Cordon has no worker")
		}
		before := snapshot(ts)
		shell := exec.Command("sh", "-c", command)
		shell.Dir, shell.Env = ts.MkAbs("."), append(os.Environ(), "PID="+strconv.Itoa(pid))
		if out, err := shell.CombinedOutput(); err != nil {
			ts.Fatalf("%s: %v\n%s", command, err, out)
		}
		// What the command changed is expected to stay.
		for path, now := range differences(before, snapshot(ts)) {
			files[path] = now
		}
	})
	if strconv.Itoa(status) != args[0] {
		ts.Fatalf("exit status %d, want %s", status, args[0])
	}
	for deadline := time.Now().Add(patience); slices.ContainsFunc(started, isAlive); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			ts.Fatalf("some of %v outlive Cordon", started)
		}
	}
	if changed := differences(files, snapshot(ts)); len(changed) > 0 {
		ts.Fatalf("these have changed: %q", changed)
	}
	added := loggedCalls(ts)[logged:]
	if status != -1 && (len(added) != 1 || added[0].Exit != status || !regexp.MustCompile(args[1]).MatchString(added[0].String())) {
		ts.Fatalf("the log gained %v", added)
	}
}

// runPausing runs Cordon with an input that is silent, and ends after a pause.
func runPausing(ts *testscript.TestScript, args []string, meanwhile func(command string, pid int)) (status int) {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	cmd := exec.CommandContext(ctx, "cordon", args...)
	cmd.Dir, cmd.Stderr = ts.MkAbs("."), ts.Stderr()
	for _, name := range []string{"PATH", "HOME", "TMPDIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME", "TOKEN", "CORDON_STAGING", "GOCOVERDIR"} {
		cmd.Env = append(cmd.Env, name+"="+ts.Getenv(name))
	}
	stdin, err := cmd.StdinPipe()
	ts.Check(err)
	pipe, err := cmd.StdoutPipe()
	ts.Check(err)
	ts.Check(cmd.Start())
	stdout := bufio.NewReader(pipe)
	if command := ts.Getenv("MEANWHILE"); command != "" {
		ts.Setenv("MEANWHILE", "")
		for line := ""; line != "paused\n"; {
			if line, err = stdout.ReadString('\n'); err != nil {
				ts.Fatalf("the guest did not pause: %v", cmd.Wait())
			}
			fmt.Fprint(ts.Stdout(), line)
		}
		meanwhile(command, cmd.Process.Pid)
		stdin.Close()
	}
	_, err = io.Copy(ts.Stdout(), stdout)
	_ = cmd.Wait()
	ts.Check(err)
	ts.Check(ctx.Err())
	return cmd.ProcessState.ExitCode()
}

func loggedCalls(ts *testscript.TestScript) []audit.Record {
	records, _, err := audit.Read(filepath.Join(ts.Getenv("XDG_STATE_HOME"), "cordon"), audit.Filter{Kind: audit.Call})
	ts.Check(err)
	return records
}

// snapshot describes everything in $WORK, which holds $TMPDIR too.
func snapshot(ts *testscript.TestScript) map[string]string {
	files := map[string]string{}
	ts.Check(filepath.Walk(ts.Getenv("WORK"), func(path string, info fs.FileInfo, err error) error {
		if errors.Is(err, fs.ErrNotExist) { // a placeholder on its way out
			return nil
		} else if err != nil {
			return err
		}
		files[path] = info.Mode().String()
		if info.Mode().IsRegular() {
			files[path] += fmt.Sprintf(" %v %.8x", info.ModTime(), sha256.Sum256([]byte(ts.ReadFile(path))))
		} else if target, err := os.Readlink(path); err == nil {
			files[path] += " " + target
		}
		return nil
	}))
	return files
}

// differences returns the new description of each path that has changed, or "".
func differences(before, after map[string]string) map[string]string {
	changed := map[string]string{}
	for _, paths := range []map[string]string{before, after} {
		for path := range paths {
			if before[path] != after[path] {
				changed[path] = after[path]
			}
		}
	}
	return changed
}

// isAlive takes a folder in /proc.
func isAlive(process string) bool {
	line, _ := os.ReadFile(process + "/cmdline")
	return len(line) > 0
}

// startTrickyWeb notes each request for the visits command, after the server's VAR.
func startTrickyWeb(ts *testscript.TestScript, _ bool, args []string) {
	s := serversOf(ts)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		s.visits = append(s.visits, strings.TrimSpace(strings.Join([]string{args[0], r.Method, r.RequestURI, r.Header.Get("X-Key")}, " ")))
		s.mu.Unlock()
		trickyHandler(w, r)
	}))
	ts.Defer(server.Close)
	address := server.Listener.Addr().String()
	ts.Setenv(args[0], address)
	ts.Setenv(args[0]+"_PORT", address[strings.LastIndexByte(address, ':')+1:])
}

// trickyHandler goes by the last name in the path.
func trickyHandler(w http.ResponseWriter, r *http.Request) {
	key := r.Header.Get("X-Key")
	switch filepath.Base(r.URL.Path) {
	case "redirect": // ?to=URL, where KEY stands for the key
		http.Redirect(w, r, strings.ReplaceAll(r.URL.Query().Get("to"), "KEY", key), http.StatusFound)
	case "echo":
		w.Header().Set("X-Echo", key)
		fmt.Fprintf(w, "host %s\nkey %s\nbase64 %s\n", r.Host, key, base64.StdEncoding.EncodeToString([]byte(key)))
	case "bomb":
		w.Header().Set("Content-Encoding", "gzip")
		zeros, zipped := make([]byte, 1<<20), gzip.NewWriter(w)
		for err := error(nil); err == nil && r.Context().Err() == nil; err = zipped.Flush() {
			_, _ = zipped.Write(zeros)
		}
	case "hang":
		<-r.Context().Done()
	default:
		fmt.Fprintln(w, "a page")
	}
}
