package turn

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"

	"github.com/parley-operator/parley/bridge/engine"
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
		content, err := readUpTo(file.Path, budget+1)
		if err != nil {
			return nil, fmt.Errorf("reading the picture %s: %w", filepath.Base(file.Path), err)
		}
		if budget -= len(content); budget < 0 {
			return nil, fmt.Errorf("the pictures are larger than %d MiB together", maxImageBytes>>20)
		}
		images = append(images, Image{MediaType: file.MediaType, Base64: base64.StdEncoding.EncodeToString(content)})
	}
	return images, nil
}

// readUpTo neither follows a link nor waits for a FIFO, which the agent could have put in the file's place.
func readUpTo(path string, limit int) ([]byte, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || !info.Mode().IsRegular() {
		return nil, errors.New("it is not a regular file")
	}
	return io.ReadAll(io.LimitReader(file, int64(limit)))
}
