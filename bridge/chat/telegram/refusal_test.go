package telegram_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-operator/parley/bridge/chat"
	"github.com/parley-operator/parley/bridge/chat/chattest"
)

const noMethod = `{"ok":false,"error_code":404,"description":"Not Found: method not found"}`

func TestAServerWithoutDraftsRefusesThem(t *testing.T) {
	r, _ := newRig(t)
	for body, status := range map[string]int{noMethod: http.StatusNotFound, `{"ok":false}`: http.StatusOK} {
		r.Override("/sendMessageDraft$", status, body)
		_, err := r.Adapter.(chat.Streamer).Stream(t.Context(), chattest.Address(r.Direct), chat.Preview{Content: chattest.Text("The").Content})
		r.Fails(err, chat.Refused)
	}

	r.Override("/(getMe|getUpdates)$", http.StatusNotFound, noMethod)
	_, err := r.Adapter.Identify(t.Context())
	r.Fails(err, chat.Unauthorized)
	r.Fails(r.Adapter.Listen(t.Context(), r.Sink), chat.Unauthorized)
}

func TestOnlyASendIsUncertainAfterAGatewayTimeout(t *testing.T) {
	r, _ := newRig(t)
	r.Override("Message", http.StatusGatewayTimeout, "")
	_, err := r.Adapter.Send(t.Context(), chattest.Address(r.Direct), chattest.Text("an answer"))
	r.Fails(err, chat.Uncertain)
	r.Fails(r.Adapter.Edit(t.Context(), chattest.Address(r.Direct), "1", chattest.Text("progress")), chat.Unavailable)
}

func TestAServerThatHoldsNoPollIsNotFlooded(t *testing.T) {
	r, _ := newRig(t)
	polls, began := r.Override("/getUpdates$", http.StatusOK, `{"ok":true,"result":[]}`), time.Now()
	r.Listen()
	require.Eventually(t, func() bool { return polls() >= 12 }, time.Minute, time.Millisecond)
	assert.GreaterOrEqual(t, time.Since(began), 10*20*time.Millisecond)
}
