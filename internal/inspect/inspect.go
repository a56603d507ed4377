// Package inspect answers questions about a catalog and runs nothing: why a
// thing is allowed or denied, what would allow it, what is wrong with the
// configuration, and whether its test blocks hold.
package inspect

import (
	"sync"

	"cordon/internal/catalog"
	"cordon/internal/catalog/ranking"
)

// Inspector is safe for concurrent use.
type Inspector struct {
	*catalog.Catalog
	index func() *ranking.Index
}

// New reads nothing yet.
func New(c *catalog.Catalog) *Inspector {
	return &Inspector{c, sync.OnceValue(func() *ranking.Index { return ranking.New(c) })}
}
