package command

import (
	"regexp"
	"strconv"
	"sync"

	"cordon/runtime/internal/call"
	"cordon/runtime/rights"
)

// maxAnnounced bounds the ports that are looked at: a job decides how many it names.
const maxAnnounced = 8

// ports are those of a confined command's private loopback.
type ports interface {
	// Answers reports whether a program inside listens on port.
	Answers(port uint16) bool
	// Publish leads the same port of the host's loopback there, until the command ends.
	Publish(port int) error
}

var announcement = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(?:(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]):|\bport:? )(\d{2,5})\b`)
})

// offerPorts looks at the servers that a job's output announces. It publishes those
// that the skill's rights now allow, and tells of the others: nothing else would
// explain why a browser finds nothing there.
func (j job) offerPorts(output []byte, to Options) {
	_, command := to.Rights.Exec(j.question.Argv)
	if j.ports == nil || command == nil || !j.running() {
		return
	}
	seen := map[uint64]bool{}
	for _, match := range announcement().FindAllSubmatch(output, maxAnnounced) {
		port, err := strconv.ParseUint(string(match[1]), 10, 16)
		if err != nil || seen[port] {
			continue
		}
		seen[port] = true
		decision := command.DecideListen(int(port))
		if decision.Allowed {
			j.publish(int(port))
		} else if j.ports.Answers(uint16(port)) {
			to.Supervisor.Observe(call.Event{Withheld: &decision, Command: rights.CommandLine(j.question.Argv)})
		}
	}
}

// publish opens a port on the host, or says once why it cannot.
func (p *process) publish(port int) {
	if err := p.ports.Publish(port); err != nil {
		if _, told := p.unpublished.LoadOrStore(port, true); !told {
			p.note(err.Error())
		}
	}
}
