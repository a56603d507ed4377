package config

import (
	"cmp"
	"errors"
	"path/filepath"
	"regexp"
	"strings"
)

// Embedding is a sentence model. Exactly one of BaseURL, Hub and Folder is set.
type Embedding struct {
	// BaseURL is an OpenAI-compatible server, with defaults as for a Model.
	ID, BaseURL, APIKeyEnv, Origin string
	// A model from Hub, at Revision, or from the absolute Folder runs inside Cordon.
	Hub, Revision, Folder string
	// Digest pins its files. It is empty until the user has written one.
	Digest string
}

func (l *loader) embedding(b *block) {
	e := &Embedding{Origin: b.origin()}
	switch {
	case b.has("hub") && b.has("folder"), b.has("base_url") && (b.has("hub") || b.has("folder")):
		b.Fail(b.at, "An embedding model comes from one place", "Keep one of base_url, hub and folder.")
	case b.has("hub"):
		b.require("id")
		e.ID = parsed(b, "id", matching(`^\w[\w.-]*(/\w[\w.-]*)?$`, `write the model's name on the hub, such as "sentence-transformers/all-MiniLM-L6-v2"`))
		e.Hub = parsed(b, "hub", func(text string) (string, error) {
			_, err := parseAddress(text)
			if err != nil {
				err = errors.New(`write an address such as "https://huggingface.co", with no user name or query`)
			}
			return text, err
		})
		e.Revision = cmp.Or(parsed(b, "revision", matching(`^\w[\w.-]*$`, "write a branch, a tag or a commit")), "main")
		e.Digest = parsed(b, "digest", parseModelDigest)
	case b.has("folder"):
		e.Folder = parsed(b, "folder", b.hostPath)
		e.ID = cmp.Or(parsed(b, "id", someText), filepath.Base(e.Folder))
		e.Digest = parsed(b, "digest", parseModelDigest)
	default:
		b.require("id")
		e.ID = parsed(b, "id", someText)
		e.BaseURL, e.APIKeyEnv = b.endpoint("openai")
	}
	b.ranges[key{"embedding", ""}] = b.at
	l.cfg.Embedding = e
}

// place is what a ceiling's addresses must match. No address matches a folder.
func (e *Embedding) place() string { return cmp.Or(e.BaseURL, e.Hub, e.Folder) }

func parseModelDigest(text string) (string, error) {
	return matching(`^sha256:[0-9a-f]{64}$`, "write sha256: and 64 hexadecimal digits, or leave digest out and run `cordon embedding fetch`")(strings.ToLower(text))
}

func matching(pattern, remedy string) func(string) (string, error) {
	return func(text string) (string, error) {
		if !regexp.MustCompile(pattern).MatchString(text) {
			return "", errors.New(remedy)
		}
		return text, nil
	}
}
