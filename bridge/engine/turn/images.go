package turn

import (
	"encoding/base64"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/parley-operator/parley/bridge/engine"
	"github.com/parley-operator/parley/bridge/engine/safefile"
)

// maxImageBytes bounds a prompt's pictures together. In base64 they then fit in a request to Anthropic's API.
const maxImageBytes = 22 << 20

// Image is a picture for the model.
type Image struct {
	MediaType string
	// Base64 is the file's content.
	Base64 string
}

// DataURL returns the picture as a "data:" URL.
func (i Image) DataURL() string { return "data:" + i.MediaType + ";base64," + i.Base64 }

// Images reads the pictures among a prompt's files.
func Images(prompt engine.Prompt) ([]Image, error) {
	var images []Image
	budget := maxImageBytes
	for _, file := range prompt.Files {
		if !file.Image() {
			continue
		}
		content, err := safefile.Read(file.Path, budget)
		if errors.Is(err, safefile.ErrTooLarge) {
			return nil, fmt.Errorf("the pictures are larger than %d MiB together", maxImageBytes>>20)
		} else if err != nil {
			return nil, fmt.Errorf("reading the picture %s: %w", filepath.Base(file.Path), err)
		}
		budget -= len(content)
		images = append(images, Image{MediaType: file.MediaType, Base64: base64.StdEncoding.EncodeToString(content)})
	}
	return images, nil
}
