package model

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"strings"
)

// content is a list of blocks in any of the APIs, or a string that stands for one text block.
type content []requestBlock

type requestBlock struct {
	Type      string  `json:"type"`
	Text      string  `json:"text"`
	ID        string  `json:"id"`
	Name      string  `json:"name"`
	ToolUseID string  `json:"tool_use_id"`
	Content   content `json:"content"`
	IsError   bool    `json:"is_error"`
	Source    struct {
		MediaType string `json:"media_type"`
		Data      string `json:"data"`
	} `json:"source"`
	ImageURL imageURL `json:"image_url"`
}

// UnmarshalJSON implements json.Unmarshaler.
func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return json.Unmarshal(data, (*[]requestBlock)(c))
	}
	*c = content{{Type: "text"}}
	return json.Unmarshal(data, &(*c)[0].Text)
}

func (c content) texts() []string {
	var texts []string
	for _, block := range c {
		if block.Type == "text" || block.Type == "input_text" || block.Type == "output_text" {
			texts = append(texts, block.Text)
		}
	}
	return texts
}

func (c content) text() string { return strings.Join(c.texts(), "\n") }

func (c content) images() []Image {
	var images []Image
	for _, block := range c {
		switch block.Type {
		case "image":
			data, _ := base64.StdEncoding.DecodeString(block.Source.Data) // A test finds the data wrong.
			images = append(images, Image{MediaType: block.Source.MediaType, Data: data})
		case "input_image", "image_url":
			images = append(images, Image(block.ImageURL))
		}
	}
	return images
}

// imageURL is a data URL. The Chat Completions API wraps it in an object.
type imageURL Image

// UnmarshalJSON implements json.Unmarshaler.
func (i *imageURL) UnmarshalJSON(data []byte) error {
	var wrapper struct {
		URL string `json:"url"`
	}
	err := json.Unmarshal(data, &wrapper.URL)
	if err != nil {
		err = json.Unmarshal(data, &wrapper)
	}
	mediaType, encoded, found := strings.Cut(strings.TrimPrefix(wrapper.URL, "data:"), ";base64,")
	if err != nil || !found {
		return errors.New("expected a base64-encoded data URL with an image MIME type")
	}
	i.MediaType = mediaType
	i.Data, err = base64.StdEncoding.DecodeString(encoded)
	return err
}
