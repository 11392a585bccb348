package discord_test

import (
	"context"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-operator/parley/bridge/chat"
	"github.com/parley-operator/parley/bridge/chat/lanes"
)

func TestASessionIsResumedWithoutAGap(t *testing.T) {
	r, server := start(t)
	r.Listen()
	server.AskToReconnect(r.Bot)
	r.Await("a resume", func() bool { return len(r.Sink.Seen().Health) == 2 })
	assert.Equal(t, []error{nil, nil}, r.Sink.Seen().Health, "being asked to reconnect is routine")

	server.Disconnect(r.Bot)
	r.Say(r.Direct, "meanwhile")
	assert.Equal(t, []string{"meanwhile"}, texts(r.Received(1)))
	assert.Equal(t, 1, r.Sink.Seen().Gaps)
	assert.Equal(t, 1, count(r, "identify"))
}

func TestASilentSocketIsReplacedAndAQuietOneLeftAlone(t *testing.T) {
	r, server := start(t)
	server.SetHeartbeat(100 * time.Millisecond)
	r.Listen()
	r.Await("more heartbeats than the watchdog waits for", func() bool { return count(r, "heartbeat") > 55 })
	assert.Equal(t, []error{nil}, r.Sink.Seen().Health)

	server.Stall(r.Bot)
	r.Say(r.Direct, "meanwhile")
	assert.Equal(t, []string{"meanwhile"}, texts(r.Received(1)))
	assert.ErrorContains(t, r.Sink.Seen().Health[1], "stopped answering")
	r.Await("the old socket to close", func() bool { return server.Sockets() == 1 })
}

func TestWhenEveryResumeIsClosedANewSessionStarts(t *testing.T) {
	r, server := start(t)
	r.Listen()
	server.CloseResumes(r.Bot)
	server.Advance(time.Minute)
	server.Disconnect(r.Bot)

	r.Await("a new session", func() bool { return r.Sink.Seen().Gaps == 2 })
	assert.Equal(t, 3, count(r, "resume"))
	assert.Equal(t, 2, count(r, "identify"))
}

func TestACrashLoopLeavesTheLastLoginsAlone(t *testing.T) {
	r, server := start(t)
	server.SetLogins(r.Bot, 20, time.Hour)
	for range 25 {
		r.Restart()
		r.Listen()()
		server.Advance(time.Second)
	}
	assert.Zero(t, count(r, "identify"))
	assert.ErrorContains(t, r.Sink.Seen().Health[0], "20 of its 1000 daily logins to Discord left")

	server.SetLogins(r.Bot, 0, time.Second)
	r.Listen()
	r.Await("the new day's login", func() bool { return r.Sink.Seen().Healthy() })
}

func TestAMissingIntentIsNamedAndNotRetried(t *testing.T) {
	r, server := start(t)
	server.WithholdContent(r.Bot)

	assert.Contains(t, r.Fails(r.Adapter.Listen(patiently(t), r.Sink), chat.Unauthorized).Message, "Message Content intent")
	assert.Equal(t, 1, count(r, "identify"))
}

func TestARevokedTokenIsTriedOnce(t *testing.T) {
	r, server := start(t)
	server.Revoke(r.Bot)
	before := len(server.Calls())

	assert.Contains(t, r.Fails(r.Adapter.Listen(patiently(t), r.Sink), chat.Unauthorized).Message, "token")
	assert.Len(t, server.Calls(), before+1)
}

func TestATokenMayBeSavedWithItsScheme(t *testing.T) {
	r, _ := start(t)
	first := r.Identity
	r.Bot.Secrets["token"] = "Bot " + r.Bot.Secrets["token"]
	r.Restart()
	assert.Equal(t, first, r.Identity)
}

func TestACallEndsWithItsContext(t *testing.T) {
	r, _ := start(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := r.Adapter.Identify(ctx)
	r.Fails(err, chat.Unavailable)
}

func TestMoreThanCanWaitIsReplayedOrFoundInHistory(t *testing.T) {
	r, _ := start(t)
	r.CatchUp()
	r.Sink.Refuse(errStore)
	var want []string
	for i := range lanes.MaxInLane + 5 {
		want = append(want, strconv.Itoa(i))
		r.Say(r.Direct, want[i])
	}
	r.Await("the connection to give way", func() bool {
		return slices.ContainsFunc(r.Sink.Seen().Health, func(err error) bool { return err != nil })
	})
	require.ErrorContains(t, r.Sink.Seen().Health[1], lanes.ErrFull.Error())

	r.Sink.Refuse(nil)
	r.Await("the last message", func() bool { return slices.Contains(texts(r.Sink.Seen().Messages), want[len(want)-1]) })
	assert.Subset(t, texts(r.Sink.Seen().Messages), want)
}
