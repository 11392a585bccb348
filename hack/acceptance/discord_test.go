package acceptance

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-operator/parley/api/v1alpha1"
	"github.com/parley-operator/parley/hack/emulator"
	"github.com/parley-operator/parley/hack/emulator/discord"
	"github.com/parley-operator/parley/hack/scene"
)

func TestDiscordMentionIsPreviewedApprovedAndAnsweredInItsThread(t *testing.T) {
	server, held := discord.New(), newGate()
	s := start(t, scene.Options{Type: "discord", Platform: server, Script: held.script})
	channel := s.Group("team")
	thread := s.Room(server.Under(channel.Chat, channel.Say("hold on")))

	thread.AwaitPreview("First half.")
	held.open()
	assert.Contains(t, thread.Await(resumeLine).Text, "First half. Second half.")
	assert.Equal(t, "hold on", server.ThreadName(thread.Chat))

	const command = "echo '```' > ran"
	thread.Post(emulator.Post{Text: "run: " + command})
	request := thread.AwaitButton("Allow", "> ran")
	assert.Contains(t, request.Code, command)
	assert.Equal(t, "Allowed.", thread.Press(request, "Allow"))
	thread.AwaitNth(2, resumeLine)
	assert.FileExists(t, workFile(s, "ran"))

	s.Settle(3)
	assert.Len(t, thread.View().From(s.Bot.User), 3, "only the answers and the request are left")
	assert.Empty(t, channel.View().From(s.Bot.User))
}

func TestDiscordAdmitsARoleInAServerAndOpensNothingForStrangers(t *testing.T) {
	server := discord.New()
	s := stage.Prepare(t, scene.Options{Type: "discord", Platform: server})
	t.Parallel()
	channel, elsewhere, member := s.Group("team"), s.Group("elsewhere"), server.AddUser("member")
	platform := &s.Bridge.Spec.Platforms[0]
	platform.AllowedUsers = append(platform.AllowedUsers, v1alpha1.ID(server.GiveRole(channel.Chat, member)))
	platform.AllowedChats = []v1alpha1.ID{v1alpha1.ID(server.Around(channel.Chat).Guild)}
	s.Apply()
	s.AwaitReason(s.Bridge, "Connected")

	unopened := server.Under(channel.Chat, channel.As(server.AddUser("stranger")).Say("hello"))
	_, err := server.Slash(t.Context(), channel.Chat, member, "help", "")
	require.NoError(t, err)
	channel.Await("/status")
	elsewhere.Post(emulator.Post{Text: "!help"})
	elsewhere.Await("not open to this chat")

	s.Settle(1)
	assert.Empty(t, server.ThreadName(unopened))
}
