package main

import (
	"context"
	"fmt"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-operator/parley/hack/emulator"
	"github.com/parley-operator/parley/hack/emulator/telegram"
	"github.com/parley-operator/parley/hack/model"
)

func TestDemoPlaysAConversationWithoutATerminal(t *testing.T) {
	output, err := exec.CommandContext(t.Context(), "../../bin/parley-local", "demo").CombinedOutput()

	require.NoError(t, err, "%s", output)
	assert.Regexp(t, `(?s)a word at a time.*\[ Allow \].*The command printed.*You said.*kubectl get channelbindings.*telegram +you +claude`, string(output))
}

func TestDemoNamesAnUnknownPlatform(t *testing.T) {
	output, err := exec.CommandContext(t.Context(), "../../bin/parley-local", "demo", "--platform", "irc").CombinedOutput()

	require.Error(t, err)
	assert.Contains(t, string(output), `no platform "irc"`)
}

func TestDemoServesTheBotAndModelInAFile(t *testing.T) {
	platform, scripted := telegram.New(), model.New("key-from-the-file", model.Demo)
	chatServer, modelServer := httptest.NewServer(platform), httptest.NewServer(scripted)
	defer chatServer.Close()
	defer modelServer.Close()
	bot, user := platform.AddBot("parley"), platform.AddUser("listed")
	keys := filepath.Join(t.TempDir(), "keys.env")
	require.NoError(t, os.WriteFile(keys, fmt.Appendf(nil,
		"TELEGRAM_BOT_TOKEN=%s\nAPI_URL=%s\nALLOWED_USERS=%s\nANTHROPIC_API_KEY=key-from-the-file\nANTHROPIC_BASE_URL=%s\n",
		bot.Secrets["token"], chatServer.URL, user.ID, modelServer.URL), 0o600))
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	demo := exec.CommandContext(ctx, "../../bin/parley-local", "demo", "--env-file", keys)
	demo.Stdout, demo.Stderr = t.Output(), t.Output()
	require.NoError(t, demo.Start())

	chat := platform.Direct(bot, user)
	platform.Say(chat, user, emulator.Post{Text: "hello"})
	require.NoError(t, platform.Wait(ctx, func() bool {
		return slices.ContainsFunc(platform.View(chat).Messages, func(m emulator.Message) bool { return strings.Contains(m.Text, "scripted model") })
	}))

	require.NoError(t, demo.Process.Signal(os.Interrupt))
	assert.NoError(t, demo.Wait())
}
