package embedding

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"cordon/internal/model/embedding/bert"
)

const fetchCommand = "`cordon embedding fetch`"

func (o Options) isLocal() bool { return o.Hub != "" || o.Folder != "" }

// downloaded is where a hub's model with that digest is kept.
func (o Options) downloaded(digest string) string {
	return filepath.Join(o.CacheDir, "models", strings.TrimPrefix(digest, "sha256:"))
}

// load parses nothing but the files that were pinned, and downloads nothing.
func (o Options) load() (*bert.Model, error) {
	if o.Digest == "" {
		return nil, errors.New("it is not pinned; " + fetchCommand + " prints its digest")
	}
	if o.Folder != "" {
		model, _, err := o.open(o.Folder)
		return model, err
	}
	model, _, err := o.open(o.downloaded(o.Digest))
	if err != nil {
		return nil, errors.New("it is not downloaded, or the copy is damaged; run " + fetchCommand)
	}
	return model, nil
}

// open refuses files that differ from the pin, if there is one, and returns their digest.
func (o Options) open(dir string) (*bert.Model, string, error) {
	contents, err := bert.Read(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, "", fmt.Errorf("%w; name the folder of a model that sentence-transformers saved", err)
	} else if err != nil {
		return nil, "", err
	}
	digest := contents.Digest()
	if o.Digest != "" && digest != o.Digest {
		return nil, "", fmt.Errorf("its files are not those that were pinned; if you expected a change, write digest = %q", digest)
	}
	model, err := contents.Parse()
	if err != nil {
		return nil, "", fmt.Errorf("%w; choose a model such as all-MiniLM-L6-v2, or run this one on a server", err)
	}
	return model, digest, nil
}

// compute returns one vector for each text, without a server.
func (c *Client) compute(ctx context.Context, texts []string, tokens int) ([][]float32, error) {
	if c.model == nil {
		var err error
		c.model, err = c.options.load()
		if err != nil {
			return nil, err
		}
	}
	vectors := make([][]float32, len(texts))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, text := range texts {
		group.Go(func() (err error) {
			if ctx.Err() != nil {
				return ctx.Err()
			}
			vectors[i], err = c.model.Embed(text, tokens)
			return err
		})
	}
	return vectors, group.Wait()
}
