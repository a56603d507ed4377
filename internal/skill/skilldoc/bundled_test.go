package skilldoc

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"
)

func TestReadBundled(t *testing.T) {
	root := t.TempDir()
	outside := write(t, root, "outside.txt", "private")
	for name, text := range map[string]string{"ref/guide.md": "a\r\nb", ".env": "private", "logo.png": "\x00private", "big": strings.Repeat("x", MaxFileBytes+1)} {
		write(t, root, "skill/"+name, text)
	}
	for name, target := range map[string]string{"out": outside, "up": "..", "innocent": ".env", "guide": "ref/guide.md"} {
		link(t, target, filepath.Join(root, "skill", name))
	}
	link(t, "skill", filepath.Join(root, "linked"))
	doc := Doc{Name: "s", Dir: filepath.Join(root, "linked")}
	allow := func(name string) bool { return !strings.HasPrefix(name, ".env") }

	for _, name := range []string{"ref/guide.md", "./ref/../ref/guide.md", "guide"} {
		if text, err := ReadBundled(doc, name, allow); text != "a\nb" || err != nil {
			t.Errorf("%s: got %q, %v", name, text, err)
		}
	}
	for _, name := range []string{"../outside.txt", "../absent", outside, "out", "up/outside.txt", ".env", ".env.absent", "ref/../.env", "innocent"} {
		if text, err := ReadBundled(doc, name, allow); text != "" || !errors.Is(err, ErrDenied) {
			t.Errorf("%s: got %q, %v", name, text, err)
		}
	}
	for name, want := range map[string]string{"logo.png": "not a text file", "big": "larger than the limit", "ref": "not a regular file"} {
		if text, err := ReadBundled(doc, name, allow); text != "" || err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %.20q, %v", name, text, err)
		}
	}
	if _, err := ReadBundled(Doc{}, "bundled.go", allow); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a skill without a folder: got %v", err)
	}
}
