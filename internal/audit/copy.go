package audit

import (
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"syscall"
	"time"
	"unicode/utf8"
)

const (
	syslogTimeout = 2 * time.Second
	// syslogRest keeps a server that is down from holding up every record.
	syslogRest = 30 * time.Second
	// syslogPriority is the facility "user" with the severity "info".
	syslogPriority = 1<<3 | 6
	// syslogPart leaves room for the header in the 8 KiB at which servers cut a message.
	syslogPart = 7000
)

// appendToCopy needs no right to read the file, so that users can share one.
func appendToCopy(path string, line []byte) error {
	// O_NONBLOCK keeps a named pipe without a reader from stopping Cordon.
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE|syscall.O_NONBLOCK, 0o600)
	if err != nil {
		return err
	}
	_, err = f.Write(line)
	return errors.Join(err, f.Close())
}

func (l *Log) sendUnlessSilent(address string, r Record, line []byte) error {
	if time.Since(l.silent[address]) < syslogRest {
		return fmt.Errorf("%s did not answer a moment ago", address)
	}
	err := sendToSyslog(address, r, line)
	if os.IsTimeout(err) {
		l.silent[address] = time.Now()
	}
	return err
}

// sendToSyslog takes a socket's path, or udp:// or tcp:// with a host and port.
// Package log/syslog has no timeouts, and is not there on Windows.
func sendToSyslog(address string, r Record, line []byte) error {
	header := fmt.Sprintf("<%d>%s %s", syslogPriority, r.Time.Format(time.RFC3339), r.Machine)
	network, place, remote := strings.Cut(address, "://")
	if !remote { // a local daemon adds the machine's name, and knows only the old form of a time
		network, place = "unixgram", address
		header = fmt.Sprintf("<%d>%s", syslogPriority, r.Time.Local().Format(time.Stamp))
	}
	conn, err := net.DialTimeout(network, place, syslogTimeout)
	if err != nil {
		return err
	}
	defer conn.Close()
	if err := conn.SetDeadline(time.Now().Add(syslogTimeout)); err != nil {
		return err
	}
	for _, message := range syslogMessages(line) {
		if _, err := fmt.Fprintf(conn, "%s cordon[%d]: %s\n", header, os.Getpid(), message); err != nil {
			return err
		}
	}
	return nil
}

// syslogMessages cuts a long record into parts, each labelled with the start of its hash.
func syslogMessages(line []byte) []string {
	rest := strings.TrimSuffix(string(line), "\n")
	if len(rest) <= syslogPart {
		return []string{rest}
	}
	_, hash := unseal([]byte(rest))
	var parts []string
	for rest != "" {
		part := head(rest, syslogPart)
		parts = append(parts, part)
		rest = rest[len(part):]
	}
	for i, part := range parts {
		parts[i] = fmt.Sprintf("%.12s %d/%d %s", hash, i+1, len(parts), part)
	}
	return parts
}

// head returns at most size bytes of s, in whole characters.
func head(s string, size int) string {
	if len(s) <= size {
		return s
	}
	for size > 0 && !utf8.RuneStart(s[size]) {
		size--
	}
	return s[:size]
}
