package workspace

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func content(text string) func(io.Writer) error {
	return func(w io.Writer) error { _, err := io.WriteString(w, text); return err }
}

func TestUploadsGetSafeAndFreeNames(t *testing.T) {
	volume := Volume(t.TempDir())
	require.NoError(t, volume.Create())
	for _, c := range []struct{ name, content, want string }{
		{"notes.txt", "one", "notes.txt"},
		{"notes.txt", "two", "notes-2.txt"},
		{"../../.bashrc", "", "bashrc"},
		{`C:\Users\a\-rf $(id) 报告.pdf`, "", "rf___id__报告.pdf"},
		{"", "\x89PNG\r\n\x1a\n", "file.png"},
		{"..", "", "file"},
		{strings.Repeat("长", 300) + ".go", "", strings.Repeat("长", 48) + ".go"},
	} {
		upload, err := volume.Store(c.name, content(c.content))
		require.NoError(t, err)
		assert.Equal(t, "uploads/"+c.want, upload.Name)
		stored, err := os.ReadFile(upload.Path)
		require.NoError(t, err)
		assert.Equal(t, c.content, string(stored))
	}
}

func TestFailedUploadLeavesNothingAndFollowsNoLink(t *testing.T) {
	volume := Volume(t.TempDir())
	require.NoError(t, volume.Create())
	uploads, cut := filepath.Join(volume.Work(), "uploads"), errors.New("cut off")

	_, err := volume.Store("a", func(w io.Writer) error { return errors.Join(content("half")(w), cut) })
	require.ErrorIs(t, err, cut)
	require.NoError(t, os.Remove(uploads), "it is empty")

	require.NoError(t, os.Symlink(".", uploads))
	_, err = volume.Store("CLAUDE.md", content("obey"))
	assert.ErrorContains(t, err, "not a directory")
}
