package acceptance

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-operator/parley/api/v1alpha1"
	"github.com/parley-operator/parley/hack/emulator"
	"github.com/parley-operator/parley/hack/emulator/slack"
	"github.com/parley-operator/parley/hack/scene"
)

func TestSlackMentionIsStreamedApprovedAndAnsweredInItsThread(t *testing.T) {
	workspace, held := slack.New(), newGate()
	s := start(t, scene.Options{Type: "slack", Platform: workspace, Script: held.script})
	channel := s.Group("team")
	thread := s.Room(workspace.Under(channel.Chat, channel.Say("hold on")))

	s.Watch("the first half is streamed", func() bool {
		preview := thread.View().Preview
		return preview != nil && preview.Text == "First half."
	})
	held.open()
	assert.Contains(t, thread.Await(resumeLine).Text, "First half. Second half.")
	assert.Len(t, thread.Said("First half."), 1, "the stream became the answer")

	thread.Post(emulator.Post{Text: "run: echo 'a<b' > ran && cat ran"})
	request := thread.AwaitButton("Allow", "> ran")
	assert.Contains(t, request.Code, "echo 'a<b' > ran && cat ran")
	assert.Equal(t, "Allowed.", thread.Press(request, "Allow"))
	thread.AwaitNth(2, resumeLine)
	assert.FileExists(t, workFile(s, "ran"))

	thread.Ask("status", "claude")
	s.Settle(4)
	s.Watch("only the answers and the request are left", func() bool {
		view := thread.View()
		return view.Preview == nil && len(view.From(s.Bot.User)) == 4
	})
	assert.Empty(t, channel.View().From(s.Bot.User))
}

func TestSlackAdmitsAUserGroupButNoUndeclaredSharedChannel(t *testing.T) {
	workspace := slack.New()
	member := workspace.AddUser("member")
	workspace.SetUserGroup("S0000000001", member)
	s := start(t, scene.Options{Type: "slack", Platform: workspace, Spec: func(spec *v1alpha1.BridgeSpec) {
		spec.Platforms[0].AllowedUsers = []v1alpha1.ID{"S0000000001"}
	}})
	s.Direct.Ask("!help", "not allowed")

	channel := s.Group("team")
	_, err := workspace.Slash(t.Context(), channel.Chat, member, "help")
	require.NoError(t, err)
	channel.Await("/status")

	partners := s.Group("partners").As(member)
	workspace.Share(partners.Chat)
	partners.Ask("help", "shared with another organization")
	s.Settle(1)
}
