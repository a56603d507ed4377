// Package install fetches strangers' skills and pins their content in
// agent.lock. Nothing that it fetches is run or built outside the sandbox.
package install

import (
	"net/http"

	"cordon/internal/lockfile"
)

// Store fetches skills into the cache.
type Store struct {
	*lockfile.Store
	transport http.RoundTripper
	shared    map[fetchKey]fetched
}

// Open returns the store under cacheDir. It touches nothing.
func Open(cacheDir string) *Store {
	return &Store{Store: lockfile.Open(cacheDir), transport: http.DefaultTransport}
}
