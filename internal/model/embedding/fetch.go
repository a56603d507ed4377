package embedding

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
)

const (
	maxReplyBytes = 32 << 20
	maxDimensions = 16 << 10
)

type fetchRequest struct {
	Model  string   `json:"model"`
	Input  []string `json:"input"`
	Format string   `json:"encoding_format"`
}

type fetchReply struct {
	Data []struct {
		Index     int       `json:"index"`
		Embedding []float32 `json:"embedding"`
	} `json:"data"`
}

// fetch returns one vector for each text.
func (c *Client) fetch(ctx context.Context, texts []string) ([][]float32, error) {
	body, err := c.post(ctx, fetchRequest{c.options.Model, texts, "float"})
	if err != nil {
		return nil, err
	}
	var reply fetchReply
	if err := json.Unmarshal(body, &reply); err != nil || len(reply.Data) != len(texts) {
		return nil, fmt.Errorf("the reply is not one vector for each text; check base_url (the server said %s)", c.excerpt(body))
	}
	// Some servers leave the index out, and answer in order.
	indexed := false
	for _, item := range reply.Data {
		indexed = indexed || item.Index != 0
	}
	vectors := make([][]float32, len(texts))
	for i, item := range reply.Data {
		if indexed {
			i = item.Index
		}
		if i < 0 || i >= len(texts) || vectors[i] != nil {
			return nil, errors.New("the reply numbers its vectors wrongly; check base_url")
		}
		if len(item.Embedding) == 0 || len(item.Embedding) > maxDimensions {
			return nil, fmt.Errorf("a vector must have 1 to %d dimensions; check that the model makes embeddings", maxDimensions)
		}
		vectors[i] = item.Embedding
	}
	return vectors, nil
}

func (c *Client) post(ctx context.Context, payload fetchRequest) ([]byte, error) {
	encoded, err := json.Marshal(payload)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, c.options.BaseURL+"/embeddings", bytes.NewReader(encoded))
	if err != nil {
		return nil, fmt.Errorf("%w; check base_url", err)
	}
	request.Header.Set("Content-Type", "application/json")
	if c.options.APIKey != "" {
		request.Header.Set("Authorization", "Bearer "+c.options.APIKey)
	}
	client := http.Client{
		Timeout: c.options.Timeout,
		// What the user typed goes to the configured address and nowhere else.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, fmt.Errorf("%w; check that the server at base_url is running", err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes+1))
	switch status := response.StatusCode; {
	case err != nil:
		return nil, fmt.Errorf("reading the reply: %w", err)
	case len(body) > maxReplyBytes:
		return nil, fmt.Errorf("the reply is over %d MiB; check base_url", maxReplyBytes>>20)
	case status == http.StatusUnauthorized && c.options.APIKeyEnv == "":
		return nil, errors.New("the server wants a key (HTTP 401); set api_key_env in the embedding block")
	case status == http.StatusUnauthorized:
		return nil, fmt.Errorf("the server refused the key (HTTP 401); check %s", c.options.APIKeyEnv)
	case status != http.StatusOK:
		return nil, fmt.Errorf("HTTP %d: %s; check base_url and the model's name", status, c.excerpt(body))
	}
	return body, nil
}

// excerpt quotes the start of a reply, without the key if the server echoed it.
func (c *Client) excerpt(body []byte) string {
	text := strings.TrimSpace(string(body))
	if c.options.APIKey != "" {
		text = strings.ReplaceAll(text, c.options.APIKey, "[redacted]")
	}
	return fmt.Sprintf("%.200q", text)
}
