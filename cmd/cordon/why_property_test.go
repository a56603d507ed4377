//go:build unix

package main

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// trialGitFile is among a repository's data.
const trialGitFile = ".git/description"

// The files of a trial, from its workspace. Each holds its own name.
var (
	trialFiles = []string{"a", "b.txt", "src/a", "src/c.txt", "src/deep/a", "out/a", ".env", "../outside/a"}
	trialLinks = map[string]string{"to-a": "src/a", "out/up": "../b.txt", "src/away": "../../outside/a", "to-new": "out/made"}
	trialNames = append([]string{"new", "out/new", "to-a", "out/up", "src/away", "to-new"}, trialFiles...)
)

// A trial is one random configuration, with what real calls did under it.
type trial struct {
	*testing.T
	*rand.Rand
	workspace string
	env       []string
	// server is a URL on the host's loopback, and port its port.
	server, port string
	// requests holds those that the server got, each as "METHOD URL".
	requests *sync.Map
	// did holds a claim for each effect, in the words of a test block.
	did map[string]bool
}

func (t *trial) pick(from ...string) string { return from[t.IntN(len(from))] }

func (t *trial) patterns() string {
	some := func() string {
		return strconv.Quote(t.pick("**", "**", "*", "a", "src/**", "src/*", "**/a", "**/*.txt", "out/", "{to-a,out/*}", ".env", "../outside/**"))
	}
	return "[" + some() + ", " + some() + "]"
}

func (t *trial) urls() string {
	return strconv.Quote(t.server + t.pick("", "/a", "/a/**", "/*", "/*/b", "/{a,c}/*"))
}

// execRules differ only in the words after the script, so that which of them is first matters.
// trust ends each of their http blocks.
func (t *trial) execRules(trust string) (text string) {
	patterns := []string{"sh -c *", "sh -c * *", "sh -c * x **", "sh ** y", "sh **", "* * * x*"}
	for _, i := range t.Perm(len(patterns))[:3] {
		text += fmt.Sprintf("exec %q {\nread = %s\nwrite = %s\n", patterns[i], t.patterns(), t.patterns())
		text += t.pick("", "git = true\n")
		text += t.pick("", "listen = ["+t.port+"]\n")
		text += t.pick("", fmt.Sprintf("http %s {\nmethods = [%q]\n%s\n}\n", t.urls(), t.pick("GET", "POST", "*"), trust))
		text += "}\n"
	}
	return text
}

func (t *trial) write(name, content string) {
	name = filepath.Join(t.workspace, name)
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

func (t *trial) configure() {
	t.write("agent.hcl", fmt.Sprintf("deny = [%q]\n", t.pick("none", "src/deep", "**/*.txt", "to-a"))+
		"skill \"file.read\" {\ngrant { read = "+t.patterns()+" }\n}\n"+
		"skill \"file.write\" {\ngrant { write = "+t.patterns()+" }\n}\n"+
		"skill \"web.fetch\" {\ngrant {\nhttp "+t.urls()+" {}\nhttp "+t.urls()+" {}\n}\n}\n"+
		"skill \"proc.run\" {\ngrant {\n"+t.execRules("trusted = true")+"}\n}\n")
	t.write("../policy.hcl", "ceiling {\n"+t.pick("", "", "read = "+t.patterns(), "write = "+t.patterns(), t.execRules(""), "http "+t.urls()+" {}")+"\n}\n")
}

func (t *trial) cordon(args ...string) (string, error) {
	cmd := exec.Command("cordon", append([]string{"--config", "agent.hcl", "--policy", "../policy.hcl", "--yes"}, args...)...)
	cmd.Dir, cmd.Env = t.workspace, t.env
	out, err := cmd.CombinedOutput()
	return string(out), err
}

// claim notes an effect, as a line of a test block.
func (t *trial) claim(skill, format string, values ...any) {
	t.did[fmt.Sprintf("skill = %q\n", skill)+fmt.Sprintf(format, values...)] = true
}

// call runs a skill, and finds what it did from its output, the server and the disk.
func (t *trial) call(skill string, args ...string) {
	for _, name := range trialFiles {
		t.write(name, "<"+name+">\n")
	}
	out, _ := t.cordon(append([]string{"run", skill}, args...)...) // many are denied
	for _, name := range trialFiles {
		if strings.Contains(out, "<"+name+">") {
			t.claim(skill, "read = %q", name)
		}
	}
	for request := range t.requests.Range {
		t.claim(skill, "http = %q", request)
	}
	t.requests.Clear()
	// The server has the port, so an attempt to publish it fails, whenever the command ends.
	if strings.Contains(out, "port "+t.port+" is not published on this machine") {
		t.claim(skill, "listen = %s", t.port)
	}
	if _, err := os.Stat(filepath.Join(t.workspace, trialGitFile)); err == nil {
		t.claim(skill, "git = true")
	}
	err := filepath.WalkDir(filepath.Dir(t.workspace), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(path)
		if err != nil || !strings.Contains(string(content), "changed") {
			return err
		}
		t.claim(skill, "write = %q", path)
		return os.Remove(path)
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestWhyAllowsWhateverARealCallCanDo(t *testing.T) {
	variables, err := homeVariables(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	var requests sync.Map
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		requests.Store(r.Method+" http://"+r.Host+r.URL.Path, true)
	}))
	defer server.Close()
	port := strconv.Itoa(server.Listener.Addr().(*net.TCPAddr).Port)
	script := "for f in " + strings.Join(trialNames, " ") + " " + trialGitFile + "; do cat $f; echo changed > $f; done; " +
		"for m in GET POST; do curl -s -X $m '" + server.URL + "/{a,a/b,c,c/b}'; done; true"
	seen := map[string]int{}
	for seed := range uint64(8) {
		root, err := filepath.EvalSymlinks(t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		tr := &trial{
			T: t, Rand: rand.New(rand.NewPCG(seed, 11)), workspace: filepath.Join(root, "workspace"), env: append(os.Environ(), variables...),
			server: server.URL, port: port, requests: &requests, did: map[string]bool{},
		}
		tr.configure()
		for name, content := range map[string]string{"HEAD": "ref: refs/heads/main\n", "config": "", "objects/info/packs": "", "refs/heads/.keep": ""} {
			tr.write(".git/"+name, content)
		}
		for link, target := range trialLinks {
			tr.write(filepath.Join(filepath.Dir(link), "a"), "")
			if err := os.Symlink(target, filepath.Join(tr.workspace, link)); err != nil {
				t.Fatal(err)
			}
		}
		for range 4 {
			tr.call("file.read", tr.pick(trialNames...))
			tr.call("file.write", tr.pick(trialNames...), "changed")
		}
		for _, words := range []string{"", "x", "z y", "x y z"} {
			tr.call("proc.run", append([]string{"--", "sh", "-c", script}, strings.Fields(words)...)...)
		}
		for range 2 {
			tr.call("web.fetch", server.URL+tr.pick("/a", "/a/b", "/c/b", "/c/../a", "/c"))
		}

		var claims strings.Builder
		for claim := range tr.did {
			fmt.Fprintf(&claims, "test %q {\n%s\nexpect = \"allow\"\n}\n", claim, claim)
			words := strings.Fields(claim)
			seen[words[2]+" "+words[3]]++
		}
		tr.write("../claims.hcl", claims.String())
		if out, err := tr.cordon("--policy", "../claims.hcl", "test"); err != nil && len(tr.did) > 0 {
			t.Errorf("seed %d: %v\n%s", seed, err, out)
		}
	}
	t.Log(seen)
	wanted := []string{`"file.read" read`, `"file.write" write`, `"web.fetch" http`}
	if _, err := exec.LookPath("bwrap"); err == nil || os.Getenv("CI") != "" {
		wanted = append(wanted, `"proc.run" read`, `"proc.run" write`, `"proc.run" http`, `"proc.run" git`, `"proc.run" listen`)
	}
	for _, effect := range wanted {
		if seen[effect] == 0 {
			t.Errorf("no call had the effect %s, so nothing was tested of it", effect)
		}
	}
}
