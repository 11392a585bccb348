package discord_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-operator/parley/bridge/chat"
	"github.com/parley-operator/parley/bridge/chat/chattest"
	"github.com/parley-operator/parley/hack/emulator"
)

func TestAThreadIsMadeWhenItIsFirstUsed(t *testing.T) {
	r, server := start(t)
	group := server.Group(r.Bot, "team")
	r.Listen()
	open := func(text string) emulator.Chat {
		heard := len(r.Sink.Seen().Messages)
		thread := server.Under(group, server.Say(group, r.User, mention(text)))
		r.Received(heard + 1)
		return thread
	}
	typed, taken, inherited, deleted := open("fix\nthe build"), open("taken"), open(strings.Repeat("🙂", 200)), open("deleted")
	assert.Empty(t, server.ThreadName(typed))

	_, err := r.Adapter.(chat.Typist).Typing(t.Context(), chattest.Address(typed))
	require.NoError(t, err)
	assert.Equal(t, "fix the build", server.ThreadName(typed))

	r.Say(taken, "a person was quicker")
	assert.Equal(t, taken.Thread, r.Send(taken, chattest.Text("an answer")).Thread)

	r.Restart()
	r.Send(inherited, chattest.Text("an answer"))
	assert.Equal(t, strings.Repeat("🙂", 49)+"…", server.ThreadName(inherited))

	server.Delete(group, deleted.Thread)
	_, err = r.Adapter.Send(t.Context(), chattest.Address(deleted), chattest.Text("an answer"))
	r.Fails(err, chat.Refused)
}

func TestAMissingPermissionIsNamed(t *testing.T) {
	r, server := start(t)
	group := server.Group(r.Bot, "team")
	for _, refusal := range []string{`{"code":50013}`, `{"code":160002}`} {
		r.Override("POST .*/messages$", http.StatusForbidden, refusal)
		_, err := r.Adapter.Send(t.Context(), chattest.Address(group), chattest.Text("an answer"))
		assert.Contains(t, r.Fails(err, chat.Refused).Message, "Send Messages")
	}
}

func TestWithoutAThreadTheAnswerIsInItsChannel(t *testing.T) {
	r, server := start(t)
	group := server.Group(r.Bot, "team")
	server.ForbidThreads(group)
	msg := chattest.Text("Working")
	msg.ReplyTo = r.Say(group, "hello")
	msg.Buttons = []chat.Button{{Label: "Stop", Data: strings.Repeat("s", 64)}}
	to := chattest.Address(server.Under(group, msg.ReplyTo))

	id, err := r.Adapter.Send(t.Context(), to, msg)
	require.NoError(t, err)
	assert.Contains(t, r.Logged(), "Create Public Threads")
	sent := r.Last(group)
	r.Restart()
	r.Listen()
	assert.Equal(t, msg.Buttons[0].Data, r.Click(group, id, sent.Buttons[0]))
	assert.Equal(t, to, r.Sink.Seen().Clicks[0].Address, "the press is in the conversation")

	msg.Content = chattest.Text("Done").Content
	require.NoError(t, r.Adapter.Edit(t.Context(), to, id, msg))
	assert.Equal(t, sent.Buttons, r.Last(group).Buttons)
	assert.Equal(t, []string{"Done", msg.ReplyTo}, []string{r.Last(group).Text, r.Last(group).ReplyTo})
	require.NoError(t, r.Adapter.Delete(t.Context(), to, id))
	assert.Empty(t, server.View(group).From(r.Bot.User))
}

func TestAnArchivedThreadTakesEditsAndSends(t *testing.T) {
	r, server := start(t)
	thread := server.Thread(server.Group(r.Bot, "team"), "release")
	id := r.Send(thread, chattest.Text("May I?")).ID
	server.Archive(thread)
	require.NoError(t, r.Adapter.Edit(t.Context(), chattest.Address(thread), id, chattest.Text("Denied")))
	assert.Equal(t, "Denied", r.Last(thread).Text)

	server.Archive(thread)
	r.Send(thread, chattest.Text("an answer"))
}

func TestAReplyPingsNobody(t *testing.T) {
	r, server := start(t)
	group := server.Group(r.Bot, "team")
	msg := chattest.Text("an answer")
	msg.ReplyTo = r.Say(group, "a question")
	for _, msg.Silent = range []bool{true, false} {
		sent := r.Send(group, msg)
		assert.Equal(t, msg.Silent, sent.Silent)
		assert.False(t, server.PingsParent(group, sent.ID))
	}
}

func TestARetryAfterTheNonceHasExpired(t *testing.T) {
	r, server := start(t)
	group := server.Group(r.Bot, "team")
	keyed := func(key, text, replyTo string, buttons ...chat.Button) chat.Outgoing {
		msg := chattest.Text(text)
		msg.Key, msg.ReplyTo, msg.Buttons = key, replyTo, buttons
		return msg
	}
	retry := func(in emulator.Chat, msg chat.Outgoing) string {
		server.Advance(time.Hour)
		msg.Retry = true
		id, err := r.Adapter.Send(t.Context(), chattest.Address(in), msg)
		require.NoError(t, err)
		return id
	}
	first, second, stop := r.Say(group, "first"), r.Say(group, "second"), chat.Button{Label: "Stop", Data: "stop:1"}
	progress, answer := r.Send(group, keyed("progress", "1 s", first, stop)), r.Send(group, keyed("answer", "Done.", first))
	r.Say(group, "chatter")
	earlier := r.Send(r.Direct, keyed("earlier", "Done.", ""))
	r.Restart()

	assert.Equal(t, answer.ID, retry(group, keyed("answer", "Done.", first)))
	assert.Equal(t, progress.ID, retry(group, keyed("progress", "2 s", first, stop)))

	r.Restart()
	assert.NotEqual(t, answer.ID, retry(group, keyed("other answer", "Done.", second)), "the same text answers another message")
	later := retry(r.Direct, keyed("later", "Done.", ""))
	assert.NotEqual(t, earlier.ID, later, "the same text may be an earlier answer")
	assert.NotEqual(t, later, retry(r.Direct, keyed("next part", "Done.", "")), "the same text had another key")
}
