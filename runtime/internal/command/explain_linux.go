package command

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"cordon/runtime/rights"
)

const (
	maxExplainedBytes = 32 << 10
	maxCauses         = 3
)

// The notes rest on the command's own output and on the sandbox's layout. None
// looks at the host, so none tells what exists outside the sandbox.
var signs = sync.OnceValue(func() (s struct{ missing, path, readOnly, full, filtered, foreign, refused, loopback, socket, offline *regexp.Regexp }) {
	s.missing = regexp.MustCompile(`(?i)no such file|not found|ENOENT|cannot (open|find|access|stat)|could not (open|find|read|load)|does not exist|permission denied|bad interpreter|does not appear to be a git repository`)
	s.path = regexp.MustCompile(`(?:^|[\s'"=:(\x60]|file://)(/[^/\s'":,;()\x60][^\s'":,;()\x60]*)`)         // and no URL's //host
	s.readOnly = regexp.MustCompile(`(?i)read-only file system|EROFS|ENOENT.* mkdir '/.*/lib/node_modules`) // the last is how npm -g puts it
	s.filtered = regexp.MustCompile(`(?i)(ptrace|unshare|namespace|keyctl|io_uring|perf_event|bpf).*(not permitted|not implemented|EPERM|ENOSYS)|LeakSanitizer has encountered a fatal error|No usable sandbox`)
	s.foreign = regexp.MustCompile(`(?i)value too large for defined data type|EOVERFLOW|renaming .* failed: Invalid cross-device link`)
	s.refused = regexp.MustCompile(`(?i)connection refused|ECONNREFUSED|(failed to|couldn't|could not|can't) connect`)
	s.loopback = regexp.MustCompile(`localhost|127\.0\.0\.1|::1\b|ConnectionRefusedError`) // Python names no address, but nothing else refuses here
	s.socket = regexp.MustCompile(`(?i)connect.*(unix://|/run/\S+\.sock\b|socket "/)`)
	s.full = regexp.MustCompile(`(?i)no space left on device`)
	s.offline = regexp.MustCompile(`(?i)network is unreachable|ENETUNREACH|EAI_AGAIN|ENOTFOUND|name resolution|(not|n't) resolve|no such host|dial (tcp|udp)|dns error|UnknownHost`)
	return s
})

// explain tells how the sandbox may have made the command fail. What a grant could
// show goes to the supervisor, who can say how. The rest is added to the output.
func (p *process) explain(box confined) {
	output, _ := p.output.contents()
	var notes []string
	for line := range strings.Lines(string(output[max(0, len(output)-maxExplainedBytes):])) {
		if d, found := p.withheldIn(line, box); found && !slices.Contains(p.withheld, d) && len(p.withheld) < maxCauses {
			p.withheld = append(p.withheld, d)
		}
		if note := cmp.Or(p.wallIn(line), p.temporaryIn(line, box), gitLacks(line)); note != "" && !slices.Contains(notes, note) {
			notes = append(notes, note)
			p.note(note)
		}
	}
}

// wallIn tells of a part of the sandbox that line has met.
func (p *process) wallIn(line string) string {
	switch s := signs(); {
	case s.readOnly.MatchString(line):
		return p.unwritable(line)
	case s.filtered.MatchString(line):
		return "the sandbox refuses new namespaces, tracing other processes, keyrings and io_uring, and no grant allows them. " +
			"Turn the program's own sandbox or tracer off (Chromium: --no-sandbox; ASAN_OPTIONS=detect_leaks=0), or run it yourself."
	case s.full.MatchString(line):
		return "/tmp and the home are in memory, and each holds the lesser of command_memory and command_disk. If the disk is not full, raise those in the skill's limits."
	case s.socket.MatchString(line):
		return "the machine's own sockets, such as Docker's, lead nowhere in the sandbox. Reach the service over TCP, or run this yourself."
	case p.offline != nil && (s.offline.MatchString(line) || s.refused.MatchString(line)):
		return p.whyOffline()
	case s.refused.MatchString(line) && s.loopback.MatchString(line) && !p.Network:
		return "localhost here is the sandbox's own, with only this conversation's commands and jobs on it. For a server of the machine's, " +
			`put http "http://localhost:PORT" {} (or https) in the exec block; for one that is not HTTP, such as a database, network = true.`
	case s.foreign.MatchString(line) && p.question.Staged:
		return "a staged command cannot change a file that belongs to another user or group. " +
			"Make it yours with chown, or start Cordon with " + stagingVariable + "=off, which asks first and writes at once."
	}
	return ""
}

// gitLacks tells what git has of the person only outside the sandbox.
func gitLacks(line string) string {
	has := func(text string) bool { return strings.Contains(line, text) }
	switch {
	case has("failed to sign the data"), has("Couldn't load public key"):
		return "a command has none of your keys, so git cannot sign. Pass --no-gpg-sign, or commit yourself."
	case has("Host key verification failed"), has("Permission denied (publickey"), has("ssh: Could not resolve"), has("ssh: connect to host"), has("could not read Username"):
		return "a command has none of your keys or passwords. Use an https address, with an http block whose headers supply the credential, or run this yourself."
	case has("Please tell me who you are"):
		return "a command's home is discarded, so `git config --global` is lost. Leave out --global, or run that yourself."
	case has("Aborting commit due to empty commit message"):
		return "a command has no editor; give the message with -m."
	}
	return ""
}

// temporaryIn tells of a file that line misses in /tmp, and that the command's own words name.
func (p *process) temporaryIn(line string, box confined) string {
	if !signs().missing.MatchString(line) {
		return ""
	}
	for _, match := range signs().path.FindAllStringSubmatch(line, 8) {
		path := filepath.Clean(match[1])
		isNamed := slices.ContainsFunc(p.argv, func(word string) bool { return strings.Contains(word, match[1]) })
		if isNamed && topFolder(path) == "/tmp" && box.IsTemporary(path) && !box.Shows(path) {
			return "each command has a /tmp of its own, which starts empty. Keep in the workspace what a later command needs; to show the host's " +
				path + ", add it to the rule's read list."
		}
	}
	return ""
}

// withheldIn finds a file that line misses, and that the sandbox would not show.
func (p *process) withheldIn(line string, box confined) (_ rights.Decision, found bool) {
	if !signs().missing.MatchString(line) {
		return rights.Decision{}, false
	}
	words := strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(" \t\r\n/'\"`:,;()[]‘’", r) })
	for _, path := range box.Hidden() {
		if slices.Contains(words, filepath.Base(path)) {
			d := p.Files.Read(p.rightsName(path))
			return d, !d.Allowed
		}
	}
	for _, match := range signs().path.FindAllStringSubmatch(line, 8) {
		path := filepath.Clean(strings.TrimSuffix(match[1], "."))
		if box.Shows(path) || slices.Contains([]string{"/", "/proc", "/dev", "/sys"}, topFolder(path)) || box.IsTemporary(path) {
			continue
		}
		if d := p.Files.Read(p.rightsName(path)); !d.Allowed {
			return d, true
		}
	}
	return rights.Decision{}, false
}

func topFolder(path string) string {
	top, _, _ := strings.Cut(path[1:], "/")
	return "/" + top
}

func (p *process) unwritable(line string) string {
	switch {
	case strings.Contains(line, ".git") && !p.Git:
		return "the repository is read-only, as the rule lacks git = true."
	case strings.Contains(line, ".git") && !p.question.Staged:
		return "only a staged command may change a repository, and this one's writes are direct; `cordon doctor` says why. Run this yourself."
	case !p.writes:
		return fmt.Sprintf("the rule exec %q lets the command write nothing but /tmp; give it a write list.", p.rule)
	}
	return "all but the granted folders, /tmp and an empty home is read-only. Install into the project, as into a virtual environment, or add the folder to the rule's write list."
}
