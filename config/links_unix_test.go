//go:build unix

package config_test

import (
	"fmt"
	"os"
	"testing"
)

func TestWhoseLinksAPatternFollows(t *testing.T) {
	m := newMachine(t)
	m.write("real/a", "")
	link, file, isRoot := m.path("link"), m.path("real/a"), os.Getuid() == 0
	m.must(os.Symlink("real", link))
	m.named(fmt.Sprintf("skill \"s\" {\ngrant { read = [%q] }\n}\nskill \"all\" {\ngrant { read = [\"/**\"] }\n}", link+"/"))
	if !reads(m.load(), "s", file) {
		t.Error("a grant does not follow the user's own link")
	}
	m.policies(fmt.Sprintf("ceiling { read = [%q] }", link+"/**"))
	if reads(m.load(), "all", file) != isRoot {
		t.Error("a ceiling must follow root's link, and no other")
	}
	if isRoot {
		m.must(os.Lchown(link, 12345, 12345))
		if c := m.load(); reads(c, "all", file) || len(c.Rights("s", nil).Grant.Read) != 1 {
			t.Error("another user's link is followed")
		}
	}
}
