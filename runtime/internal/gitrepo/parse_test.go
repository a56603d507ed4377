//go:build unix

package gitrepo

import (
	"bytes"
	"crypto"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
)

const oddConfig = "\ufeff; note\r\n[Core] bare = false # why\r\n\tflag\n[a.B]\nx = \" q \\\"\" r\\\n s\\n\n[remote \"O \\\"x\"]\n url = a;b\n\n[empty]"

func TestConfigIsReadAsGitReadsIt(t *testing.T) {
	f := newFixture(t, "")
	c, err := parseConfig(oddConfig)
	check(t, err)
	var want string
	for _, s := range c.settings {
		want += s.key() + "\n" + s.value + "\x00"
	}
	for _, text := range []string{oddConfig, formatConfig(c.settings)} {
		check(t, os.WriteFile(f.workspace+"/c", []byte(text), 0o644))
		f.equal(strings.Replace(f.host("git config -f c -lz"), "flag\x00", "flag\ntrue\x00", 1), want)
	}
}

// FuzzConfig holds that an edit changes just the settings that it is told to.
func FuzzConfig(f *testing.F) {
	f.Add(oddConfig, "[core]\nbare = true\n[b \"c\"]\nd = e")
	f.Add("[a] # c\n[b]x=1\n[b]\ny=2", "[b]\ny=2\n[a]z")
	f.Fuzz(func(t *testing.T, old, written string) {
		was, err := parseConfig(old)
		is, newErr := parseConfig(written)
		if err != nil || newErr != nil || !slices.Equal(was.shown(), was.settings) {
			return
		}
		text, _ := was.merge(was.settings, is.settings, func(setting, bool) bool { return true })
		merged, err := parseConfig(text)
		if err != nil || len(lacking(merged.settings, is.settings))+len(lacking(is.settings, merged.settings)) > 0 {
			t.Errorf("the edit gives %q (%v)", text, err)
		}
	})
}

func TestCredentialsInValues(t *testing.T) {
	for value, want := range map[string]string{
		"https://token@example.com/r": "https://example.com/r", "https://a:b@c@example.com/r?key=1": "https://example.com/r",
		"ssh://git@example.com/r": "ssh://git@example.com/r", "ssh://git:pw@example.com/r": "ssh://git@example.com/r",
		"git@example.com:a/r": "git@example.com:a/r", "me:pw@proxy.example.com:80": "proxy.example.com:80", "me@example.com": "me@example.com",
	} {
		if got, _ := (setting{"remote.a", "url", value}).shown(); got.value != want {
			t.Errorf("%s is shown as %s", value, got.value)
		}
	}
}

func FuzzIndex(f *testing.F) {
	e := entry{path: "a/b", version: version{id: strings.Repeat("i", 20)}, flags: skipWorktree, stat: strings.Repeat("\x00", statBytes)}
	f.Add(index{entries: []entry{e}, extensions: []byte("TREE\x00\x00\x00\x01x")}.format(crypto.SHA1))
	f.Fuzz(func(t *testing.T, data []byte) {
		if x, err := parseIndex(data, 20); err == nil {
			again, err := parseIndex(x.format(crypto.SHA1), 20)
			if err != nil || !slices.Equal(again.entries, x.entries) {
				t.Errorf("%v is read back as %v (%v)", x, again, err)
			}
		}
	})
}

func TestIndexDigestIgnoresARefresh(t *testing.T) {
	f := newFixture(t, "")
	digest := func(script string) string {
		sum, err := IndexDigest([]byte(f.host(script + "; cat .git/index")))
		check(t, err)
		return sum
	}
	if first := digest("true"); digest("touch -t 200001010000 a.txt; git update-index --refresh") != first || digest("chmod +x a.txt; git add .") == first {
		t.Error("the digest does not follow what is tracked")
	}
}

func TestPackedObjectsAreReadAsGitReadsThem(t *testing.T) {
	f := newFixture(t, "for i in 1 2 3 4 5 6; do seq ${i}00 > n; git add n; git commit -qm $i; done")
	for _, byOffset := range []string{"true", "false"} {
		f.contains(f.host("git -c repack.useDeltaBaseOffset="+byOffset+" repack -qadf; git verify-pack -s .git/objects/pack/*.idx"), "chain length")
		s := hostTree().store(f.workspace + "/.git")
		for line := range strings.Lines(f.host("git cat-file --batch-all-objects --batch-check")) {
			words := strings.Fields(line)
			data, err := s.read(decodeID(words[0]))
			check(t, err)
			f.equal(string(data), f.host("git cat-file "+words[1]+" "+words[0]))
		}
		s.close()
	}
}

// FuzzPack holds that no pack makes the reader crash, hang or go past its bound.
func FuzzPack(f *testing.F) {
	f.Add([]byte("\x60\x00"), []byte("\x03\x03\x91\x01\x02\x01x"))
	f.Fuzz(func(t *testing.T, data, other []byte) {
		held := func(data []byte) content {
			return content{SectionReader: io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))}
		}
		p := pack{held(other), held(data)}
		s := &store{tree: hostTree(), dir: "/none", idBytes: 20, packs: []pack{p}, opened: true}
		unpacked, _ := s.unpack(p, 0, 0)
		_, _ = s.commit(strings.Repeat("\x00", 20))
		_, _ = s.folder(strings.Repeat("\x01", 20))
		if result, _ := applyDelta(data, other); len(unpacked) > 2*maxObjectBytes || len(result) > 2*maxObjectBytes {
			t.Error("an object is past the bound")
		}
	})
}
