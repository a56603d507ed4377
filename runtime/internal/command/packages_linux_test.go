package command

import (
	"os"
	"testing"

	"cordon/internal/dev/testenv"
	"cordon/runtime/rights"
)

func TestOnlyAnInstallerReplacesWhatIsDeniedInPackages(t *testing.T) {
	f := newStaged(t)
	f.prints(`mkdir -p node_modules/a/.ssh && cd node_modules/a && echo PRIVATE | tee key.pem .ssh/id >.env && touch AGENTS.md`, "")
	f.prints("ls -A node_modules/a", "AGENTS.md\n")
	f.refuses("echo x >node_modules/a/.env", "echo x >node_modules/a/AGENTS.md", "rm -r node_modules", "cd node_modules/a; mkdir .ssh; touch .ssh/new")

	f.rule.HTTP = []rights.HTTPRule{{Pattern: "https://example.com/**"}}
	f.prints("echo x >node_modules/a/.env", "")
	f.prints("rm -r node_modules", "")
	f.holdsOnly("readme")

	f.write(".ssh/node_modules/a", "PRIVATE", "secrets/node_modules/a", "PRIVATE")
	f.refuses("mkdir -p .ssh/node_modules; echo x >.ssh/node_modules/a", "mkdir -p secrets/node_modules; echo x >secrets/node_modules/a")
}

func TestAVirtualEnvironmentsCertificatesAreReadable(t *testing.T) {
	confinedWays(t, func(_ *testing.T, f *fixture) {
		const dir = "venv/site-packages/a/"
		const bundle = "# Issuer: A\r\n-----BEGIN CERTIFICATE-----\r\nAAAA\r\n-----END CERTIFICATE-----\r\n"
		f.write(dir+"cacert.pem", bundle, dir+"AGENTS.md", "", dir+"note.pem", bundle+"PRIVATE\n",
			dir+"key.pem", bundle+"# -----BEGIN PRIVATE KEY-----\n", "node_modules/a/ca.pem", bundle, "ca.pem", bundle)
		f.prints("cat "+dir+"cacert.pem", bundle)
		f.refuses("cat "+dir+"key.pem", "cat "+dir+"note.pem", "cat node_modules/a/ca.pem", "cat ca.pem",
			"echo x >>"+dir+"cacert.pem", "echo x >>"+dir+"AGENTS.md")
	})
}

func TestRunningPythonIsNoChange(t *testing.T) {
	f := newStaged(t)
	if _, err := os.Stat("/usr/bin/python3"); err != nil {
		testenv.Missing(t, err.Error())
	}
	f.CacheDir = t.TempDir()
	f.write("lib.py", "print('imported')\n")
	f.prints("python3 -Sc 'import lib'", "imported\n")
	f.holdsOnly("lib.py", "readme")
}
