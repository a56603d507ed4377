package install

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"

	"cordon/internal/skill/bundle"
)

const maxRedirects = 10

// fetchHTTPS downloads an archive or a module. It resolves to the download's
// digest. Each redirect must pass allow.
func fetchHTTPS(ctx context.Context, transport http.RoundTripper, address string, allow func(address string) error) (*bundle.Node, string, error) {
	client := &http.Client{Transport: transport, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		if next.URL.Scheme != "https" {
			return errors.New("the server redirects to an address that is not https")
		}
		if len(via) > maxRedirects {
			return fmt.Errorf("the server redirects more than %d times", maxRedirects)
		}
		// The query of a redirect is often a signed token, and counts for no ceiling.
		return allow("https://" + next.URL.Host + next.URL.EscapedPath())
	}}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, "", err
	}
	// Some servers label a .tar.gz as gzip-encoded; it must arrive as it is.
	request.Header.Set("Accept-Encoding", "identity")
	response, err := client.Do(request)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return nil, "", failed.Err
	} else if err != nil {
		return nil, "", err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, "", fmt.Errorf("the server answers %d %s; check the URL", response.StatusCode, http.StatusText(response.StatusCode))
	}
	if response.ContentLength > bundle.MaxSize {
		return nil, "", bundle.ErrTooLarge
	}
	data, err := io.ReadAll(io.LimitReader(response.Body, bundle.MaxSize+1))
	if err != nil {
		return nil, "", err
	}
	if len(data) > bundle.MaxSize {
		return nil, "", bundle.ErrTooLarge
	}
	files, err := unpack(data)
	return files, bundle.DigestOf(data), err
}
