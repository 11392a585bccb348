package resume

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func isEngine(name string) bool { return name != "tmux" }

func TestEachLineReadsBack(t *testing.T) {
	for engine, want := range map[string]string{
		"claude": "claude --resume ses_abc", "codex": "codex resume ses_abc", "opencode": "opencode --session ses_abc",
		"pi": "pi --session ses_abc", "own-agent": "own-agent --resume ses_abc",
	} {
		assert.Equal(t, want, Line(engine, "ses_abc"))
		session, rest, found := Cut(want, isEngine)
		assert.True(t, found)
		assert.Empty(t, rest)
		assert.Equal(t, Session{engine, "ses_abc"}, session)
	}
}

func TestCutAsPeoplePaste(t *testing.T) {
	for text, rest := range map[string]string{
		" `Claude --resume abc-123` \r\n":        "",
		"claude —resume abc-123\r\n\r\ngo on":    "go on",
		"go on\nand on\nclaude --resume=abc-123": "go on\nand on",
	} {
		session, got, _ := Cut(text, isEngine)
		assert.Equal(t, Session{"claude", "abc-123"}, session, text)
		assert.Equal(t, rest, got)
	}
	for _, text := range []string{"claude --resume abc-123 fails, why?", "a\nclaude --resume abc-123\nb", "tmux --session abc-123", "claude resume working"} {
		_, rest, found := Cut(text, isEngine)
		assert.False(t, found, text)
		assert.Equal(t, text, rest)
	}
}
