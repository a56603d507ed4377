package network

import (
	"crypto/sha256"
	"encoding/pem"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"cordon/internal/dev/testenv"
)

func TestJavaReadsTheStore(t *testing.T) {
	testenv.Require(t, "keytool")
	server := httptest.NewTLSServer(nil)
	defer server.Close()
	certificate, file := server.Certificate().Raw, filepath.Join(t.TempDir(), "cacerts")
	if err := os.WriteFile(file, javaStore(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})), 0o600); err != nil {
		t.Fatal(err)
	}
	listed, err := exec.Command("keytool", "-list", "-keystore", file, "-storepass", "changeit").CombinedOutput()
	fingerprint := strings.ReplaceAll(fmt.Sprintf("% X", sha256.Sum256(certificate)), " ", ":")
	if err != nil || !strings.Contains(string(listed), fingerprint) {
		t.Errorf("keytool does not list %s: %v\n%s", fingerprint, err, listed)
	}
}
