package config

import (
	"errors"
	"net/url"
	"path/filepath"
	"strings"

	"cordon/internal/base/hostpath"
	"cordon/runtime/rights"
)

// AuditCopy is a policy's wish for a second copy of each audit record.
type AuditCopy struct {
	// File is absolute, or empty.
	File string
	// Syslog is a socket's path, udp://HOST:PORT or tcp://HOST:PORT, or empty.
	Syslog string
	// Required refuses a call that can write, run or send unless its start is copied.
	Required bool
	Origin   string
}

func (l *loader) audit(b *block) {
	a := AuditCopy{
		File: parsed(b, "file", l.hostPath), Syslog: parsed(b, "syslog", parseSyslog),
		Required: b.boolean("required", false), Origin: b.origin(),
	}
	if !b.has("file") && !b.has("syslog") {
		b.Fail(b.at, "The audit block names no place for the copy", "Set file, syslog or both.")
	}
	if a.File != "" { // as secret as the log itself
		for _, spelling := range []string{a.File, hostpath.Resolved(a.File)} {
			l.cfg.Deny = append(l.cfg.Deny, rights.PathRule{Pattern: rights.Literal(filepath.ToSlash(spelling)), Origin: a.Origin})
		}
	}
	l.cfg.AuditCopies = append(l.cfg.AuditCopies, a)
}

func parseSyslog(text string) (string, error) {
	if strings.HasPrefix(text, "/") {
		return text, nil
	}
	u, err := url.Parse(text)
	if err == nil && (u.Scheme == "udp" || u.Scheme == "tcp") && u.Hostname() != "" && u.Port() != "" && strings.Trim(u.Path, "/") == "" {
		return u.Scheme + "://" + u.Host, nil
	}
	return "", errors.New(`write a socket's path, such as "/dev/log", or "udp://HOST:PORT" or "tcp://HOST:PORT"`)
}
