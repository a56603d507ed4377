package config

import (
	"encoding/base64"
	"errors"
	"strings"

	"cordon/internal/base/pkgname"
)

// provenance reads who must have signed a skill, and what is installed with it.
func (b *block) provenance(s *Skill) {
	if signers := parsedList(b, "signers", parseSigner); signers != nil {
		s.Signers = signers
	}
	if packages := b.packages(); packages != nil {
		s.Packages, s.PackagesFile = packages, b.file
	}
}

func (b *block) packages() []string {
	return parsedList(b, "packages", func(text string) (string, error) {
		_, err := pkgname.Parse(text)
		return text, err
	})
}

func parseSigner(text string) (string, error) {
	if fields := strings.Fields(text); len(fields) >= 2 && strings.Contains(fields[0], "-") {
		if _, err := base64.StdEncoding.DecodeString(fields[1]); err == nil {
			return text, nil
		}
	}
	return "", errors.New(`write the line of an SSH public key, such as "ssh-ed25519 AAAA… name@example.com"`)
}

// SignerRule requires a signature by one of Keys.
type SignerRule struct {
	Keys   []string
	Origin string
}

// Signers returns the rules of a skill's block and of the ceilings. Each must be met.
func (c *Config) Signers(s Skill) []SignerRule {
	var rules []SignerRule
	if s.Signers != nil {
		rules = append(rules, SignerRule{s.Signers, s.Origin})
	}
	for _, ceiling := range c.Ceilings {
		if ceiling.Signers != nil {
			rules = append(rules, SignerRule{ceiling.Signers, ceiling.Origin})
		}
	}
	return rules
}

// offIfForbidden does not fail, so that a new ceiling leaves a person able to
// work, and to remove the skill.
func (c *Config) offIfForbidden(s Skill) Skill {
	var err error
	switch {
	case !s.Enabled:
	case s.Server != nil:
		err = c.checkServer(s)
	case s.Source != "":
		err = c.CheckSource(s.Source)
	}
	if err != nil {
		s.Enabled, s.Forbidden = false, err.Error()
	}
	return s
}
