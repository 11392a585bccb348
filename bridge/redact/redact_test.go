package redact_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/parley-operator/parley/bridge/redact"
)

func TestShapesAreRemoved(t *testing.T) {
	// Tokens are assembled here, so that secret scanners find nothing in this file.
	filler := func(n int) string { return strings.Repeat("aB3", n)[:n] }
	for _, c := range []struct{ name, before, secret, after string }{
		{"Anthropic", "invalid key ", "sk-ant-api03-" + filler(40), "."},
		{"OpenAI", `{"key":"`, "sk-proj-" + filler(40), `"}`},
		{"Telegram", `Post "https://api.telegram.org/bot`, "123456789:" + filler(35), `/getMe": EOF`},
		{"Telegram, escaped", "/bot", "123456789%3A" + filler(35), "/getMe"},
		{"Slack bot", "", "xoxb-1234-5678-" + filler(24), " was revoked"},
		{"Slack app", "", "xapp-1-A1-2-" + filler(24), ""},
		{"Discord", "token ", "M" + filler(25) + "." + filler(6) + "." + filler(38), ""},
		{"GitHub", "", "ghp_" + filler(36), ""},
		{"AWS", "", "AKIA" + strings.Repeat("A1", 8), ""},
		{"JWT", "token ", "eyJ" + filler(20) + "." + filler(30) + "." + filler(40), " expired"},
		{"bearer", "sent bearer ", filler(20), ", got 401"},
		{"header", "Authorization: Basic ", "dTpw", "\r\n"},
		{"header in Go", "map[Authorization:[Bot ", "short", "]]"},
		{"key in JSON", `{"x-api-key": "`, filler(20), `"}`},
		{"URL user", "clone https://", "git:p@ss", "@example.com/a@b"},
		{"URL parameter", "wss://example.com/link?app=1&ticket=", "12-34", "&v=2"},
	} {
		t.Run(c.name, func(t *testing.T) {
			clean := redact.Text(c.before + c.secret + c.after)
			assert.Equal(t, c.before+"[redacted]"+c.after, clean)
			assert.Equal(t, clean, redact.Text(clean))
		})
	}
}

func TestKnownSecretsAreRemoved(t *testing.T) {
	assert.Equal(t, "[redacted], /[redacted], ?q=[redacted]", redact.Text("a b/c+, /a%20b%2Fc+, ?q=a+b%2Fc%2B", " a b/c+\r\n"))
	assert.Equal(t, "[redacted] [redacted]", redact.Text("open-sesame open", "open", "open-sesame"))
	assert.Equal(t, "exit 1", redact.Text("exit 1", "", "\n", "x"))
}

func TestCausesAreKept(t *testing.T) {
	for _, text := range []string{
		"401 invalid x-api-key",
		"the bearer token has expired",
		"API key: missing",
		"dial tcp 10.0.0.1:443: connect: connection refused",
		"task-runner-with-a-long-name failed",
		"https://example.com/@scope/package?page=2 wrote to listed@example.com",
		"image@sha256:" + strings.Repeat("0f", 32),
		"session 0b9f1c2e-7a41-4a55-9d3c-5f6e7a8b9c0d is gone",
	} {
		assert.Equal(t, text, redact.Text(text))
	}
}
