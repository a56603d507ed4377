package embedding

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"time"

	"cordon/internal/model/embedding/bert"
)

const (
	downloadTimeout = 30 * time.Minute // for each file
	maxRedirects    = 10
)

// Install makes ready a model that runs inside Cordon, and returns its digest. It
// downloads a hub's model unless the pinned files are already here.
func (c *Client) Install(ctx context.Context) (digest string, err error) {
	o := c.options
	if o.Folder != "" {
		_, digest, err = o.open(o.Folder)
	} else if _, missing := o.load(); missing != nil {
		digest, err = o.download(ctx)
	} else {
		digest = o.Digest
	}
	return digest, c.named(err)
}

// download keeps the files only if they match the pin and make a model.
func (o Options) download(ctx context.Context) (string, error) {
	models := o.downloaded("")
	if err := os.MkdirAll(models, 0o700); err != nil {
		return "", err
	}
	staging, err := os.MkdirTemp(models, ".download-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(staging)
	for _, file := range bert.Files {
		if err := o.downloadFile(ctx, file, filepath.Join(staging, filepath.FromSlash(file.Name))); err != nil {
			return "", err
		}
	}
	_, digest, err := o.open(staging)
	if err != nil {
		return "", err
	}
	if err := os.RemoveAll(o.downloaded(digest)); err != nil {
		return "", err
	}
	return digest, os.Rename(staging, o.downloaded(digest))
}

func (o Options) downloadFile(ctx context.Context, file bert.File, path string) error {
	address, err := url.JoinPath(o.Hub, o.Model, "resolve", o.Revision, file.Name)
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return err
	}
	client := http.Client{Timeout: downloadTimeout, CheckRedirect: checkRedirect}
	response, err := client.Do(request)
	if err != nil {
		return fmt.Errorf("%w; check the network, and the address in hub", err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("HTTP %d for %s; check id and revision, and that the model is public and has this file", response.StatusCode, address)
	} else if response.ContentLength > file.MaxBytes {
		return file.TooLarge()
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	out, err := os.Create(path)
	if err != nil {
		return err
	}
	size, err := io.Copy(out, io.LimitReader(response.Body, file.MaxBytes+1))
	if err := errors.Join(err, out.Close()); err != nil {
		return fmt.Errorf("downloading %s: %w; try again", address, err)
	} else if size > file.MaxBytes {
		return file.TooLarge()
	}
	return nil
}

// checkRedirect lets a hub hand its large files to another host, but not leave https.
func checkRedirect(next *http.Request, via []*http.Request) error {
	if via[0].URL.Scheme == "https" && next.URL.Scheme != "https" {
		return errors.New("the hub redirects to an address that is not https")
	} else if len(via) > maxRedirects {
		return fmt.Errorf("the hub redirects more than %d times", maxRedirects)
	}
	return nil
}
