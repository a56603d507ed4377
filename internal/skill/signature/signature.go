// Package signature checks who signed a skill. The format is that of
// `ssh-keygen -Y sign`, over what sha256sum prints for the skill's files.
package signature

import (
	"bytes"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/pem"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/crypto/ssh"

	"cordon/config"
	"cordon/internal/base/fault"
	"cordon/internal/skill/bundle"
)

const (
	// ListFile lists every file but itself and File, which signs it.
	ListFile = "skill.sum"
	File     = ListFile + ".sig"
	// Namespace keeps a signature made for another purpose from counting.
	Namespace = "cordon-skill"
)

// List returns the text that a signature of files signs.
func List(files bundle.Files) []byte {
	digests := files.Digests()
	delete(digests, ListFile)
	delete(digests, File)
	return bundle.Listing(digests)
}

// Signer returns the public key that signed files, or "" if they carry no
// signature. One that does not hold is an error.
func Signer(files bundle.Files) (string, error) {
	armored, signed := files[File]
	if !signed {
		return "", nil
	}
	list := List(files)
	key, err := verify(armored, list)
	if !bytes.Equal(list, files[ListFile]) {
		err = errors.New("the files are not those in " + ListFile)
	}
	if err != nil {
		return "", fault.Errorf(fault.Denied, "its signature does not hold: %w; its author must run `cordon skill sign` again", err)
	}
	return strings.TrimSpace(string(ssh.MarshalAuthorizedKey(key))), nil
}

// Check returns an error unless files are signed as each rule requires.
func Check(rules []config.SignerRule, files bundle.Files) error {
	if len(rules) == 0 {
		return nil
	}
	signer, err := Signer(files)
	if err != nil {
		return err
	}
	for _, rule := range rules {
		if signer == "" {
			return fault.Errorf(fault.Denied, "it is not signed, and the signers at %s require that", rule.Origin)
		}
		if !slices.ContainsFunc(rule.Keys, func(line string) bool { return withoutComment(line) == signer }) {
			return fault.Errorf(fault.Denied, "it is signed by %q, which is not among the signers at %s", signer, rule.Origin)
		}
	}
	return nil
}

func withoutComment(line string) string {
	fields := strings.Fields(line)
	return strings.Join(fields[:min(len(fields), 2)], " ")
}

// Fingerprint names a key that Signer returned as `ssh-keygen -l` does.
func Fingerprint(signer string) string {
	key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(signer))
	if err != nil {
		return "nobody"
	}
	return ssh.FingerprintSHA256(key)
}

const magic = "SSHSIG"

// verify follows OpenSSH's PROTOCOL.sshsig.
func verify(armored, message []byte) (ssh.PublicKey, error) {
	var envelope struct {
		Version                   uint32
		Key                       []byte
		Namespace, Reserved, Hash string
		Signature                 []byte
	}
	var sig ssh.Signature
	block, _ := pem.Decode(armored)
	if block == nil || !bytes.HasPrefix(block.Bytes, []byte(magic)) || ssh.Unmarshal(block.Bytes[len(magic):], &envelope) != nil ||
		envelope.Version != 1 || ssh.Unmarshal(envelope.Signature, &sig) != nil {
		return nil, errors.New(File + " is not an SSH signature")
	}
	key, err := ssh.ParsePublicKey(envelope.Key)
	if err != nil {
		return nil, err
	}
	var hash []byte
	switch envelope.Hash {
	case "sha256":
		hash = new(sha256.Sum256(message))[:]
	case "sha512":
		hash = new(sha512.Sum512(message))[:]
	}
	switch {
	case envelope.Namespace != Namespace:
		return nil, fmt.Errorf("it was made for %.40q, not for %s", envelope.Namespace, Namespace)
	case hash == nil || sig.Format == "ssh-rsa" || sig.Format == "ssh-dss": // these two use SHA-1
		return nil, errors.New("it uses a hash other than SHA-2")
	}
	signed := ssh.Marshal(struct {
		Namespace, Reserved, Hash string
		Sum                       []byte
	}{Namespace, "", envelope.Hash, hash})
	return key, key.Verify(append([]byte(magic), signed...), &sig)
}
