package gate

import (
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"sync"

	"cordon/internal/audit"
	"cordon/internal/base/fault"
	"cordon/internal/catalog"
	"cordon/runtime/rights"
)

// recorder writes the audit records of one workspace. Jobs use it at any time.
type recorder struct {
	warn   func(string)
	warned sync.Once

	mu      sync.Mutex
	catalog *catalog.Catalog
	log     *audit.Log
	turns   map[string]int // by the conversation's ID
}

func (r *recorder) use(c *catalog.Catalog) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.catalog, r.log = c, audit.Open(c.Dirs.State, c.Config.AuditCopies...)
}

// write tells of the first failure itself.
func (r *recorder) write(record audit.Record) error {
	r.mu.Lock()
	cfg, log := r.catalog.Config, r.log
	r.mu.Unlock()
	record.Workspace = cfg.Workspace
	for _, name := range cfg.Rights("", nil).HiddenEnv { // a person may have typed one into a command
		record.Secrets = append(record.Secrets, os.Getenv(name))
	}
	err := log.Write(record)
	if err != nil {
		r.warned.Do(func() { r.warn(fmt.Sprintf("the audit log is not being written in full: %v", err)) })
	}
	return err
}

// place says in which conversation and turn a record belongs. scope may be nil.
func (r *recorder) place(scope *Scope, record audit.Record) audit.Record {
	if scope != nil {
		r.mu.Lock()
		defer r.mu.Unlock()
		record.Conversation = scope.Conversation.ID()
		record.Turn = r.turns[record.Conversation]
	}
	return record
}

// NextTurn begins the next input of a conversation. A resumed one counts on
// from its last record.
func (g *Gate) NextTurn(scope *Scope) {
	r, id := g.recorder, scope.Conversation.ID()
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.turns[id] == 0 && len(scope.Conversation.Messages()) > 0 {
		earlier, _, _ := audit.Read(r.catalog.Dirs.State, audit.Filter{Conversation: id}) // without them, it counts from 1
		for _, record := range earlier {
			r.turns[id] = max(r.turns[id], record.Turn)
		}
	}
	r.turns[id]++
}

// Log adds a record to the audit log. The thing has happened by then, so a
// failure can only be told. scope is nil outside a conversation.
func (g *Gate) Log(scope *Scope, record audit.Record) {
	_ = g.recorder.write(g.recorder.place(scope, record))
}

// logStart leaves a trace of a call that could do harm, in case its end leaves none.
func (s *supervisor) logStart(r *rights.Rights) error {
	if len(r.Grant.Write)+len(r.TypedWrite)+len(r.Grant.Exec)+len(r.Grant.HTTP) == 0 {
		return nil
	}
	start := s.heading
	start.Kind = audit.Start
	if err := s.gate.recorder.write(start); errors.Is(err, audit.ErrRequired) {
		return fault.Errorf(fault.Denied, "%s was not run: %w; tell whoever looks after that policy", start.Skill, err)
	}
	return nil
}

func newCallID() string {
	var id [6]byte
	rand.Read(id[:])
	return hex.EncodeToString(id[:])
}
