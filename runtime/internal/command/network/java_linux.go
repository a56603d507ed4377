package network

import (
	"crypto/sha1"
	"encoding/binary"
	"encoding/pem"
	"path/filepath"
	"slices"
)

// Java reads no variable and no bundle, only a key store of its own.

// javaStores returns where the Javas of the system and of these folders keep theirs.
func javaStores(binFolders []string) []string {
	stores := []string{"/etc/ssl/certs/java/cacerts", "/etc/pki/java/cacerts"}
	for _, folder := range binFolders {
		if java, err := filepath.EvalSymlinks(filepath.Join(folder, "java")); err == nil {
			stores = append(stores, filepath.Join(java, "../../lib/security/cacerts"))
		}
	}
	return stores
}

// javaStore returns a key store in the JKS format that trusts one certificate, given in PEM.
func javaStore(certificate []byte) []byte {
	const magic, version, entries, trustedEntry = 0xFEEDFEED, 2, 1, 2
	block, _ := pem.Decode(certificate)
	var store []byte
	for _, number := range []uint32{magic, version, entries, trustedEntry} {
		store = binary.BigEndian.AppendUint32(store, number)
	}
	store = appendText(store, "cordon")
	store = binary.BigEndian.AppendUint64(store, 0) // when it was added
	store = appendText(store, "X.509")
	store = binary.BigEndian.AppendUint32(store, uint32(len(block.Bytes)))
	store = append(store, block.Bytes...)

	// The format ends in a checksum over the usual password, in UTF-16, and a fixed phrase.
	const password, phrase = "\x00c\x00h\x00a\x00n\x00g\x00e\x00i\x00t", "Mighty Aphrodite"
	sum := sha1.Sum(slices.Concat([]byte(password+phrase), store))
	return append(store, sum[:]...)
}

func appendText(store []byte, text string) []byte {
	return append(binary.BigEndian.AppendUint16(store, uint16(len(text))), text...)
}
