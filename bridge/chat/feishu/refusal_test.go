package feishu_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-operator/parley/bridge/chat"
	"github.com/parley-operator/parley/bridge/chat/chattest"
	"github.com/parley-operator/parley/bridge/markdown"
	openapi "github.com/parley-operator/parley/hack/emulator/feishu"
)

func TestMailAddressesPassTheAuditExceptInARequest(t *testing.T) {
	r, server := newRig(t)
	server.Audit()
	const source = "```\nCo-Authored-By: <a@example.com>\n```\n\n[us](mailto:b@example.com)\n\n| who |\n|---|\n| c@example.com |"
	msg := chat.Outgoing{Content: markdown.Parse(source)}
	for _, msg.Plain = range []bool{true, false} {
		shown := r.Send(r.Direct, msg).Text
		assert.Equal(t, 3, strings.Count(shown, "[at]example.com"), shown)
		assert.Contains(t, shown, "each at sign is written as [at]")
	}
	assert.Equal(t, markdown.Parse(source), msg.Content, "the caller's document is left alone")

	to, live := chattest.Address(r.Direct), r.Send(r.Direct, progress("", "Working")).ID
	require.NoError(t, r.Adapter.Edit(t.Context(), to, live, progress("a@example.com", "Working")))
	msg.Replaces.Live = live
	assert.Equal(t, live, r.Send(r.Direct, msg).ID)

	_, err := r.Adapter.Send(t.Context(), to, chat.Outgoing{Content: msg.Content, Exact: true})
	r.Fails(err, chat.Refused)
}

func TestAGroupThatCannotBeLookedUpIsHeardAsShared(t *testing.T) {
	for body, status := range map[string]int{
		"": http.StatusNotFound, `{"code":232999}`: http.StatusBadRequest, `{"code":99992354}`: http.StatusBadRequest, `{"code":99991672}`: http.StatusBadRequest,
	} {
		r, server := newRig(t)
		group := server.Group(r.Bot, "team")
		r.Override("GET .*/chats/", status, body)
		r.Listen()
		r.Say(group, "hello")
		assert.True(t, r.Received(1)[0].Venue.Shared, body)

		sent := r.Send(group, progress("", "Working"))
		assert.Equal(t, "stop", r.Click(group, sent.ID, sent.Buttons[0]))
	}
}

func TestTheMonthlyQuotaIsNamed(t *testing.T) {
	r, _ := newRig(t)
	r.Override("/messages", http.StatusTooManyRequests, `{"code":99991403,"msg":"This month's API call quota has been exceeded"}`)
	_, err := r.Adapter.Send(t.Context(), chattest.Address(r.Direct), chattest.Text("an answer"))
	assert.Contains(t, r.Fails(err, chat.Unauthorized).Message, "monthly quota")
}

func TestWithoutCardKitProgressIsAnOrdinaryCard(t *testing.T) {
	r, server := newRig(t)
	server.Withhold(r.Bot, openapi.ScopeCards)
	posts := r.Override("POST .*/messages$", http.StatusBadRequest, "")
	r.Listen()
	assert.Zero(t, posts(), "listening posts nothing")

	first := progress("", "Working")
	first.ReplyTo = r.Say(r.Direct, "the question")
	sent := r.Send(r.Direct, first)
	assert.Equal(t, "stop", r.Click(r.Direct, sent.ID, sent.Buttons[0]))
	advance(t, r, sent.ID, "The", "Working")
	r.Restart()
	advance(t, r, sent.ID, "The answer", "Working")

	answer := r.Send(r.Direct, answerInPlaceOf(sent.ID))
	assert.Equal(t, []string{sent.ID, "The answer."}, []string{answer.ID, answer.Text})
	assert.Empty(t, answer.Buttons)
}
