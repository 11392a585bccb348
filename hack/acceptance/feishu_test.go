package acceptance

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/parley-operator/parley/hack/emulator"
	"github.com/parley-operator/parley/hack/emulator/feishu"
	"github.com/parley-operator/parley/hack/model"
	"github.com/parley-operator/parley/hack/scene"
)

func TestFeishuStreamsAsksAndAnswersInATopic(t *testing.T) {
	g := newGate()
	s := start(t, scene.Options{Type: "feishu", Platform: feishu.New(), Script: func(request model.Request) []model.Step {
		if len(request.Results) > 0 {
			return []model.Step{model.Say{Text: "It is there."}}
		}
		return []model.Step{
			model.Say{Text: "First half. "}, model.Hold{Until: g.opened}, model.Use("Bash", map[string]string{"command": "touch made"}),
		}
	}})
	topic := s.Room(s.Platform.Thread(s.Group("team").Chat, "release"))
	topic.Say("make a file")
	topic.AwaitPreview("First half.")
	g.open()

	request := topic.AwaitButton("Allow", "touch made")
	assert.Equal(t, "Allowed.", topic.Press(request, "Allow"))
	topic.Await("It is there.")
	topic.Await("Allowed by listed")
	assert.FileExists(t, workFile(s, "made"))

	topic.Post(emulator.Post{Text: "/help"})
	topic.Await("/status")
}

func TestFeishusCardOutlivesTheManagerAndBecomesTheAnswer(t *testing.T) {
	g, platform := newGate(), feishu.New()
	s := stage.Start(t, scene.Options{Type: "feishu", Platform: platform, Script: g.script})
	s.Direct.Say("hold on")
	card := s.Direct.AwaitButton("Stop", "First half.")
	assert.True(t, platform.Streaming(card.ID))
	s.Until("the card has its receipt", func() bool { return s.Turns()[0].Status.Receipts.Progress == card.ID })

	withoutManager(t, g.open)

	assert.Equal(t, card.ID, s.Direct.Await("Second half.").ID)
	s.Settle(1)
	assert.False(t, platform.Streaming(card.ID))
	assert.Len(t, s.Direct.View().From(s.Bot.User), 1)
	assert.Empty(t, s.Calls(emulator.CallDelete))
}

func TestFeishuTakesATypedDecisionWhenCardsAreRefused(t *testing.T) {
	s := start(t, scene.Options{Type: "feishu", Platform: feishu.New(), Script: echo})
	s.Platform.(*feishu.Server).RefuseCards()

	s.Direct.Say("run: touch typed")
	assert.Empty(t, s.Direct.Await("reply 1 to allow").Buttons)
	s.Direct.Ask("1", resumeLine)
	s.Direct.Await("Allowed by listed")
	assert.FileExists(t, workFile(s, "typed"))
}

func TestFeishuNamesAMissingScope(t *testing.T) {
	t.Parallel()
	platform := feishu.New()
	s := stage.Prepare(t, scene.Options{Type: "feishu", Platform: platform})
	platform.Withhold(s.Bot, feishu.ScopeChats)
	s.Apply()
	assert.Contains(t, s.AwaitReason(s.Bridge, "CredentialsRejected").Message, feishu.ScopeChats)
}

func TestScopeThatOnlyASendNeedsIsNamedAtTheFirst(t *testing.T) {
	platform := feishu.New()
	s := start(t, scene.Options{Type: "feishu", Platform: platform})
	platform.Withhold(s.Bot, feishu.ScopeSend)

	s.Direct.Say("/help")

	assert.Contains(t, s.AwaitReason(s.Bridge, "CredentialsRejected").Message, feishu.ScopeSend)
}
