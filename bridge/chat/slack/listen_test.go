package slack_test

import (
	"errors"
	"fmt"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-operator/parley/bridge/chat"
	"github.com/parley-operator/parley/bridge/chat/chattest"
	"github.com/parley-operator/parley/hack/emulator"
)

const opens = "apps.connections.open"

func pass(d time.Duration) {
	time.Sleep(d)
	synctest.Wait()
}

func TestOnlyASocketWithoutPingsIsReplaced(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bubble) {
		sink, _ := b.listen()
		pass(10 * time.Minute)
		assert.Equal(t, 1, count(b, opens), "a quiet socket is left alone")

		b.Stall(b.bot)
		b.Say(b.thread, b.user, emulator.Post{Text: "into the void"})
		pass(70 * time.Second)
		assert.Equal(t, 2, count(b, opens))
		assert.Equal(t, 1, b.Sockets(b.bot), "the old one is closed")
		assert.Len(t, sink.messages, 1, "a retry is not discarded")

		b.Refresh(b.bot)
		pass(5 * time.Second)
		b.Disconnect(b.bot)
		synctest.Wait()
		assert.Equal(t, 4, sink.gaps, "one for each connection")
	})
}

func TestRedialingSlowsDownButNotForMinutes(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bubble) {
		b.Inject(emulator.Fault{Call: emulator.CallReceive, Failure: emulator.Throttle, Wait: time.Minute})
		b.Inject(emulator.Fault{Call: emulator.CallReceive, Failure: emulator.Outage, Times: 20})
		b.listen()
		pass(59 * time.Second)
		assert.Equal(t, 1, count(b, opens))
		pass(time.Minute)
		assert.Less(t, count(b, opens), 12)
		pass(4 * time.Minute)
		assert.Equal(t, 1, b.Sockets(b.bot))
	})
}

func TestASocketThatKeepsClosingIsRedialedSlowly(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bubble) {
		sink, _ := b.listen()
		for range 100 {
			b.Disconnect(b.bot)
			pass(100 * time.Millisecond)
		}
		assert.Less(t, sink.gaps, 8)
		pass(2 * time.Minute)
		assert.Equal(t, 1, b.Sockets(b.bot))
	})
}

func TestTwinsAndRetriesOfAWaitingMentionAreOneMessage(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bubble) {
		sink, _ := b.listen()
		sink.refuse(errors.New("the store is down"))
		b.Say(b.group, b.user, emulator.Post{Text: "look", Mention: true, Files: chattest.Photo()})
		pass(2 * time.Minute)
		assert.Equal(t, 2, b.Unacknowledged(b.bot))

		sink.refuse(nil)
		pass(10 * time.Second)
		assert.Zero(t, b.Unacknowledged(b.bot))
		require.Len(t, sink.messages, 1, "from app_mention")

		next, _ := b.listen()
		b.Redeliver(b.group)
		synctest.Wait()
		assert.Equal(t, sink.messages, next.messages, "the message event gives the same")
	})
}

func TestEnvelopesThatTheSDKCannotReadAreAcknowledged(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bubble) {
		sink, _ := b.listen()
		event := func(fields string) string {
			return fmt.Sprintf(`{"type":"event_callback","event":{"channel":%q,"user":%q,%s}}`, b.group.ID, b.user.ID, fields)
		}
		b.Push(b.bot, "novelty", `{}`)
		for _, kind := range []string{"events_api", "interactive", "slash_commands"} {
			b.Push(b.bot, kind, `"text"`)
			b.Push(b.bot, kind, `{"type":"novelty"}`)
		}
		b.Push(b.bot, "events_api", event(`"type":"novelty","ts":"1700000000.000001"`))
		b.Push(b.bot, "events_api", event(`"type":"message","subtype":"channel_join","ts":"1700000000.000002"`))
		b.Push(b.bot, "events_api", event(`"type":"app_mention","ts":"1700000000.000003","edited":{"ts":"1700000001.000000"}`))
		b.Push(b.bot, "events_api", event(`"type":"message","ts":"1700000000.000004","blocks":[{"type":"table","rows":[[{"type":"novelty"}]]}],"text":"kept"`))
		synctest.Wait()

		assert.Zero(t, b.Unacknowledged(b.bot))
		require.Len(t, sink.messages, 1)
		assert.Equal(t, "kept", sink.messages[0].Text)
	})
}

func TestUserGroupsFollowSlackWithinAMinute(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bubble) {
		b.SetUserGroup("S1", b.user)
		sink, ended := b.listen()
		groups := func() []string {
			before := count(b, "usergroups.list")
			b.Say(b.thread, b.user, emulator.Post{Text: "hello"})
			synctest.Wait()
			assert.Equal(t, before, count(b, "usergroups.list"), "a message costs no request")
			return sink.messages[len(sink.messages)-1].Sender.Groups
		}
		assert.Equal(t, []string{"S1"}, groups())

		b.SetUserGroup("S1")
		b.SetUserGroup("S2", b.user)
		pass(time.Minute)
		assert.Equal(t, []string{"S2"}, groups())

		b.Inject(emulator.Fault{Call: emulator.CallOther, Failure: emulator.Outage, Times: 150})
		pass(2 * time.Minute)
		assert.Equal(t, []string{"S2"}, groups(), "a short outage locks nobody out")
		pass(5 * time.Minute)
		assert.Empty(t, groups(), "a long one keeps nobody in")

		b.Withhold(b.bot, "usergroups:read")
		failed := chat.Classify(<-ended)
		assert.Equal(t, chat.Error{Failure: chat.Unauthorized, Message: "botToken: the token lacks the scope usergroups:read"}, *failed)
	})
}

func TestAFailedLookupCostsOnlyTheName(t *testing.T) {
	inBubble(t, func(t *testing.T, b *bubble) {
		sink, _ := b.listen()
		b.Inject(emulator.Fault{Call: emulator.CallOther, Failure: emulator.Outage, Times: 2})
		for range 3 {
			b.Say(b.thread, b.user, emulator.Post{Text: "hello"})
			b.Say(b.thread, b.user, emulator.Post{Text: "again"})
			synctest.Wait()
			pass(10 * time.Second)
		}
		require.Len(t, sink.messages, 6)
		assert.Equal(t, chat.User{ID: b.user.ID}, sink.messages[0].Sender)
		assert.Equal(t, []string{"listed", "team"}, []string{sink.messages[2].Sender.Name, sink.messages[2].ChatName})
		assert.Equal(t, 2, count(b, "users.info"))
	})
}
