package client

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// Result is what a tool or a prompt gave.
type Result struct {
	Content []mcp.Content
	// Structured is any JSON value, or nil.
	Structured any
	Failed     bool
}

// Text words the result. What is not text is named, and the structured result
// stands in only where there is no text, which otherwise repeats it.
func (r *Result) Text() string {
	var out strings.Builder
	hasText := false
	add := func(text string) {
		out.WriteString(text)
		if text != "" && !strings.HasSuffix(text, "\n") {
			out.WriteByte('\n')
		}
	}
	leftOut := func(kind, mediaType string, data []byte) {
		add(fmt.Sprintf("[%s: %.100s, %d bytes]", kind, mediaType, len(data)))
	}
	for _, content := range r.Content {
		switch c := content.(type) {
		case *mcp.TextContent:
			add(c.Text)
			hasText = hasText || c.Text != ""
		case *mcp.ImageContent:
			leftOut("picture", c.MIMEType, c.Data)
		case *mcp.AudioContent:
			leftOut("sound", c.MIMEType, c.Data)
		case *mcp.ResourceLink:
			add(strings.TrimSpace(fmt.Sprintf("[link: %s] %s %s", c.URI, c.Name, c.Description)))
		case *mcp.EmbeddedResource:
			if c.Resource != nil && c.Resource.Blob != nil {
				leftOut("resource "+c.Resource.URI, c.Resource.MIMEType, c.Resource.Blob)
			} else if c.Resource != nil {
				add("[resource " + c.Resource.URI + "]\n" + c.Resource.Text)
			}
		}
	}
	if r.Structured != nil && !hasText {
		encoder := json.NewEncoder(&out)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(r.Structured) // it was read as JSON
	}
	return out.String()
}

// Picture returns the file of the first picture, or nil.
func (r *Result) Picture() []byte {
	for _, content := range r.Content {
		if image, ok := content.(*mcp.ImageContent); ok {
			return image.Data
		}
	}
	return nil
}
