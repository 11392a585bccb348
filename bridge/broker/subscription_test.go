package broker

import (
	"net/http"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-operator/parley/bridge/engine/codex"
	"github.com/parley-operator/parley/bridge/engine/enginetest"
	"github.com/parley-operator/parley/bridge/wire"
	"github.com/parley-operator/parley/hack/model"
)

func TestClaudeSubscriptionIsABearerWithItsBeta(t *testing.T) {
	b := newBenchFor(t, wire.Provider{Type: "anthropic", Auth: wire.AuthSubscription}, nil)
	assert.True(t, b.endpoint.GetSubscription())

	for want, asked := range map[string][]string{
		"oauth-2025-04-20":       nil,
		"a,b,c,oauth-2025-04-20": {"a, b", "c"},
		"oauth-2025-04-20,a":     {"oauth-2025-04-20,a"},
	} {
		b.send(http.MethodPost, "/v1/messages", http.Header{"Anthropic-Beta": asked, "X-Api-Key": {"callers"}})

		seen := <-b.seen
		assert.Equal(t, []string{want}, seen.Header["Anthropic-Beta"])
		assert.Equal(t, "Bearer "+testKey, seen.Header.Get("Authorization"))
		assert.Empty(t, seen.Header["X-Api-Key"])
	}
}

func chatGPTToken(t *testing.T, account string, expiry time.Time) string {
	token, err := jwt.NewWithClaims(jwt.SigningMethodHS256, jwt.MapClaims{
		"exp": expiry.Unix(), "aud": []string{"https://api.openai.com/v1"},
		"https://api.openai.com/auth": map[string]string{"chatgpt_account_id": account, "chatgpt_compute_residency": "us"},
	}).SignedString([]byte("made-up"))
	require.NoError(t, err)
	return token
}

func TestChatGPTSubscriptionNamesTheTokensAccount(t *testing.T) {
	b := newBenchFor(t, wire.Provider{Type: "openai", Auth: wire.AuthSubscription}, nil)
	token := chatGPTToken(t, "account-1", time.Now().Add(time.Hour))
	b.setKey(token + "\r\n")

	b.send(http.MethodPost, "/v1/responses", http.Header{"Chatgpt-Account-Id": {"callers"}})

	seen := <-b.seen
	assert.Equal(t, "/backend-api/codex/responses", seen.RequestURI)
	assert.Equal(t, "Bearer "+token, seen.Header.Get("Authorization"))
	assert.Equal(t, []string{"account-1"}, seen.Header["Chatgpt-Account-Id"])
	assert.Equal(t, "us", seen.Header.Get("X-Openai-Internal-Codex-Residency"))
	assert.True(t, b.endpoint.GetSubscription())
	assert.False(t, b.endpoint.GetChatCompletions())
	assert.Contains(t, b.final(b.send(http.MethodPost, "/v1/chat/completions", nil)), "only POST to /v1/responses is")
}

func TestUnusableChatGPTToken(t *testing.T) {
	b := newBenchFor(t, wire.Provider{Type: "openai", Auth: wire.AuthSubscription}, nil)
	for token, cause := range map[string]string{
		testKey: "not a ChatGPT access token",
		chatGPTToken(t, "", time.Now().Add(time.Hour)):  "not a ChatGPT access token",
		chatGPTToken(t, "account-1", time.Unix(1e9, 0)): "expired at 2001-09-09T01:46:40Z",
	} {
		b.setKey(token)
		message := b.final(b.send(http.MethodPost, "/v1/responses", nil))
		assert.Contains(t, message, cause)
		assert.NotContains(t, message, token)
	}
	assert.Empty(t, b.seen)
}

func TestCodexShowsAnExpiredTokenAndTakesTheNextOne(t *testing.T) {
	rig := enginetest.NewRig(t, enginetest.Subject{New: codex.New, Program: "codex", Provider: "openai"}, model.Demo)
	b := newBenchFor(t, wire.Provider{Type: "openai", Auth: wire.AuthSubscription, BaseURL: "/v1"}, rig.Model.ServeHTTP)
	rig.Config.Provider = b.endpoint
	opened := rig.Open()

	b.setKey(chatGPTToken(t, "account-1", time.Unix(1e9, 0)))
	failed := rig.Begin(opened, "hi", enginetest.Deny).Wait(wire.Completed_OUTCOME_FAILED)
	token := chatGPTToken(t, "account-1", time.Now().Add(time.Hour))
	b.setKey(token)
	answered := rig.Ask(opened, "hi", enginetest.Deny)

	assert.Regexp(t, "^provider main: the ChatGPT token in its Secret expired", failed.Completed.GetError())
	assert.Equal(t, model.Greeting, answered.Completed.GetAnswer())
	assert.Equal(t, token, rig.LastRequest().Key)
}
