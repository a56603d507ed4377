package signature

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"cordon/internal/dev/testenv"
	"cordon/internal/skill/bundle"
)

// signed has ssh-keygen sign a skill with a new key, and returns that key too.
func signed(t testing.TB, keyType string, options ...string) (bundle.Files, string) {
	testenv.Require(t, "ssh-keygen")
	key := filepath.Join(t.TempDir(), "key")
	if out, err := exec.Command("ssh-keygen", "-q", "-t", keyType, "-N", "", "-C", "", "-f", key).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	files := bundle.Files{"SKILL.md": []byte("Text.")}
	files[ListFile] = List(files)
	sign := exec.Command("ssh-keygen", append([]string{"-Y", "sign", "-f", key}, options...)...)
	sign.Stdin = bytes.NewReader(files[ListFile])
	var err error
	if files[File], err = sign.Output(); err != nil {
		t.Fatal(err)
	}
	public, err := os.ReadFile(key + ".pub")
	if err != nil {
		t.Fatal(err)
	}
	return files, strings.TrimSpace(string(public))
}

func TestSignaturesOfSSHKeygen(t *testing.T) {
	for keyType, hash := range map[string]string{"ed25519": "sha512", "ecdsa": "sha256", "rsa": "sha512"} {
		files, want := signed(t, keyType, "-n", Namespace, "-O", "hashalg="+hash)
		if got, err := Signer(files); got != want {
			t.Errorf("%s: got %q, %v", keyType, got, err)
		}
		files["extra.py"] = nil
		if _, err := Signer(files); err == nil {
			t.Errorf("%s: holds with one more file", keyType)
		}
		files[ListFile] = List(files)
		if _, err := Signer(files); err == nil {
			t.Errorf("%s: holds with another list", keyType)
		}
	}
	files, _ := signed(t, "ed25519", "-n", "git")
	if _, err := Signer(files); err == nil || !strings.Contains(err.Error(), `made for "git"`) {
		t.Errorf("a signature for another purpose gives %v", err)
	}
}

func FuzzSignature(f *testing.F) {
	files, _ := signed(f, "ed25519", "-n", Namespace)
	f.Add(files[File])
	f.Add([]byte("-----BEGIN SSH SIGNATURE-----\nU1NIU0lH\n-----END SSH SIGNATURE-----\n"))
	f.Fuzz(func(t *testing.T, armored []byte) {
		if _, err := verify(armored, []byte("never signed")); err == nil {
			t.Fatal("it holds")
		}
	})
}
