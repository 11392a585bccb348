package slack_test

import (
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	sdk "github.com/slack-go/slack"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-operator/parley/hack/emulator"
	"github.com/parley-operator/parley/hack/emulator/slack"
)

// setUp returns a workspace, the bare SDK, and a thread with the options that open a stream in it.
func setUp(t *testing.T) (*slack.Server, *sdk.Client, emulator.Chat, sdk.MsgOption) {
	server := slack.New()
	served := httptest.NewServer(server)
	t.Cleanup(served.Close)
	bot := server.AddBot("parley")
	thread := server.Thread(server.Group(bot, "team"), "release")
	opening := sdk.MsgOptionCompose(sdk.MsgOptionTS(thread.Thread), sdk.MsgOptionRecipientUserID("U1"), sdk.MsgOptionRecipientTeamID("T1"))
	return server, sdk.New(bot.Secrets["botToken"], sdk.OptionAPIURL(served.URL+"/")), thread, opening
}

func richText(elements ...sdk.RichTextSectionElement) sdk.MsgOption {
	return sdk.MsgOptionBlocks(sdk.NewRichTextBlock("", sdk.NewRichTextSection(elements...)))
}

func TestACarelessMessagePingsAndFetches(t *testing.T) {
	server, client, thread, _ := setUp(t)
	_, _, err := client.PostMessage(thread.ID, sdk.MsgOptionTS(thread.Thread), sdk.MsgOptionText("<!channel> README.md", false),
		richText(sdk.NewRichTextSectionBroadcastElement("here"), sdk.NewRichTextSectionLinkElement("https://example.com", "", nil)))
	require.NoError(t, err)

	shown := server.View(thread).Messages[0]
	assert.Equal(t, []string{"<!channel>", "here"}, shown.Pings)
	assert.Equal(t, []string{"README.md", "https://example.com"}, shown.Fetches)
}

func TestAStreamIsReadAsAWholeAndClosesByItself(t *testing.T) {
	server, client, thread, opening := setUp(t)
	_, _, err := client.StartStream(thread.ID, sdk.MsgOptionTS(thread.Thread))
	require.EqualError(t, err, "missing_recipient_team_id")
	_, ts, err := client.StartStream(thread.ID, opening, sdk.MsgOptionMarkdownText("<!chan"))
	require.NoError(t, err)
	_, _, err = client.AppendStream(thread.ID, ts, sdk.MsgOptionMarkdownText("nel> ![a](//x/y)"))
	require.NoError(t, err)
	assert.Contains(t, server.View(thread).Preview.Pings, "<!channel>")
	_, _, _, err = client.UpdateMessage(thread.ID, ts, sdk.MsgOptionText("whole", false))
	require.EqualError(t, err, "streaming_state_conflict")

	server.Advance(5 * time.Minute)
	_, _, err = client.AppendStream(thread.ID, ts, sdk.MsgOptionMarkdownText("more"))
	require.EqualError(t, err, "message_not_in_streaming_state")
	_, _, _, err = client.UpdateMessage(thread.ID, ts, sdk.MsgOptionText("https://example.com", false), sdk.MsgOptionDisableLinkUnfurl())
	require.NoError(t, err)
	assert.NotEmpty(t, server.View(thread).Messages[0].Fetches, "no edit turns unfurling off")
}

func TestLimitsAreEnforced(t *testing.T) {
	_, client, thread, opening := setUp(t)
	for want, text := range map[string]string{"invalid_blocks": "", "msg_blocks_too_long": strings.Repeat("a", 7000)} {
		element := sdk.NewRichTextSectionTextElement(text, nil)
		_, _, err := client.PostMessage(thread.ID, richText(element, element))
		assert.EqualError(t, err, want)
	}
	for range 20 {
		_, _, err := client.StartStream(thread.ID, opening)
		require.NoError(t, err)
	}
	_, _, err := client.StartStream(thread.ID, opening)
	var limited *sdk.RateLimitedError
	require.ErrorAs(t, err, &limited)
	assert.Positive(t, limited.RetryAfter)
}
