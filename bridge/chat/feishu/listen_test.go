package feishu_test

import (
	"context"
	"errors"
	"runtime/pprof"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-operator/parley/bridge/chat"
	"github.com/parley-operator/parley/bridge/chat/chattest"
	"github.com/parley-operator/parley/bridge/chat/feishu"
	openapi "github.com/parley-operator/parley/hack/emulator/feishu"
)

func TestABurstKeepsItsOrderWithoutHistory(t *testing.T) {
	r, _ := newRig(t)
	r.Listen()
	for i := range 300 {
		r.Say(r.Direct, strconv.Itoa(i))
	}
	for i, msg := range r.Received(300) {
		require.Equal(t, strconv.Itoa(i), msg.Text)
	}
}

func TestAnEventInSeveralFramesArrivesWhole(t *testing.T) {
	r, _ := newRig(t)
	r.Listen()
	long := strings.Repeat("漢字", 20_000)
	r.Say(r.Direct, long)
	assert.Equal(t, long, r.Received(1)[0].Text)
}

func TestEventsOfNoUseAreAcknowledgedAndNotLogged(t *testing.T) {
	r, server := newRig(t)
	r.Listen()
	server.Raise(r.Direct, "im.message.message_read_v1", `{}`)
	server.Raise(r.Direct, "some.future.event_v9", `[]`)
	server.Raise(r.Direct, "im.message.receive_v1", `{}`)
	server.Raise(r.Direct, "im.message.receive_v1", `{"message":"private words"}`)
	server.Raise(r.Direct, "card.action.trigger", `{"action":{"value":"private words"}}`)
	r.Await("the acknowledgements", func() bool { return server.Unacknowledged(r.Bot) == 0 })

	assert.Empty(t, r.Sink.Seen().Messages)
	assert.Contains(t, r.Logged(), "could not be decoded")
	assert.NotContains(t, r.Logged(), "private words")
}

func TestASilentSocketIsReplacedAndAQuietOneIsNot(t *testing.T) {
	t.Parallel()
	quiet, quietServer := newRig(t)
	quietServer.SetPingInterval(quiet.Bot, time.Second)
	quiet.Listen()
	r, server := newRig(t)
	server.SetPingInterval(r.Bot, 2*time.Second)
	r.Listen()
	server.Stall(r.Bot)
	r.Say(r.Direct, "meanwhile")

	assert.Equal(t, "meanwhile", r.Received(1)[0].Text)
	assert.Equal(t, 2, r.Sink.Seen().Gaps)
	r.Await("the old socket's end", func() bool { return server.Connections(r.Bot) == 1 })
	assert.Equal(t, 1, quiet.Sink.Seen().Gaps)
}

func TestNothingOutlivesListen(t *testing.T) {
	r, server := newRig(t)
	stop := r.Listen()
	for gaps := 2; gaps <= 3; gaps++ {
		server.Disconnect(r.Bot)
		r.Await("a new connection", func() bool { return r.Sink.Seen().Gaps == gaps })
	}
	r.Sink.Refuse(errors.New("the store is down"))
	r.Say(r.Direct, "unstored")
	r.Await("an attempt", func() bool { return r.Sink.Seen().Refused > 0 })
	stop()

	r.Await("the socket's end", func() bool { return server.Connections(r.Bot) == 0 })
	assert.EventuallyWithT(t, func(t *assert.CollectT) {
		var stacks strings.Builder
		require.NoError(t, pprof.Lookup("goroutine").WriteTo(&stacks, 1))
		assert.NotRegexp(t, `chat/feishu\.|chat/lanes\.|oapi-sdk-go`, stacks.String())
	}, time.Minute, 10*time.Millisecond)
}

func TestTheConnectionLimitIsNamedAndOutlasted(t *testing.T) {
	r, server := newRig(t)
	var stop func()
	for range 50 {
		stop = r.Listen()
	}
	r.Listen()
	health := r.Sink.Seen().Health
	assert.Contains(t, r.Fails(health[len(health)-1], chat.Contested).Message, "long connections")

	stop()
	r.Await("recovery", func() bool { return r.Sink.Seen().Healthy() })
	assert.Equal(t, 50, server.Connections(r.Bot))
}

func TestAMissingScopeIsNamedAtTheStart(t *testing.T) {
	for _, scope := range []string{openapi.ScopeRead, openapi.ScopeChats} {
		r, server := newRig(t)
		server.Withhold(r.Bot, scope)
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		assert.Contains(t, r.Fails(r.Adapter.Listen(ctx, r.Sink), chat.Unauthorized).Message, scope)
		cancel()
	}
}

func TestOptionalScopesCostOnlyNamesAndHistory(t *testing.T) {
	r, server := newRig(t)
	server.Withhold(r.Bot, openapi.ScopeNames)
	server.Withhold(r.Bot, openapi.ScopeGroupHistory)
	group := server.Group(r.Bot, "team")
	r.Listen()
	r.Say(group, "hello")
	assert.Equal(t, chat.User{ID: r.User.ID}, r.Received(1)[0].Sender)

	_, err := r.Adapter.(chat.Archive).Missed(t.Context(), chattest.Address(group), time.Time{})
	assert.Contains(t, r.Fails(err, chat.Refused).Message, openapi.ScopeGroupHistory)
	answer := chattest.Text("an answer")
	answer.Key, answer.Retry = "key", true
	assert.Equal(t, "an answer", r.Send(group, answer).Text)
}

func TestNoTokenIsSharedAndAnExpiredOneIsRenewed(t *testing.T) {
	r, server := newRig(t)
	wrongSecret, otherHost := r.Config(), r.Config()
	wrongSecret.Secrets = map[string]string{"appID": r.Bot.Secrets["appID"], "appSecret": "not-the-secret"}
	elsewhere, _ := newRig(t)
	otherHost.APIURL = elsewhere.Server.URL
	for _, config := range []chat.Config{wrongSecret, otherHost} {
		adapter, err := feishu.Platform.New(config)
		require.NoError(t, err)
		_, err = adapter.Identify(t.Context())
		assert.Contains(t, r.Fails(err, chat.Unauthorized).Message, "appSecret")
	}

	server.Advance(3 * time.Hour)
	assert.Equal(t, "still here", r.Send(r.Direct, chattest.Text("still here")).Text)
}

func TestAPressIsAnsweredInTimeAndStoredLater(t *testing.T) {
	t.Parallel()
	r, _ := newRig(t)
	r.Listen()
	sent := r.Send(r.Direct, progress("", "Working"))
	r.Sink.Refuse(errors.New("the store is down"))
	assert.Contains(t, r.Click(r.Direct, sent.ID, sent.Buttons[0]), "Still working")

	r.Sink.Refuse(nil)
	r.Await("the press", func() bool { return len(r.Sink.Seen().Clicks) == 1 })
}
