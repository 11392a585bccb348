package acceptance

import (
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-operator/parley/api/v1alpha1"
	"github.com/parley-operator/parley/hack/emulator"
	"github.com/parley-operator/parley/hack/model"
	"github.com/parley-operator/parley/hack/scene"
)

// withOpenAI adds the scripted model again, as an OpenAI-compatible provider.
func withOpenAI(b *v1alpha1.BridgeSpec) {
	provider := b.Providers[0]
	provider.Name, provider.Type = "compatible", v1alpha1.ProviderOpenAI
	provider.Models = []v1alpha1.ProviderModel{{Name: "small", Price: &v1alpha1.Price{Input: 1.5, Output: 10}}, {Name: "large"}}
	b.Providers = append(b.Providers, provider)
}

func TestSettingsFromChatStayWithinTheSpecAndLapseWithIt(t *testing.T) {
	s := start(t, scene.Options{Spec: withOpenAI})
	group := s.Group("forum")
	topic := s.Room(s.Platform.Thread(group.Chat, "topic"))

	group.Ask("/agent", "claude, codex, opencode, pi, default")
	group.Ask("/mode unattended", "only be chosen in the Bridge")
	group.Ask("/provider compatible", "cannot be chosen here")
	assert.Contains(t, group.Ask("/Agent Codex", "Engine: codex, from a command in this chat").Text, "Model: small")
	topic.Ask("/model huge", "small, large, default")
	topic.Ask("/model large", "Model: large, from a command in this thread")
	assert.Contains(t, topic.Ask("/status", "State").Text, "Engine: codex, from a command in this chat")
	own := s.Room(s.Platform.Thread(group.Chat, "own"))
	declared := declare(s, "own", own, nil)
	own.Ask("/status", "Engine: claude, from the Bridge")
	s.Delete(declared)
	s.Until("the binding shows the engine", func() bool { return s.Bindings()[0].Status.Engine == "codex" })

	s.ChangeBridge(func(b *v1alpha1.BridgeSpec) { b.Agent.Engine = "pi" })
	s.Until("the binding shows Git's engine", func() bool { return s.Bindings()[0].Status.Engine == "pi" })
	s.Until("the override has lapsed", func() bool {
		return !slices.ContainsFunc(s.Conversations(), func(c v1alpha1.Conversation) bool { return c.Spec.Thread == "" && len(c.Status.Overrides) > 0 })
	})
	s.ChangeBridge(func(b *v1alpha1.BridgeSpec) { b.Agent.Engine = "claude" })
	group.Ask("/status", "Engine: claude, from the Bridge")
}

func TestSwitchingEnginesKeepsTheWorkspaceAndEachSession(t *testing.T) {
	s := start(t, scene.Options{Script: echo, Spec: withOpenAI})

	first := s.Direct.Ask("for claude", "claude --resume")
	s.Direct.Say("/agent codex")
	s.Direct.Ask("for codex", "codex resume")
	s.Direct.Post(emulator.Post{Text: "claude again", ReplyTo: first.ID})
	assert.Equal(t, first.Code, s.Direct.Await("Echo: claude again").Code)
	s.Direct.Say("/agent codex")
	s.Direct.Ask("codex again", "Echo: codex again")

	turns, asked := s.Settle(6), s.Asked()
	assert.Empty(t, asked[1].Earlier)
	assert.Equal(t, []string{"for claude"}, asked[2].Earlier)
	assert.Equal(t, []string{"for codex"}, asked[3].Earlier)
	assert.Len(t, s.Claims(), 1)
	assert.Equal(t, "small", asked[1].Model)
	usage := turns[2].Status.Result.Usage
	assert.EqualValues(t, model.OutputTokens, usage.OutputTokens)
	assert.InDelta(t, 1.5*float64(usage.InputTokens+usage.CacheReadTokens+usage.CacheWriteTokens)+10*model.OutputTokens, usage.CostMicroUSD, 1)
}

func TestResumeLineWorksOnlyWithinItsBinding(t *testing.T) {
	s := start(t, scene.Options{Script: echo})
	group := s.Group("forum")
	first, second := s.Room(s.Platform.Thread(group.Chat, "first")), s.Room(s.Platform.Thread(group.Chat, "second"))
	line := first.Ask("plums", "Echo: plums").Code[0]
	first.Ask("/new", "New session")

	s.Direct.Ask(line+"\nsteal it", "does not belong to this chat")
	second.Say("run: touch resumed\n" + line)
	request := second.AwaitButton("Allow", "touch resumed")
	first.Say("1")
	s.Drain()
	assert.Equal(t, "Allowed.", second.Press(request, "Allow"), "a topic that never saw the request cannot decide it")
	assert.Contains(t, second.Await(resumeLine).Code, line)
	first.Await("Echo: 1")

	assert.Equal(t, []string{"plums", "run: touch resumed", "1"}, s.Prompts())
	assert.Equal(t, []string{"plums"}, s.Asked()[1].Earlier)
	assert.FileExists(t, workFile(s, "resumed"))
	first.Ask("/new", "New session")
	first.Ask(line, "goes on from "+line)
}

func TestModes(t *testing.T) {
	type write struct {
		Path    string `json:"file_path"`
		Content string `json:"content"`
	}
	var s *scene.Scene
	s = start(t, scene.Options{Script: func(request model.Request) []model.Step {
		if name, ok := strings.CutPrefix(request.Prompt, "write "); ok && len(request.Results) == 0 {
			return []model.Step{model.Use("Write", write{workFile(s, name), "text"})}
		}
		return echo(request)
	}})

	s.Direct.Say("/mode code")
	s.Direct.Ask("write free", "Echo: write free")
	assert.FileExists(t, workFile(s, "free"))
	s.Direct.Say("run: touch asked")
	s.Direct.Press(s.Direct.AwaitButton("Deny", "touch asked"), "Deny")

	s.Direct.Say("/mode plan")
	s.Direct.Ask("write planned", "Echo: write planned")
	assert.NoFileExists(t, workFile(s, "planned"))

	s.ChangeBridge(func(b *v1alpha1.BridgeSpec) { b.Agent.Mode = v1alpha1.ModeUnattended })
	s.Direct.Say("run: touch unattended")
	s.Settle(7)
	assert.FileExists(t, workFile(s, "unattended"))
	assert.Len(t, s.Direct.Said("Allow "), 1)
	require.Empty(t, s.Conversation().Status.Overrides)
}

func TestBindingWithAnUnknownEngineFailsUntilItIsMended(t *testing.T) {
	s := start(t, scene.Options{Script: echo})
	binding := declare(s, "wrong", s.Direct, func(b *v1alpha1.ChannelBindingSpec) { b.Engine = "clod" })
	assert.Contains(t, s.AwaitReason(binding, "InvalidSettings").Message, "no engine named clod")
	s.Direct.Ask("hello", "no engine named clod")

	s.Change(binding, func() { binding.Spec.Engine = "claude" })
	s.AwaitReason(binding, "Idle")
	s.Direct.Ask("hello", "Echo: hello")
}
