package config

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"cordon/internal/base/hostpath"
	"cordon/runtime/rights"
)

func isRemote(source string) bool {
	return strings.HasPrefix(source, "git+") || strings.Contains(source, "://")
}

func (l *loader) source(text string) (string, error) {
	if strings.HasPrefix(text, "git@") {
		return "", errors.New("write a git source as git+ssh://git@host/path")
	}
	if isRemote(text) {
		return text, checkScheme(text)
	}
	source, err := l.hostPath(text)
	if err == nil && l.holdsWorkspace(source) {
		err = errors.New("a skill can read its own folder, and this one holds the workspace; move the skill into a folder of its own")
	}
	return source, err
}

func checkScheme(source string) error {
	switch scheme, rest, _ := strings.Cut(source, "://"); scheme {
	case "git+https", "git+ssh", "git+file", "https", "oci":
		if rest != "" {
			return nil
		}
	}
	return errors.New("a source is a path, or an address that begins with git+https://, git+ssh://, git+file://, https:// or oci://")
}

func (l *loader) sourcePattern(text string) (string, error) {
	if isRemote(text) {
		return text, errors.Join(checkScheme(text), checkAddressPattern(text))
	}
	pattern, err := l.pathPattern(text)
	if err != nil {
		return "", err
	}
	base, rest := doublestar.SplitPattern(pattern)
	if base, err = l.hostPath(base); err != nil {
		return "", err
	}
	return strings.TrimSuffix(rights.Literal(filepath.ToSlash(hostpath.Resolved(base))), "/") + "/" + rest, nil
}

func parseModelPattern(text string) (string, error) {
	if !strings.Contains(text, "://") {
		if text == "" || !doublestar.ValidatePattern(text) {
			return "", errors.New(`write a model's id, in which * matches any text, or an address`)
		}
		return text, nil
	}
	if !strings.HasPrefix(text, "https://") && !strings.HasPrefix(text, "http://") {
		return "", errors.New("an address begins with https:// or http://")
	}
	return text, checkAddressPattern(text)
}

func checkAddressPattern(pattern string) error {
	_, rest, _ := strings.Cut(pattern, "://")
	if !doublestar.ValidatePattern(rest) || strings.ContainsAny(rest, "?#") {
		return errors.New("an address pattern has closed brackets, and no query")
	}
	return nil
}

// CheckSource reports whether the ceilings allow a skill to come from source:
// a git+, https or oci address, or an absolute path.
func (c *Config) CheckSource(source string) error {
	for _, ceiling := range c.Ceilings {
		if ceiling.Sources != nil && !slices.ContainsFunc(ceiling.Sources, func(pattern string) bool {
			if isRemote(source) {
				return isRemote(pattern) && rights.MatchesAddress(pattern, source)
			}
			return doublestar.MatchUnvalidated(pattern, filepath.ToSlash(hostpath.Resolved(source)))
		}) {
			return refusal(ceiling, "skills from "+source, ceiling.Sources)
		}
	}
	return nil
}

// checkModel reports whether the ceilings allow the model id at baseURL.
func (c *Config) checkModel(id, baseURL string) error {
	// In an id a slash is like any other character.
	flat := func(text string) string { return strings.ReplaceAll(text, "/", "\x00") }
	for _, ceiling := range c.Ceilings {
		var addresses, ids []string
		for _, pattern := range ceiling.Models {
			if strings.Contains(pattern, "://") {
				addresses = append(addresses, pattern)
			} else {
				ids = append(ids, pattern)
			}
		}
		switch {
		case ceiling.Models != nil && len(ceiling.Models) == 0:
			return refusal(ceiling, "any model", nil)
		case addresses != nil && !slices.ContainsFunc(addresses, func(p string) bool { return rights.MatchesAddress(p, baseURL) }):
			return refusal(ceiling, "models at "+baseURL, addresses)
		case ids != nil && !slices.ContainsFunc(ids, func(p string) bool { return doublestar.MatchUnvalidated(flat(p), flat(id)) }):
			return refusal(ceiling, "the model "+id, ids)
		}
	}
	return nil
}

func refusal(ceiling Ceiling, thing string, allowed []string) error {
	if len(allowed) == 0 {
		return fmt.Errorf("the ceiling at %s does not allow %s", ceiling.Origin, thing)
	}
	return fmt.Errorf("the ceiling at %s does not allow %s; it allows %s", ceiling.Origin, thing, strings.Join(allowed, ", "))
}
