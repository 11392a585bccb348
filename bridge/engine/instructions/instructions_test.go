package instructions

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-operator/parley/bridge/engine/enginetest"
)

func TestInstructionsIncludeTheirImportsOnce(t *testing.T) {
	dir := t.TempDir()
	enginetest.WriteFile(t, dir+"/rules.md", "Top. See @docs/a.md.\r\nAsk @nobody, not me@unused.md or `@unused.md`.")
	enginetest.WriteFile(t, dir+"/docs/a.md", "Nested. @b.md @../CLAUDE.md")
	enginetest.WriteFile(t, dir+"/docs/b.md", "Deepest.")
	enginetest.WriteFile(t, dir+"/unused.md", "Unwanted.")
	enginetest.WriteFile(t, dir+"/AGENTS.md", "Unwanted.")
	require.NoError(t, os.Symlink(dir+"/rules.md", dir+"/CLAUDE.md"))

	instructions := Read(dir, "System.", Claude, Agents)

	assert.Regexp(t, `(?s)^System\..*Top\..*Nested\..*Deepest\.$`, instructions)
	assert.Equal(t, 1, strings.Count(instructions, "Top."))
	assert.NotContains(t, instructions, "Unwanted.")
}

func TestAgentsFileStandsInForAMissingClaudeFile(t *testing.T) {
	dir := t.TempDir()
	enginetest.WriteFile(t, dir+"/AGENTS.md", "Shared.")
	assert.Contains(t, Read(dir, "", Claude, Agents), "Shared.")
}

func TestInstructionsNeitherLeakNorHang(t *testing.T) {
	root := t.TempDir()
	enginetest.WriteFile(t, root+"/CLAUDE.md", "classified")
	for name, create := range map[string]func(path string) error{
		"link":      func(path string) error { return os.Symlink("../CLAUDE.md", path) },
		"linkeddir": func(path string) error { return os.Symlink(root, filepath.Dir(path)+"/.claude") },
		"loop":      func(path string) error { return os.Symlink(path, path) },
		"fifo":      func(path string) error { return syscall.Mkfifo(path, 0o600) },
		"directory": func(path string) error { return os.Mkdir(path, 0o700) },
		"import":    func(path string) error { return os.WriteFile(path, []byte("@../CLAUDE.md @"+root+"/CLAUDE.md"), 0o600) },
	} {
		dir := filepath.Join(root, name)
		require.NoError(t, os.Mkdir(dir, 0o700))
		require.NoError(t, create(dir+"/CLAUDE.md"))

		assert.NotContains(t, Read(dir, "", Claude, Agents), "classified", name)
	}
}

func TestHugeInstructionsAreCut(t *testing.T) {
	dir := t.TempDir()
	enginetest.WriteFile(t, dir+"/CLAUDE.md", "First rule.")
	require.NoError(t, os.Truncate(dir+"/CLAUDE.md", 1<<32))

	instructions := Read(dir, "", Claude, Agents)

	assert.InDelta(t, maxBytes, len(instructions), 200)
	assert.True(t, strings.Contains(instructions, "First rule.") && strings.HasSuffix(instructions, "cut here.]"))
}
