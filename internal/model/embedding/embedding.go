// Package embedding compares a request with skills by meaning, through an OpenAI-compatible
// /embeddings endpoint or a model that runs here. Skills' vectors are cached; a request's never is.
package embedding

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"cordon/config"
	"cordon/internal/model/embedding/bert"
	"cordon/router"
)

const (
	// defaultTimeout limits each HTTP request.
	defaultTimeout = 15 * time.Second
	batchSize      = 32
	// maxTextBytes keeps a text within what small embedding models accept.
	maxTextBytes = 1500
	// requestTokens keeps a request under 50 ms in a model that runs here. People say what they want first.
	requestTokens = 64
	// maxExamples is how many of a skill's are embedded. Its description counts as descriptionWeight of them.
	maxExamples       = 16
	descriptionWeight = 2
)

// Options name the model and the cache.
type Options struct {
	// BaseURL is the address without "/embeddings".
	BaseURL, Model string
	// APIKey may be empty. APIKeyEnv is its variable, for messages.
	APIKey, APIKeyEnv string
	// These are as in [config.Embedding].
	Hub, Revision, Folder, Digest string
	// CacheDir is Cordon's cache folder. If empty, vectors are kept in memory only.
	CacheDir string
	// Timeout is 15 seconds if zero.
	Timeout time.Duration
}

// Client is safe for concurrent use.
type Client struct {
	options Options
	mu      sync.Mutex
	cache   *cache      // opened on first use
	model   *bert.Model // loaded on first use, if there is no server
}

// New does no I/O.
func New(options Options) *Client {
	options.BaseURL = strings.TrimRight(options.BaseURL, "/")
	if options.Timeout == 0 {
		options.Timeout = defaultTimeout
	}
	return &Client{options: options}
}

// Configured returns the client for an embedding block. It does no I/O.
func Configured(e *config.Embedding, cacheDir string) *Client {
	return New(Options{
		BaseURL: e.BaseURL, Model: e.ID, APIKey: os.Getenv(e.APIKeyEnv), APIKeyEnv: e.APIKeyEnv,
		Hub: e.Hub, Revision: e.Revision, Folder: e.Folder, Digest: e.Digest, CacheDir: cacheDir,
	})
}

// SkillTexts gives, for each skill that is ranked, its description and then its examples.
func SkillTexts(skills []router.Skill) map[string][]string {
	texts := map[string][]string{}
	for _, skill := range skills {
		if !skill.Hidden {
			texts[skill.Name] = append([]string{skill.Name + ": " + skill.Description}, skill.Examples[:min(len(skill.Examples), maxExamples)]...)
		}
	}
	return texts
}

// Similarity returns the cosine between the request and the mean of each skill's
// texts, or nothing if the model cannot read the request. On an error the caller should
// warn and rank without it; the vectors made so far are kept for the next try.
func (c *Client) Similarity(ctx context.Context, request string, texts map[string][]string) (map[string]float64, error) {
	if strings.TrimSpace(request) == "" || len(texts) == 0 {
		return nil, nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	cosines, err := c.similarity(ctx, clip(request), texts)
	return cosines, c.named(err)
}

func (c *Client) named(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("embedding model %q: %w", c.options.Model, err)
}

func (c *Client) similarity(ctx context.Context, request string, texts map[string][]string) (map[string]float64, error) {
	vectors, err := c.embed(ctx, []string{request}, requestTokens)
	if err != nil {
		return nil, err
	}
	query := vectors[0]
	if c.cache == nil || c.cache.dimensions != len(query) {
		if c.cache, err = openCache(c.options, len(query)); err != nil {
			return nil, err
		}
	}
	if isChinese(request) {
		if err := c.learn(ctx, slices.Concat(quizQuestions, quizAnswers)); err != nil || !c.cache.passesQuiz() {
			return nil, err
		}
	}
	var all []string
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		all = append(all, texts[name]...)
	}
	if err := c.learn(ctx, all); err != nil {
		return nil, err
	}
	cosines := make(map[string]float64, len(texts))
	for name, list := range texts {
		cosines[name] = cosine(query, c.mean(list))
	}
	return cosines, nil
}

// embed leaves it to a server how many tokens to read.
func (c *Client) embed(ctx context.Context, texts []string, tokens int) ([][]float32, error) {
	if c.options.isLocal() {
		return c.compute(ctx, texts, tokens)
	}
	return c.fetch(ctx, texts)
}

// learn puts the texts' vectors in the cache.
func (c *Client) learn(ctx context.Context, texts []string) error {
	var missing []string
	queued := map[textKey]bool{}
	for _, text := range texts {
		key := keyOf(clip(text))
		if c.cache.vectors[key] == nil && !queued[key] {
			missing, queued[key] = append(missing, clip(text)), true
		}
		c.cache.used[key] = true
	}
	if len(missing) == 0 {
		return nil
	}
	defer c.cache.save()
	return c.fill(ctx, missing)
}

// mean gives only a direction: its length means nothing.
func (c *Client) mean(texts []string) []float32 {
	if len(texts) == 1 {
		return c.cache.vector(texts[0])
	}
	sum := make([]float32, c.cache.dimensions)
	for place, text := range texts {
		vector := c.cache.vector(text)
		weight := 1 / max(math.Sqrt(dot(vector, vector)), 1e-12)
		if place == 0 {
			weight *= descriptionWeight
		}
		for i, value := range vector {
			sum[i] += float32(weight) * value
		}
	}
	return sum
}

func (c *Client) fill(ctx context.Context, texts []string) error {
	for batch := range slices.Chunk(texts, batchSize) {
		vectors, err := c.embed(ctx, batch, bert.MaxTokens)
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
	squares := dot(a, a) * dot(b, b)
	if squares == 0 {
		return 0
	}
	return dot(a, b) / math.Sqrt(squares)
}

func dot(a, b []float32) float64 {
	sum := 0.0
	for i := range a {
		sum += float64(a[i]) * float64(b[i])
	}
	return sum
}
