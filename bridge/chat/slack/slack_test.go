package slack_test

import (
	"os"
	"testing"

	sdk "github.com/slack-go/slack"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/parley-operator/parley/bridge/chat"
	"github.com/parley-operator/parley/bridge/chat/chattest"
	"github.com/parley-operator/parley/bridge/chat/slack"
	"github.com/parley-operator/parley/hack/emulator"
	emulated "github.com/parley-operator/parley/hack/emulator/slack"
)

func newRig(t testing.TB) (*chattest.Rig, *emulated.Server) {
	server := emulated.New()
	return chattest.NewRig(t, slack.Platform, server), server
}

func TestConformance(t *testing.T) {
	const threadsOnly = "a thread is the only kind of reply"
	chattest.Run(t, slack.Platform, func() emulator.Emulator { return emulated.New() },
		chattest.Variant{Check: "a group message says whether it is addressed", Because: threadsOnly, Run: addressing},
		chattest.Variant{Check: "a reply survives the loss of its parent", Because: threadsOnly, Run: replies})
}

func addressing(t *testing.T, r *chattest.Rig) {
	group := r.Emulator.Group(r.Bot, "team")
	r.Listen()
	chatter := r.Say(group, "lunch?")
	mention := r.Emulator.Say(group, r.User, emulator.Post{Text: "run the tests", Mention: true})
	r.Emulator.Say(group, r.User, emulator.Post{Text: "again", ReplyTo: mention, Mention: true})
	r.Emulator.Say(group, r.User, emulator.Post{Text: "at noon", ReplyTo: chatter})

	type heard struct {
		text, thread     string
		opens, addressed bool
	}
	var got []heard
	for _, msg := range r.Received(4) {
		assert.Equal(t, chat.Address{Chat: group.ID, Thread: msg.Address.Thread}, msg.Address)
		got = append(got, heard{msg.Text, msg.Address.Thread, msg.Opens, msg.Addressed})
	}
	assert.Equal(t, []heard{
		{"lunch?", chatter, true, false}, {"run the tests", mention, true, true}, {"again", mention, false, true}, {"at noon", chatter, false, false},
	}, got)
}

func replies(t *testing.T, r *chattest.Rig) {
	group, server := r.Emulator.Group(r.Bot, "team"), r.Emulator.(emulator.Socketed)
	answer := chattest.Text("the answer")
	answer.ReplyTo = r.Say(group, "the question")
	assert.Equal(t, answer.ReplyTo, r.Send(server.Under(group, answer.ReplyTo), answer).Thread)

	answer.Key, answer.ReplyTo = "key", r.Say(group, "a question that is withdrawn")
	r.Emulator.Delete(group, answer.ReplyTo)
	for _, answer.Retry = range []bool{false, true} {
		_, err := r.Adapter.Send(t.Context(), chattest.Address(server.Under(group, answer.ReplyTo)), answer)
		require.NoError(t, err)
		assert.Len(t, r.Emulator.View(group).From(r.Bot.User), 1, "it lands in the channel, once")
	}
}

func TestManifestAsksForWhatTheAdapterNeeds(t *testing.T) {
	source, err := os.ReadFile("../../../config/slack/manifest.yaml")
	require.NoError(t, err)
	var manifest sdk.Manifest
	require.NoError(t, yaml.Unmarshal(source, &manifest))

	assert.ElementsMatch(t, slack.Scopes, manifest.OAuthConfig.Scopes.Bot)
	assert.ElementsMatch(t, []string{"app_mention", "message.channels", "message.groups", "message.im", "message.mpim"},
		manifest.Settings.EventSubscriptions.BotEvents)
	assert.True(t, manifest.Settings.SocketModeEnabled)
	assert.True(t, manifest.Settings.Interactivity.IsEnabled)
	assert.True(t, manifest.Features.AppHome.MessagesTabEnabled)
	assert.False(t, manifest.Features.AppHome.MessagesTabReadOnlyEnabled)
	require.Len(t, manifest.Features.SlashCommands, 1)
	assert.Equal(t, "/parley", manifest.Features.SlashCommands[0].Command)
}

func TestFaultyCredentialsAreNamed(t *testing.T) {
	r, server := newRig(t)
	botToken, appToken := r.Bot.Secrets["botToken"], r.Bot.Secrets["appToken"]
	for want, tokens := range map[string][2]string{
		"swapped": {appToken, botToken}, "botToken is not": {"xoxp-a-user-token", appToken}, "appToken is not": {botToken, botToken},
	} {
		_, err := slack.Platform.New(chat.Config{Secrets: map[string]string{"botToken": tokens[0], "appToken": tokens[1]}})
		assert.Contains(t, r.Fails(err, chat.Unauthorized).Message, want)
	}

	server.Withhold(r.Bot, "connections:write")
	assert.Equal(t, "appToken: the token lacks the scope connections:write", r.Fails(r.Adapter.Listen(t.Context(), r.Sink), chat.Unauthorized).Message)

	server.Withhold(r.Bot, "im:history")
	server.Withhold(r.Bot, "usergroups:read")
	_, err := r.Adapter.Identify(t.Context())
	assert.Regexp(t, "^botToken lacks scopes.*: usergroups:read, im:history$", r.Fails(err, chat.Unauthorized).Message)
}

func TestAPIURLMayEndInASlash(t *testing.T) {
	r, _ := newRig(t)
	for _, end := range []string{"/", "/api", "/api/"} {
		config := r.Config()
		config.APIURL += end
		adapter, err := slack.Platform.New(config)
		require.NoError(t, err)
		identity, err := adapter.Identify(t.Context())
		require.NoError(t, err, end)
		assert.Equal(t, r.Identity, identity)
	}
}
