package audit

import (
	"bufio"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"cordon/config"
)

// listen returns a syslog server of the test's own, and a way to get its next message.
func listen(t *testing.T, network string) (address string, next func() string) {
	deadline := time.Now().Add(time.Minute)
	if network == "tcp" {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { listener.Close() })
		var messages *bufio.Reader
		return "tcp://" + listener.Addr().String(), func() string {
			if messages == nil {
				_ = listener.(*net.TCPListener).SetDeadline(deadline)
				conn, err := listener.Accept()
				if err != nil {
					t.Fatal(err)
				}
				t.Cleanup(func() { conn.Close() })
				messages = bufio.NewReader(conn)
			}
			message, _ := messages.ReadString('\n')
			return message
		}
	}
	place, scheme := "127.0.0.1:0", "udp://"
	if network == "unixgram" {
		dir, _ := os.MkdirTemp("", "syslog") // a socket's path must be short
		t.Cleanup(func() { os.RemoveAll(dir) })
		place, scheme = filepath.Join(dir, "log"), ""
	}
	conn, err := net.ListenPacket(network, place)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	_ = conn.SetDeadline(deadline)
	return scheme + conn.LocalAddr().String(), func() string {
		message := make([]byte, 8<<10)
		n, _, _ := conn.ReadFrom(message)
		return string(message[:n])
	}
}

func TestCopiesHoldTheSameLine(t *testing.T) {
	long := Record{Kind: Call}
	for i := range 60 {
		long.AddWritten(fmt.Sprint(i, strings.Repeat("字", 50)))
	}
	message := regexp.MustCompile(`^<14>.* cordon\[\d+\]: [0-9a-f]{12} \d/2 (.*)\n$`)
	for _, network := range []string{"udp", "tcp", "unixgram"} {
		if network == "unixgram" && runtime.GOOS != "linux" {
			continue // others have none, or only for small messages
		}
		dir := t.TempDir()
		address, next := listen(t, network)
		write(t, Open(dir, config.AuditCopy{File: filepath.Join(dir, "copy"), Syslog: address}), long)
		sent := message.ReplaceAllString(next(), "$1") + message.ReplaceAllString(next(), "$1") + "\n"
		line, _ := os.ReadFile(Path(dir))
		if copied, _ := os.ReadFile(filepath.Join(dir, "copy")); sent != string(line) || string(copied) != string(line) {
			t.Errorf("%s: sent %s\ncopied %s", network, sent, copied)
		}
	}
}

func TestOneFailureStopsNoOtherCopy(t *testing.T) {
	dir := t.TempDir()
	good, bad := filepath.Join(dir, "good"), filepath.Join(dir, "no", "folder")
	if err := os.Mkdir(Path(dir), 0o700); err != nil { // so the log itself fails too
		t.Fatal(err)
	}
	for _, required := range []bool{false, true} {
		err := Open(dir, config.AuditCopy{File: bad, Required: required}, config.AuditCopy{File: good}).Write(Record{Kind: Undo})
		if err == nil || errors.Is(err, ErrRequired) != required {
			t.Errorf("required: %v; got %v", required, err)
		}
	}
	if copied, _ := os.ReadFile(good); strings.Count(string(copied), `"undo"`) != 2 {
		t.Errorf("copied %s", copied)
	}
}
