package workspace

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/parley-operator/parley/bridge/excerpt"
)

const (
	uploadsDir = "uploads"
	partial    = uploadsDir + "/.partial"
)

// Upload is a file that a user sent.
type Upload struct {
	// Name is relative to the working directory, and Path absolute.
	Name, Path string
	// MediaType comes from the content, as models refuse a picture whose type is mislabelled.
	MediaType string
}

// Store keeps what write produces under uploads/ in the working directory. It replaces no file, follows
// no link out of there, and leaves nothing if it fails.
func (v Volume) Store(name string, write func(io.Writer) error) (Upload, error) {
	root, err := os.OpenRoot(v.Work())
	if err != nil {
		return Upload{}, err
	}
	defer root.Close()
	if err := root.MkdirAll(uploadsDir, 0o770); err != nil {
		return Upload{}, err
	}
	// A link could put a sender's file where an engine takes its configuration from.
	if info, err := root.Lstat(uploadsDir); err != nil || !info.IsDir() {
		return Upload{}, fmt.Errorf("%s in the working directory is not a directory", uploadsDir)
	}
	_ = root.Remove(partial)
	file, err := root.OpenFile(partial, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o660)
	if err != nil {
		return Upload{}, err
	}
	defer func() { _ = root.Remove(partial) }()
	err = write(file)
	start := make([]byte, 512)
	n, _ := file.ReadAt(start, 0)
	if closeErr := file.Close(); err != nil || closeErr != nil {
		return Upload{}, cmp.Or(err, closeErr)
	}

	upload := Upload{MediaType: http.DetectContentType(start[:n])}
	if upload.Name, err = freeName(root, safeName(name, upload.MediaType)); err != nil {
		return Upload{}, err
	}
	upload.Path = filepath.Join(v.Work(), upload.Name)
	return upload, root.Rename(partial, upload.Name)
}

// safeName keeps letters and digits of any script, and nothing that a shell or a path gives a meaning.
func safeName(name, mediaType string) string {
	name = strings.Trim(strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) || r == '.' || r == '-' {
			return r
		}
		return '_'
	}, path.Base(strings.ReplaceAll(name, `\`, "/"))), "._-")
	extension := excerpt.Prefix(path.Ext(name), 10)
	stem := excerpt.Prefix(strings.TrimSuffix(name, path.Ext(name)), 48)
	if subtype, isImage := strings.CutPrefix(mediaType, "image/"); isImage && extension == "" {
		extension = "." + subtype
	}
	return cmp.Or(stem, "file") + extension
}

func freeName(root *os.Root, name string) (string, error) {
	extension := path.Ext(name)
	candidate := path.Join(uploadsDir, name)
	for i := 2; ; i++ {
		if _, err := root.Lstat(candidate); errors.Is(err, fs.ErrNotExist) {
			return candidate, nil
		} else if err != nil {
			return "", err
		}
		candidate = path.Join(uploadsDir, fmt.Sprintf("%s-%d%s", strings.TrimSuffix(name, extension), i, extension))
	}
}
