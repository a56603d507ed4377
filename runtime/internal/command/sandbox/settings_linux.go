package sandbox

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"cordon/runtime/internal/command/overlay"
	"cordon/runtime/rights"
)

const maxSettingsBytes = 1 << 20

// homeSettings are the files in the home in which people set up their toolchains.
var homeSettings = []string{
	".npmrc", ".config/pip/pip.conf", ".pip/pip.conf", ".config/uv/uv.toml", ".config/go/env", ".cargo/config.toml", ".tool-versions",
}

var (
	credentialKey = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)auth|token|pass|secret|credential|key|cert\b|otp|user_?name|email|^\s*[#;]`)
	})
	userInURL = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`://[^/\s"']*@`) })
)

// withoutCredentials keeps the settings of a file of "name = value" lines. It
// drops comments too, where old tokens are often left.
func withoutCredentials(text []byte) []byte {
	kept := []byte{}
	text = bytes.TrimPrefix(text, []byte("\ufeff"))
	for line := range strings.FieldsFuncSeq(string(text), func(r rune) bool { return r == '\n' || r == '\r' }) {
		// A value may be a table of further names.
		names := line[:strings.LastIndexByte(line, '=')+1]
		isSection := names == "" && strings.HasPrefix(strings.TrimSpace(line), "[")
		if isSection || !credentialKey().MatchString(names) && (names != "" || !credentialKey().MatchString(line)) {
			kept = append(kept, userInURL().ReplaceAllString(line, "://")+"\n"...)
		}
	}
	return kept
}

// standIn returns what the command finds in place of a file that it may not read,
// or nil. Without its .npmrc, a project's `ignore-scripts` would not hold.
func (v *view) standIn(draft overlay.View, path string) []byte {
	if filepath.Base(path) != ".npmrc" || v.Files.Read(path).Cause != rights.DeniedDefault || v.granted(filepath.Dir(path), true) < readOnly {
		return nil
	}
	file, err := draft.Open(draft.Find(path))
	if err != nil {
		return nil
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, maxSettingsBytes))
	if err != nil {
		return nil
	}
	return withoutCredentials(text)
}

// addSettings copies the toolchains' settings into the sandbox's home, unless a person's deny covers them.
func (v *view) addSettings() {
	for _, name := range homeSettings {
		for _, path := range resolve(filepath.Join(v.Home, name)) {
			if v.Files.Undenied(path).Cause == rights.Denied || within(v.Files.Workspace, path) {
				continue
			}
			if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() > maxSettingsBytes {
				continue
			}
			if text, err := os.ReadFile(path); err == nil {
				v.give("~/"+name, withoutCredentials(text))
			}
		}
	}
}

// isCertificateBundle reports whether a file holds only certificates and comments. It is false when in doubt.
func isCertificateBundle(path string) bool {
	info, err := os.Lstat(path)
	if os.IsNotExist(err) { // a command has just installed it into the draft
		return true
	} else if err != nil || !info.Mode().IsRegular() || info.Size() > 4*maxSettingsBytes {
		return false
	}
	text, err := os.ReadFile(path)
	inside := false
	for line := range strings.Lines(string(text)) {
		switch line = strings.TrimSpace(line); {
		case line == "-----BEGIN CERTIFICATE-----":
			inside = true
		case line == "-----END CERTIFICATE-----":
			inside = false
		case strings.Contains(line, "-----BEGIN"), !inside && line != "" && line[0] != '#':
			return false
		}
	}
	return err == nil && !inside && bytes.Contains(text, []byte("-----END CERTIFICATE-----"))
}
