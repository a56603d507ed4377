// Package scan serves the walk and search requests of cordon_v1. It reaches
// files only through package vfs, so it sees what the guest would see, staged
// writes included, and each file that it opens is reported as read.
package scan

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"strings"

	"cordon/runtime/internal/gitrepo"
	"cordon/runtime/rights"
)

const (
	maxRequestBytes = 64 << 10
	// maxGlobBytes bounds all globs together, since matching cannot be cancelled.
	maxGlobBytes = 1024
	// maxReplyBytes ends a page early; the reply then says that more follows.
	maxReplyBytes = 8 << 20
)

// Surroundings are what a scan knows of the place where the workspace lies.
type Surroundings struct {
	// Workspace is its absolute path on the host.
	Workspace string
	// Ignores, if not nil, returns the ignore files outside it, the weakest first. They only
	// leave things out, and no guest sees their text.
	Ignores func() []gitrepo.IgnoreFile
}

// Around returns the surroundings of a call with those rights, given the host's environment.
func Around(files *rights.Rights, env []string) Surroundings {
	return Surroundings{files.Workspace, func() []gitrepo.IgnoreFile { return gitrepo.OuterIgnores(files, env) }}
}

// selection holds the fields that both requests have.
type selection struct {
	Path   string   `json:"path"`
	Globs  []string `json:"globs"`
	All    bool     `json:"all"`
	Offset int      `json:"offset"`
	Limit  int      `json:"limit"`

	// check fills these in.
	globs []glob
	above func() []gitrepo.IgnoreFile
}

func decode[Request any](header []byte) (request Request, err error) {
	if len(header) > maxRequestBytes {
		return request, fmt.Errorf("a request may have at most %d bytes", maxRequestBytes)
	}
	if err := json.Unmarshal(header, &request); err != nil {
		return request, fmt.Errorf("the request is not valid: %w", err)
	}
	return request, nil
}

// check refuses a selection that makes no sense, and cleans its path and globs.
func (s *selection) check(around Surroundings) error {
	if s.Offset < 0 || s.Limit < 0 {
		return errors.New("offset and limit cannot be negative")
	}
	if len(strings.Join(s.Globs, "")) > maxGlobBytes {
		return fmt.Errorf("the globs may have at most %d bytes together; use fewer", maxGlobBytes)
	}
	s.Path = path.Clean(s.Path)
	for _, glob := range s.Globs {
		if err := s.addGlob(glob, around.Workspace); err != nil {
			return fmt.Errorf("the glob %q: %w", glob, err)
		}
	}
	s.above = around.Ignores
	return nil
}

// errEnough ends a scan that has what it came for.
var errEnough = errors.New("enough")

// page builds a reply: one list, and whether more follows.
type page[Item any] struct {
	skip, limit, taken int
	items              bytes.Buffer
}

// take counts one result and says whether it is on the page. It fails with
// errEnough for the first one past it.
func (p *page[Item]) take() (bool, error) {
	if p.skip > 0 {
		p.skip--
		return false, nil
	}
	if p.limit > 0 && p.taken == p.limit || p.items.Len() >= maxReplyBytes {
		return false, errEnough
	}
	p.taken++
	return true, nil
}

func (p *page[Item]) add(item Item) {
	if p.items.Len() > 0 {
		p.items.WriteByte(',')
	}
	encoded, _ := json.Marshal(item) // items hold only text, numbers and booleans
	p.items.Write(encoded)
}

// reply gives the result of a service whose scan ended with err.
func (p *page[Item]) reply(field string, err error) (header, body []byte, _ error) {
	if err != nil && !errors.Is(err, errEnough) {
		return nil, nil, err
	}
	return fmt.Appendf(nil, `{%q:[%s],"more":%t}`, field, p.items.Bytes(), err != nil), nil, nil
}
