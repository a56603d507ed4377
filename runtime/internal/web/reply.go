package web

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strconv"

	"cordon/runtime/internal/call"
)

type reply struct {
	Status  int         `json:"status"`
	URL     string      `json:"url"`
	Headers http.Header `json:"headers"`
}

// reply reads the last response of a chain and redacts all that a guest gets of it.
func (b *broker) reply(ctx context.Context, response *http.Response) (header, body []byte, err error) {
	if body, err = b.readBody(response); err != nil {
		return nil, nil, b.failure(ctx, response.Request, err)
	}
	if int64(len(body)) > b.Limits.Output {
		return nil, nil, call.SizeLimit("output", b.Limits.Output)
	}
	secrets := b.redactor()
	body = secrets.bytes(body)
	answer := reply{Status: response.StatusCode, URL: secrets.text(response.Request.URL.String()), Headers: b.replyHeader(response.Header)}
	if response.Request.Method != http.MethodHead {
		answer.Headers.Set("Content-Length", strconv.Itoa(len(body)))
	}
	header, err = json.Marshal(answer)
	return header, body, err
}

// readBody returns the decoded body, up to one byte past the limit.
func (b *broker) readBody(response *http.Response) ([]byte, error) {
	var body io.Reader = response.Body
	zipped, err := b.isZipped(response)
	if err != nil {
		return nil, err
	}
	if zipped {
		body = unzip(body)
		response.Header.Del("Content-Encoding")
	}
	return io.ReadAll(io.LimitReader(body, max(b.Limits.Output, b.Limits.Output+1)))
}
