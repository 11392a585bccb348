package safefile

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestALinkOrFIFOIsNotReadButReplaced(t *testing.T) {
	dir := t.TempDir()
	kept, link, fifo := filepath.Join(dir, "new", "kept"), filepath.Join(dir, "link"), filepath.Join(dir, "fifo")
	require.NoError(t, Replace(kept, []byte("kept")))
	require.NoError(t, os.Symlink(kept, link))
	require.NoError(t, syscall.Mkfifo(fifo, 0o600))

	for _, path := range []string{link, fifo} {
		_, err := Read(path, 10)
		require.Error(t, err, path)
		require.NoError(t, Replace(path, nil))
		content, err := Read(path, 10)
		require.NoError(t, err)
		assert.Empty(t, content)
	}

	content, err := Read(kept, 4)
	require.NoError(t, err)
	assert.Equal(t, "kept", string(content))
	_, err = Read(kept, 3)
	assert.ErrorIs(t, err, ErrTooLarge)
}
