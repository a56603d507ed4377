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
	scopeRegistry = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\s*@[\w.~-]+:registry\s*=$`) })
	userInURL     = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`://[^/\s"']*@`) })
)

// withoutCredentials keeps the settings of a file of "name = value" lines. It
// drops comments too, where old tokens are often left.
func withoutCredentials(data []byte) []byte {
	kept := []byte{}
	text := strings.TrimPrefix(string(data), "\ufeff")
	if strings.Contains(text, "\x00") { // UTF-16, in which no name would be known, and which no tool reads
		return kept
	}
	closer := "" // of a dropped value that goes on
	for line := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '\n' || r == '\r' }) {
		switch {
		case closer != "" && strings.Contains(line, closer):
			closer = ""
		case closer != "":
		case holdsCredential(line):
			closer = closerOf(line)
		default:
			kept = append(kept, userInURL().ReplaceAllString(line, "://")+"\n"...)
		}
	}
	return kept
}

func holdsCredential(line string) bool {
	// A value may be a table of further names.
	names := line[:strings.LastIndexByte(line, '=')+1]
	switch {
	case names == "":
		return !strings.HasPrefix(strings.TrimSpace(line), "[") && credentialKey().MatchString(line)
	case scopeRegistry().MatchString(names): // without it, npm would take a private package's name to the public registry
		return false
	}
	return credentialKey().MatchString(names)
}

// closerOf returns what ends the TOML string or list that a setting's line leaves open, or "".
func closerOf(line string) string {
	name, value, _ := strings.Cut(line, "=")
	if strings.ContainsAny(name, "#;") {
		return ""
	}
	switch value = strings.TrimSpace(value); {
	case value == `"""` || value == "'''":
		return value
	case value == "[" || strings.HasPrefix(value, `["`) && !strings.Contains(value, "]"):
		return "]"
	}
	return ""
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
		spelled := filepath.Join(v.Home, name)
		for _, path := range resolve(spelled) {
			if v.Files.Undenied(path).Cause == rights.Denied || v.mayBePlanted(spelled, path) {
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
