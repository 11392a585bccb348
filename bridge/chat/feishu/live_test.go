package feishu_test

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-operator/parley/bridge/chat"
	"github.com/parley-operator/parley/bridge/chat/chattest"
	"github.com/parley-operator/parley/bridge/markdown"
	"github.com/parley-operator/parley/hack/emulator"
)

func progress(text, footer string) chat.Outgoing {
	return chat.Outgoing{
		Content: append(markdown.Parse(text), markdown.Paragraph(markdown.Text(footer))),
		Footer:  1, Live: true, Buttons: []chat.Button{{Label: "Stop", Data: "stop"}},
	}
}

func answerInPlaceOf(live string) chat.Outgoing {
	answer := chattest.Text("The answer.")
	answer.Key, answer.Replaces.Live = "answer", live
	return answer
}

// advance edits the direct chat's progress message, checks what it shows, and returns the kinds of the
// accepted calls that changed it.
func advance(t *testing.T, r *chattest.Rig, id, text, footer string) (kinds []emulator.CallKind) {
	t.Helper()
	r.Emulator.Advance(time.Second)
	before := len(r.Emulator.Calls())
	require.NoError(t, r.Adapter.Edit(t.Context(), chattest.Address(r.Direct), id, progress(text, footer)))
	assert.Equal(t, strings.TrimSpace(text+"\n\n"+footer), r.Last(r.Direct).Text)
	assert.Len(t, r.Last(r.Direct).Buttons, 1)
	for _, call := range r.Emulator.Calls()[before:] {
		if call.Kind != emulator.CallOther && call.Refusal == "" {
			kinds = append(kinds, call.Kind)
		}
	}
	return kinds
}

var typed = []emulator.CallKind{emulator.CallStream}

func TestProgressIsTypedOutAndBecomesTheAnswer(t *testing.T) {
	r, server := newRig(t)
	id := r.Send(r.Direct, progress("", "Working")).ID
	assert.True(t, server.Streaming(id))
	assert.Equal(t, typed, advance(t, r, id, "The", "Working"))
	assert.Empty(t, advance(t, r, id, "The", "Working"))
	assert.Equal(t, []emulator.CallKind{emulator.CallStream, emulator.CallEdit}, advance(t, r, id, "The answer", "Working, 2s"))
	advance(t, r, id, "", "Working, 3s")

	answer := r.Send(r.Direct, answerInPlaceOf(id))
	assert.Equal(t, id, answer.ID)
	assert.Equal(t, "The answer.", answer.Text)
	assert.Empty(t, answer.Buttons)
	assert.False(t, server.Streaming(id))
}

func TestStreamingIsTurnedOnAgain(t *testing.T) {
	r, server := newRig(t)
	id := r.Send(r.Direct, progress("a", "Working")).ID
	for _, text := range []string{"a b", "a b c"} {
		server.Advance(10 * time.Minute)
		require.False(t, server.Streaming(id))
		assert.Equal(t, typed, advance(t, r, id, text, "Working"))
		assert.True(t, server.Streaming(id))
	}
}

// The emulator's clock is ahead of the adapter's, as a predecessor's may have been.
func TestAnotherManagerContinuesTheCard(t *testing.T) {
	r, server := newRig(t)
	id := r.Send(r.Direct, progress("a", "Working")).ID
	for manager := range 3 {
		advance(t, r, id, "manager "+strconv.Itoa(manager), "Working")
		assert.Equal(t, typed, advance(t, r, id, "more", "Working"))
		r.Restart()
	}
	assert.Equal(t, id, r.Send(r.Direct, answerInPlaceOf(id)).ID)
	assert.Len(t, server.View(r.Direct).Messages, 1)
}

func TestLostResponsesLeaveOneCardThatStillChanges(t *testing.T) {
	r, server := newRig(t)
	to, first := chattest.Address(r.Direct), progress("a", "Working")
	first.Key = "progress"
	server.Inject(emulator.Fault{Call: emulator.CallSend, Failure: emulator.LoseResponse})
	_, err := r.Adapter.Send(t.Context(), to, first)
	r.Fails(err, chat.Unavailable)
	first.Retry = true
	id := r.Send(r.Direct, first).ID
	advance(t, r, id, "a b", "Working")

	server.Inject(emulator.Fault{Call: emulator.CallStream, Failure: emulator.LoseResponse})
	r.Fails(r.Adapter.Edit(t.Context(), to, id, progress("a b c", "Working")), chat.Unavailable)
	advance(t, r, id, "a b", "Working")

	answer := answerInPlaceOf(id)
	server.Inject(emulator.Fault{Call: emulator.CallEdit, Failure: emulator.LoseResponse})
	_, err = r.Adapter.Send(t.Context(), to, answer)
	r.Fails(err, chat.Unavailable)
	answer.Retry = true
	assert.Equal(t, id, r.Send(r.Direct, answer).ID)
	assert.Len(t, server.View(r.Direct).Messages, 1)
}

func TestTheAnswerIsANewMessageIfTheCardIsGone(t *testing.T) {
	for name, lose := range map[string]func(r *chattest.Rig, id string){
		"recalled":                  func(r *chattest.Rig, id string) { r.Emulator.Delete(r.Direct, id) },
		"recalled before a restart": func(r *chattest.Rig, id string) { r.Emulator.Delete(r.Direct, id); r.Restart() },
		"expired":                   func(r *chattest.Rig, _ string) { r.Emulator.Advance(15 * 24 * time.Hour) },
	} {
		r, _ := newRig(t)
		id := r.Send(r.Direct, progress("a", "Working")).ID
		lose(r, id)
		answer := r.Send(r.Direct, answerInPlaceOf(id))
		assert.NotEqual(t, id, answer.ID, name)
		assert.Equal(t, "The answer.", answer.Text, name)
	}
}

func TestACardThatCannotBeRecalledIsEnded(t *testing.T) {
	r, server := newRig(t)
	id := r.Send(r.Direct, progress("a", "Working")).ID
	server.Advance(25 * time.Hour)
	require.NoError(t, r.Adapter.Delete(t.Context(), chattest.Address(r.Direct), id))
	assert.Equal(t, "Ended.", r.Last(r.Direct).Text)
	assert.Empty(t, r.Last(r.Direct).Buttons)
}

func TestEditsWithinTheBudgetAreWithinTheCardsLimit(t *testing.T) {
	r, server := newRig(t)
	to, id := chattest.Address(r.Direct), r.Send(r.Direct, progress("a", "Working")).ID
	budget := r.Adapter.Budgets(chat.CallEdit, to)[0]
	for i := range 40 {
		if i >= budget.Burst {
			server.Advance(budget.Every)
		}
		require.NoError(t, r.Adapter.Edit(t.Context(), to, id, progress(strconv.Itoa(i), strconv.Itoa(i))))
	}
}
