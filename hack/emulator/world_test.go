package emulator

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestFaultsMatchKindAndChatAndRunOut(t *testing.T) {
	w := NewWorld()
	w.Inject(Fault{Call: CallSend, Chat: "a", Failure: Throttle, Times: 2})
	w.Inject(Fault{Call: CallSend, Failure: Outage})

	var got []Failure
	for _, call := range []Call{
		{Kind: CallEdit, Chat: "a"}, {Kind: CallSend, Chat: "a"}, {Kind: CallSend, Chat: "b"},
		{Kind: CallSend, Chat: "b"}, {Kind: CallSend, Chat: "a"}, {Kind: CallSend, Chat: "a"},
	} {
		got = append(got, w.TakeFault(call).Failure)
	}
	assert.Equal(t, []Failure{0, Throttle, Outage, 0, Throttle, 0}, got)
}

func TestARefusedCallCountsAgainstNoLimit(t *testing.T) {
	w := NewWorld()
	narrow, wide := Limit{Key: "chat", Calls: 1, Per: time.Hour}, Limit{Key: "bot", Calls: 2, Per: 24 * time.Hour}
	assert.Zero(t, w.Admit(narrow, wide))
	assert.InDelta(t, 60, w.Admit(narrow, wide).Minutes(), 1)

	w.Advance(time.Hour)
	assert.Zero(t, w.Admit(narrow, wide))
	assert.InDelta(t, 23, w.Admit(narrow, wide).Hours(), 0.1)
}

func TestViewShowsOneThreadOfOneBot(t *testing.T) {
	w := NewWorld()
	bot, group := User{ID: "bot"}, Chat{Bot: "bot", ID: "group"}
	thread := Chat{Bot: "bot", ID: "group", Thread: "thread"}
	w.ShowTyping(thread, time.Hour)
	w.ShowPreview(thread, Content{Text: "so far"}, time.Hour)
	w.Append(thread, Message{ID: "1", From: User{ID: "listed"}})

	assert.Empty(t, w.View(group))
	assert.Empty(t, w.View(Chat{Bot: "other", ID: "group", Thread: "thread"}))
	assert.True(t, w.View(thread).Typing)
	assert.Equal(t, &Content{Text: "so far"}, w.View(thread).Preview)

	w.Append(thread, Message{ID: "2", From: bot})
	view := w.View(thread)
	assert.Equal(t, []Message{{ID: "2", From: bot, Thread: "thread"}}, view.From(bot))
	assert.False(t, view.Typing)
	assert.Nil(t, view.Preview)
}

func TestWait(t *testing.T) {
	w := NewWorld()
	go w.Record(Call{Kind: CallSend})
	require.NoError(t, w.Wait(t.Context(), func() bool { return len(w.Calls()) == 1 }))

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	assert.ErrorIs(t, w.Wait(ctx, func() bool { return false }), context.Canceled)
}
