package slack_test

import (
	"net/http"
	"testing"
	"time"

	sdk "github.com/slack-go/slack"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-operator/parley/bridge/chat"
	"github.com/parley-operator/parley/bridge/chat/chattest"
	"github.com/parley-operator/parley/hack/emulator"
)

func TestAMissingMethodCostsOnlyWhatItIsFor(t *testing.T) {
	for _, status := range []int{http.StatusNotFound, http.StatusMethodNotAllowed, http.StatusNotImplemented, http.StatusOK} {
		r, server := newRig(t)
		thread := chattest.Address(server.Thread(server.Group(r.Bot, "team"), "release"))
		r.Override("usergroups.list|conversations|chat.startStream", status, `{"ok":false,"error":"unknown_method"}`)
		r.Listen()
		assert.True(t, r.Sink.Seen().Healthy())

		_, err := r.Adapter.(chat.Archive).Places(t.Context(), time.Time{}, nil)
		r.Fails(err, chat.Refused)
		_, err = r.Adapter.(chat.Archive).Missed(t.Context(), thread, time.Time{})
		r.Fails(err, chat.Refused)
		_, err = r.Adapter.(chat.Streamer).Stream(t.Context(), thread, chat.Preview{Content: chattest.Text("The").Content, For: r.User.ID})
		r.Fails(err, chat.Refused)
	}
}

func TestAServerWithoutTheEssentialMethodsIsNotSlack(t *testing.T) {
	r, _ := newRig(t)
	r.Override("auth.test|"+opens, http.StatusNotFound, "")
	_, err := r.Adapter.Identify(t.Context())
	r.Fails(err, chat.Unauthorized)
	r.Fails(r.Adapter.Listen(t.Context(), r.Sink), chat.Unauthorized)
}

func TestIdentifyNeedsNoListOfScopes(t *testing.T) {
	r, _ := newRig(t)
	r.Override("auth.test", http.StatusOK, `{"ok":true,"user":"proxied","user_id":"U1","team_id":"T1"}`)
	r.Restart()
	assert.Equal(t, "@proxied", r.Identity.Handle)
}

func TestAChannelThatSlackWillNotDescribeIsAsItsEventsSaid(t *testing.T) {
	r, server := newRig(t)
	private, shared := server.Group(r.Bot, "team"), server.Group(r.Bot, "partners")
	server.Share(shared)
	r.Override("conversations.info", http.StatusNotFound, "")
	r.Listen()
	response, err := server.Slash(t.Context(), r.Direct, r.User, "stop")
	require.NoError(t, err)
	require.Empty(t, response)
	assert.False(t, r.Received(1)[0].Venue.Shared)

	for i, in := range []emulator.Chat{private, shared} {
		id := r.Say(in, "hello")
		r.Received(2*i + 2)
		r.Click(in, id, emulator.Button{Label: "Allow", Data: "allow"})
		assert.Equal(t, in == shared, r.Sink.Seen().Clicks[i].Venue.Shared)

		_, err = server.Slash(t.Context(), in, r.User, "stop")
		require.NoError(t, err)
		assert.Equal(t, in == shared, r.Received(2*i + 3)[2*i+2].Venue.Shared)
	}
}

func TestAFailedStartAdoptsNoOtherMessage(t *testing.T) {
	r, server := newRig(t)
	thread := server.Thread(server.Group(r.Bot, "team"), "release")
	other := sdk.New(r.Bot.Secrets["botToken"], sdk.OptionAPIURL(r.Server.URL+"/"))
	_, _, err := other.PostMessageContext(t.Context(), thread.ID, sdk.MsgOptionTS(thread.Thread), sdk.MsgOptionText("The earlier answer", false))
	require.NoError(t, err)

	server.Inject(emulator.Fault{Call: emulator.CallStream, Failure: emulator.Outage})
	preview := chat.Preview{Content: chattest.Text("The").Content, For: r.User.ID}
	shown, err := r.Adapter.(chat.Streamer).Stream(t.Context(), chattest.Address(thread), preview)
	r.Fails(err, chat.Unavailable)
	assert.Empty(t, shown.Handle)
}
