package openai

import (
	"encoding/json"
	"strings"

	"cordon/internal/model"
)

// content is a message's text and pictures. On the wire it is a string or a list of parts.
type content struct {
	text string
	urls []string
}

type part struct {
	Type  string `json:"type"`
	Text  string `json:"text,omitempty"`
	Image struct {
		URL string `json:"url"`
	} `json:"image_url,omitzero"`
}

func (c *content) addPicture(picture *model.Picture) {
	if picture != nil {
		c.urls = append(c.urls, picture.URL())
	}
}

// MarshalJSON writes a string where it can, which every server takes.
func (c content) MarshalJSON() ([]byte, error) {
	if len(c.urls) == 0 {
		return json.Marshal(c.text)
	}
	parts := []part{{Type: "text", Text: c.text}}
	for _, url := range c.urls {
		picture := part{Type: "image_url"}
		picture.Image.URL = url
		parts = append(parts, picture)
	}
	return json.Marshal(parts)
}

// UnmarshalJSON keeps only the text of a list. Mistral's has the model's thinking too.
func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return json.Unmarshal(data, &c.text)
	}
	var parts []struct{ Type, Text string }
	err := json.Unmarshal(data, &parts)
	var text strings.Builder
	for _, p := range parts {
		if p.Type == "text" {
			text.WriteString(p.Text)
		}
	}
	c.text = text.String()
	return err
}
