package model

import (
	"encoding/base64"
	"net/http"
	"slices"
	"strings"
)

const (
	// maxPictureBytes is 5 MB in base64, the most that every provider takes.
	maxPictureBytes = 3_750_000
	// PictureNotShown follows the text of a message whose picture was left out.
	PictureNotShown = "You cannot see the picture: it could not be sent to this model. Do not guess what it shows."
)

// A Picture is an image file of a type that the providers take.
type Picture struct {
	Type string `json:"type"` // such as image/png
	Data []byte `json:"data"`
}

// PictureOf returns nil unless file is a picture that can be sent. It looks at the signature only:
// the host decodes no stranger's image, and a server that cannot decode it refuses it.
func PictureOf(file string) *Picture {
	head := file[:min(len(file), 1024)]
	if len(file) > maxPictureBytes || !strings.Contains(head, "\x00") { // text can begin with "GIF89a"
		return nil
	}
	kind := http.DetectContentType([]byte(head))
	if !slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, kind) {
		return nil
	}
	return &Picture{Type: kind, Data: []byte(file)}
}

// pictureFollows cannot stand in the text before it, which has no NUL.
const pictureFollows = "\x00picture\x00"

// WithPicture joins a text and a picture's file into one output. A file that cannot be sent is left out.
func WithPicture(text string, file []byte) string {
	text = strings.ReplaceAll(text, "\x00", "\uFFFD")
	if PictureOf(string(file)) == nil {
		return text
	}
	return text + pictureFollows + string(file)
}

// CutPicture takes apart an output that is a picture, or that [WithPicture] made.
func CutPicture(output string) (text string, picture *Picture) {
	if picture := PictureOf(output); picture != nil {
		return "", picture
	}
	if text, file, found := strings.Cut(output, pictureFollows); found && PictureOf(file) != nil {
		return text, PictureOf(file)
	}
	return output, nil
}

// Base64 returns the picture's bytes as the providers want them.
func (p *Picture) Base64() string { return base64.StdEncoding.EncodeToString(p.Data) }

// URL returns the picture as a data URL.
func (p *Picture) URL() string { return "data:" + p.Type + ";base64," + p.Base64() }
