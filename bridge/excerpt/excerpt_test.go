package excerpt

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCutsBetweenCharacters(t *testing.T) {
	assert.Equal(t, "日本", Prefix("日本語", 2))
	assert.Equal(t, "日本語", Of("日本語", 3))
	assert.Equal(t, "日本…", Of("日本語で", 3))
	assert.Equal(t, "a b c", Line(" a\r\n\tb  c\n", 5))
}
