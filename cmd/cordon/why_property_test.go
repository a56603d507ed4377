//go:build unix

package main

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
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

// execRules differ only in the words after the script, so that which of them is first matters.
func (t *trial) execRules() (text string) {
	patterns := []string{"sh -c *", "sh -c * *", "sh -c * x **", "sh ** y", "sh **", "* * * x*"}
	for _, i := range t.Perm(len(patterns))[:3] {
		text += fmt.Sprintf("exec %q {\nread = %s\nwrite = %s\n}\n", patterns[i], t.patterns(), t.patterns())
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

func (t *trial) configure(server string) {
	urls := func() string { return strconv.Quote(server + t.pick("", "/a", "/a/**", "/*", "/*/b", "/{a,c}/*")) }
	t.write("agent.hcl", fmt.Sprintf("deny = [%q]\n", t.pick("none", "src/deep", "**/*.txt", "to-a"))+
		"skill \"file.read\" {\ngrant { read = "+t.patterns()+" }\n}\n"+
		"skill \"file.write\" {\ngrant { write = "+t.patterns()+" }\n}\n"+
		"skill \"web.fetch\" {\ngrant {\nhttp "+urls()+" {}\nhttp "+urls()+" {}\n}\n}\n"+
		"skill \"proc.run\" {\ngrant {\n"+t.execRules()+"}\n}\n")
	t.write("../policy.hcl", "ceiling {\n"+t.pick("", "", "read = "+t.patterns(), "write = "+t.patterns(), t.execRules(), "http "+urls()+" {}")+"\n}\n")
}

func (t *trial) cordon(args ...string) (string, error) {
	cmd := exec.Command("cordon", append([]string{"--config", "agent.hcl", "--policy", "../policy.hcl", "--yes"}, args...)...)
	cmd.Dir, cmd.Env = t.workspace, t.env
	out, err := cmd.CombinedOutput()
	return string(out), err
}

// call runs a skill, and finds what it read from its output and what it wrote from the disk.
func (t *trial) call(skill string, args ...string) {
	for _, name := range trialFiles {
		t.write(name, "<"+name+">\n")
	}
	out, _ := t.cordon(append([]string{"run", skill}, args...)...) // many are denied
	for _, name := range trialFiles {
		if strings.Contains(out, "<"+name+">") {
			t.did[fmt.Sprintf("skill = %q\nread = %q", skill, name)] = true
		}
	}
	err := filepath.WalkDir(filepath.Dir(t.workspace), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(path)
		if err != nil || !strings.Contains(string(content), "changed") {
			return err
		}
		t.did[fmt.Sprintf("skill = %q\nwrite = %q", skill, path)] = true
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
	var visits sync.Map
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { visits.Store(r.URL.Path, true) }))
	defer server.Close()
	script := "for f in " + strings.Join(trialNames, " ") + "; do cat $f; echo changed > $f; done; true"
	seen := map[string]int{}
	for seed := range uint64(8) {
		root, err := filepath.EvalSymlinks(t.TempDir())
		if err != nil {
			t.Fatal(err)
		}
		tr := &trial{t, rand.New(rand.NewPCG(seed, 11)), filepath.Join(root, "workspace"), append(os.Environ(), variables...), map[string]bool{}}
		tr.configure(server.URL)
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
		for path := range visits.Range {
			tr.did[fmt.Sprintf("skill = \"web.fetch\"\nhttp = %q", fmt.Sprint(server.URL, path))] = true
		}
		visits.Clear()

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
		wanted = append(wanted, `"proc.run" read`, `"proc.run" write`)
	}
	for _, effect := range wanted {
		if seen[effect] == 0 {
			t.Errorf("no call had the effect %s, so nothing was tested of it", effect)
		}
	}
}
