package discord_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-operator/parley/bridge/chat"
	"github.com/parley-operator/parley/bridge/chat/chattest"
)

func TestRefusedLookupsCostNoMessage(t *testing.T) {
	r, server := start(t)
	group := server.Group(r.Bot, "team")
	thread := server.Thread(group, "release")
	text := "<@&" + server.GiveRole(group, r.User) + "> lunch"
	r.Override(`GET .*(/roles|/members/\d+|/channels/\d+)$`, http.StatusForbidden, `{"code":50001}`)
	stop := r.Listen()
	r.Say(group, text)
	r.Say(thread, "later")
	assert.ElementsMatch(t, []string{text, "later"}, texts(r.Received(2)))
	stop()

	r.Restart()
	archive := r.Adapter.(chat.Archive)
	missed := func(at chat.Address) chat.Message {
		found, err := archive.Missed(t.Context(), at, time.Time{})
		require.NoError(t, err)
		require.Len(t, found, 1)
		assert.Equal(t, at, found[0].Address)
		return found[0]
	}
	assert.Equal(t, text, missed(chattest.Address(group)).Text)
	assert.Equal(t, "later", missed(chattest.Address(thread)).Text)

	_, err := archive.Places(t.Context(), time.Time{}, nil)
	require.NoError(t, err)
	listed := missed(chattest.Address(group))
	assert.Contains(t, listed.Venue.Within, server.Around(group).Guild)
	assert.Empty(t, listed.Sender.Groups)
}

func TestThePlainGatewayStandsInForTheBots(t *testing.T) {
	r, _ := start(t)
	r.Override("/gateway/bot", http.StatusNotFound, `{"code":0,"message":"404: Not Found"}`)
	r.Listen()
	require.True(t, r.Sink.Seen().Healthy())
	r.Say(r.Direct, "hello")
	assert.Equal(t, "hello", r.Received(1)[0].Text)
}
