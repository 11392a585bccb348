package discord

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestMarkupHasTheTrapsOfDiscordsClient(t *testing.T) {
	assert.Equal(t, []string{"`\na"}, show("````\na\n```\nb").Code, "a longer fence does not hold a shorter one")
	assert.Equal(t, "a `b c`", show("**a `b** c`").Text, "a style ends inside code")
	assert.Equal(t, `a\_b`, show(`[a\_b](https://example.com)`).Text, "a label has no escapes")
	assert.Equal(t, "&amp; *", show(`&amp; \*`).Text)
	assert.NotContains(t, show("a ||b|| c").Text, "b")
}

func TestADraftPingsAndUnfurlsUnlessItSaysNotTo(t *testing.T) {
	const content = `"content": "@everyone <@1> https://example.com <https://example.org>"`
	for body, harmful := range map[string]bool{
		`{` + content + `}`: true,
		`{` + content + `, "flags": 4, "allowed_mentions": {"parse": []}}`: false,
	} {
		d, refused := decode[draft]([]byte(body))
		require.Nil(t, refused)
		shown, refused := d.apply(&message{})
		require.Nil(t, refused)
		assert.Equal(t, harmful, len(shown.Pings) == 2)
		assert.Equal(t, harmful, len(shown.Fetches) == 1)
		assert.Len(t, shown.Links, 2)
	}
}
