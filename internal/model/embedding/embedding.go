// Package embedding compares a request with skills through an OpenAI-compatible
// /embeddings endpoint. Skills' vectors are cached; a request's never is.
package embedding

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"
	"time"
)

const (
	// defaultTimeout limits each HTTP request.
	defaultTimeout = 15 * time.Second
	batchSize      = 32
	// maxTextBytes keeps a text within what small embedding models accept.
	maxTextBytes = 1500
)

// Options name the endpoint and the cache.
type Options struct {
	// BaseURL is the address without "/embeddings".
	BaseURL, Model string
	// APIKey may be empty. APIKeyEnv is its variable, for messages.
	APIKey, APIKeyEnv string
	// CacheDir is Cordon's cache folder. If empty, vectors are kept in memory only.
	CacheDir string
	// Timeout is 15 seconds if zero.
	Timeout time.Duration
}

// Client is safe for concurrent use.
type Client struct {
	options Options
	mu      sync.Mutex
	cache   *cache // opened on first use
}

// New does no I/O.
func New(options Options) *Client {
	options.BaseURL = strings.TrimRight(options.BaseURL, "/")
	if options.Timeout == 0 {
		options.Timeout = defaultTimeout
	}
	return &Client{options: options}
}

// SkillText is the text to embed for a skill.
func SkillText(name, description string, examples []string) string {
	return strings.Join(append([]string{name + ": " + description}, examples...), "\n")
}

// Similarity returns the cosine between the request and each of texts, under
// the same keys. On an error the caller should warn and rank without it; the
// vectors fetched so far are kept for the next try.
func (c *Client) Similarity(ctx context.Context, request string, texts map[string]string) (map[string]float64, error) {
	if strings.TrimSpace(request) == "" || len(texts) == 0 {
		return nil, nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	cosines, err := c.similarity(ctx, request, texts)
	if err != nil {
		return nil, fmt.Errorf("embedding model %q: %w", c.options.Model, err)
	}
	return cosines, nil
}

func (c *Client) similarity(ctx context.Context, request string, texts map[string]string) (map[string]float64, error) {
	vectors, err := c.fetch(ctx, []string{clip(request)})
	if err != nil {
		return nil, err
	}
	query := vectors[0]
	if c.cache == nil || c.cache.dimensions != len(query) {
		if c.cache, err = openCache(c.options, len(query)); err != nil {
			return nil, err
		}
	}
	keys := make(map[string]textKey, len(texts))
	used := make(map[textKey]bool, len(texts))
	var missing []string
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		text := clip(texts[name])
		key := keyOf(text)
		if c.cache.vectors[key] == nil && !used[key] {
			missing = append(missing, text)
		}
		keys[name], used[key] = key, true
	}
	if len(missing) > 0 {
		err := c.fill(ctx, missing)
		c.cache.save(used)
		if err != nil {
			return nil, err
		}
	}
	cosines := make(map[string]float64, len(texts))
	for name, key := range keys {
		cosines[name] = cosine(query, c.cache.vectors[key])
	}
	return cosines, nil
}

func (c *Client) fill(ctx context.Context, texts []string) error {
	for batch := range slices.Chunk(texts, batchSize) {
		vectors, err := c.fetch(ctx, batch)
		if err != nil {
			return err
		}
		for i, vector := range vectors {
			if len(vector) != c.cache.dimensions {
				return errors.New("the server sent vectors of different lengths; check that the model makes embeddings")
			}
			c.cache.vectors[keyOf(batch[i])] = vector
		}
	}
	return nil
}

func clip(text string) string {
	return strings.ToValidUTF8(text[:min(len(text), maxTextBytes)], "")
}

func cosine(a, b []float32) float64 {
	var ab, aa, bb float64
	for i := range a {
		x, y := float64(a[i]), float64(b[i])
		ab, aa, bb = ab+x*y, aa+x*x, bb+y*y
	}
	if aa == 0 || bb == 0 {
		return 0
	}
	return ab / math.Sqrt(aa*bb)
}
