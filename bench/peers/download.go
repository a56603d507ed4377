package main

import (
	"encoding/pem"
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"

	"cordon/bench/internal/scratch"
	"cordon/bench/internal/timing"
)

const (
	megabyte     = 1_000_000
	downloadSize = 200 * megabyte
)

const downloadSettings = `secret "site" {
  env = "SITE_TOKEN"
}

skill "proc.run" {
  grant {
    ask = []
    exec "curl **" {
      http %q {
        trusted = true
        headers = { Authorization = "Bearer ${secret.site}" }
      }
      http %q { trusted = true }
    }
  }
}
`

// A site serves /SIZE and /private/SIZE over TLS on loopback.
type site struct {
	*httptest.Server
	authority string
	// When the last byte is sent, peakKB is read for the process whose id is watched.
	watched, peakKB atomic.Int64
}

func (b *bench) startSite() (*site, error) {
	s := &site{authority: filepath.Join(b.dir, "site.crt")}
	noise := make([]byte, megabyte)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise) // cannot fail
	s.Server = httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		size, _ := strconv.Atoi(filepath.Base(r.URL.Path))
		w.Header().Set("Content-Length", strconv.Itoa(size))
		for left := size; left > 0; left -= megabyte {
			if left == megabyte {
				s.peakKB.Store(peakMemory(s.watched.Load()))
			}
			if _, err := w.Write(noise); err != nil {
				return
			}
		}
	}))
	return s, scratch.Write(s.authority, string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.Certificate().Raw})))
}

func peakMemory(pid int64) (kilobytes int64) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), "VmHWM:")
	_, _ = fmt.Sscan(rest, &kilobytes) // 0 if no process is watched
	return kilobytes
}

func (b *bench) download() ([]row, error) {
	if runtime.GOOS != "linux" || b.find("curl") == "" || b.find("bwrap") == "" {
		return nil, nil
	}
	s, err := b.startSite()
	if err != nil {
		return nil, err
	}
	defer s.Close()
	home, err := scratch.NewHome(filepath.Join(b.dir, "downloader"), fmt.Sprintf(downloadSettings, s.URL+"/private/*", s.URL+"/*"))
	if err != nil {
		return nil, err
	}
	fetch := func(before []string, folder string, size int, env ...string) func() error {
		argv := append(before[:len(before):len(before)], "curl", "-sSf", "-o", os.DevNull, "-w", "%{size_download}", fmt.Sprint(s.URL, folder, size))
		return scratch.Expect(strconv.Itoa(size), func() (string, error) {
			var out strings.Builder
			cmd := exec.Command(argv[0], argv[1:]...)
			cmd.Dir, cmd.Env = home.Workspace, append(append(home.Env(), "CURL_CA_BUNDLE="+s.authority), env...)
			cmd.Stdout, cmd.Stderr = &out, os.Stderr
			if err := cmd.Start(); err != nil {
				return "", err
			}
			s.watched.Store(int64(cmd.Process.Pid))
			err := cmd.Wait()
			return strings.TrimSpace(out.String()), err
		})
	}
	run, token := []string{b.program("cordon"), "--policy", home.Policy, "run", "proc.run", "--"}, "SITE_TOKEN=tok_4f9Qw2LmZx81RbT6yHc0"
	direct := &timing.Contender{Name: "curl alone", Call: fetch(nil, "/", downloadSize)}
	plain := &timing.Contender{Name: "Cordon", Call: fetch(run, "/", downloadSize)}
	searched := &timing.Contender{Name: "Cordon with a secret", Call: fetch(run, "/private/", downloadSize, token)}
	if err := b.race(plain, searched, direct); err != nil {
		return nil, err
	}
	var peaks []string
	for _, size := range []int{downloadSize / 10, downloadSize, downloadSize * 10} {
		if err := fetch(run, "/private/", size, token)(); err != nil {
			return nil, err
		}
		peaks = append(peaks, fmt.Sprintf("%d MiB for %d MB", s.peakKB.Load()>>10, size/megabyte))
	}
	b.notes = append(b.notes, "The host's peak memory in a download with a secret was "+strings.Join(peaks, ", ")+".")
	return []row{
		{work: "`curl` of 200 MB over TLS on loopback, whole process", cordon: plain, peer: direct, atMost: 1.5},
		{work: "The same, searched for a secret", cordon: searched, peer: direct, atMost: 1.5},
	}, nil
}
