package acceptance

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/parley-operator/parley/api/v1alpha1"
	"github.com/parley-operator/parley/hack/emulator"
	"github.com/parley-operator/parley/hack/scene"
)

// declare applies a binding for a room, and waits until the manager has seen it.
func declare(s *scene.Scene, name string, room scene.Room, change func(*v1alpha1.ChannelBindingSpec)) *v1alpha1.ChannelBinding {
	binding := &v1alpha1.ChannelBinding{ObjectMeta: metav1.ObjectMeta{Name: name}}
	binding.Spec.Place = v1alpha1.Place{
		Bridge: s.Bridge.Name, Platform: s.Bridge.Spec.Platforms[0].Name, Chat: v1alpha1.ID(room.ID), Thread: v1alpha1.ID(room.Thread),
	}
	if change != nil {
		change(&binding.Spec)
	}
	s.Create(binding)
	s.AwaitReason(binding, "")
	return binding
}

func TestStrangerStartsNothingAndLearnsTheirID(t *testing.T) {
	s := start(t, scene.Options{})
	stranger := s.Platform.AddUser("stranger")
	direct, group := s.Room(s.Platform.Direct(s.Bot, stranger)).As(stranger), s.Group("team")

	group.As(stranger).Say("hello")
	telegramOf(s).SayAnonymously(group.Chat, emulator.Post{Text: "hello", Mention: true})
	for range 20 {
		direct.Say("/start")
	}
	direct.Await("Your id is " + stranger.ID)
	s.Drain()

	assert.Empty(t, s.Turns())
	assert.Empty(t, s.Bindings())
	assert.Empty(t, s.Conversations())
	assert.Empty(t, s.Jobs())

	s.ChangeBridge(func(b *v1alpha1.BridgeSpec) {
		b.Platforms[0].AllowedUsers = []v1alpha1.ID{v1alpha1.ID(" " + stranger.ID + " ")}
	})
	direct.Ask("/help", "/status")
	assert.Len(t, direct.Said("Your id"), 1)
	assert.Empty(t, group.Said(""))
	assert.Len(t, s.Calls(emulator.CallIdentify), 1, "a change of users restarts no adapter")
}

func TestGroupNeedsAMentionOrAReply(t *testing.T) {
	s := start(t, scene.Options{Script: echo})
	group := s.Group("team")

	chatter := group.Post(emulator.Post{Text: "lunch?"})
	s.Platform.Edit(group.Chat, chatter, "lunch at noon?")
	group.As(s.Platform.AddBot("other").User).Say("beep")
	asked := group.Say("mentioned")
	answer := group.Await("Echo: mentioned")
	s.Platform.Edit(group.Chat, asked, "mentioned again")
	group.Post(emulator.Post{Text: "replied", ReplyTo: answer.ID})
	group.Await("Echo: replied")

	s.Settle(2)
	assert.Equal(t, asked, answer.ReplyTo)
	assert.Equal(t, "team", s.Bindings()[0].Status.ChatName)
}

func TestEachTopicIsAConversation(t *testing.T) {
	s := start(t, scene.Options{})
	group := s.Group("forum")
	first, second := s.Room(s.Platform.Thread(group.Chat, "first")), s.Room(s.Platform.Thread(group.Chat, "second"))
	declare(s, "second", second, func(b *v1alpha1.ChannelBindingSpec) { b.Model = "haiku" })

	first.Post(emulator.Post{Text: "looks like a reply to the topic's first message"})
	assert.Contains(t, first.Ask("/status", "State").Text, "Model: left to the engine")
	assert.Contains(t, second.Ask("/status", "State").Text, "haiku, from this chat's binding")

	s.Settle(2)
	assert.Len(t, s.Conversations(), 2)
	assert.Empty(t, group.Said(""))
}

func TestAutoBindAndAllowedChatsRuleChatsOut(t *testing.T) {
	s := start(t, scene.Options{Spec: func(b *v1alpha1.BridgeSpec) { b.Platforms[0].AutoBind = v1alpha1.AutoBindNone }})
	group := s.Group("team")
	s.Direct.Ask("/help", "has no ChannelBinding")
	assert.Empty(t, s.Bindings())

	s.ChangeBridge(func(b *v1alpha1.BridgeSpec) { b.Platforms[0].AutoBind = v1alpha1.AutoBindDirect })
	s.Direct.Ask("/help", "/status")
	group.Ask("/help", "Its id is "+group.ID)
	declare(s, "team", group, nil)
	group.Ask("/help", "/status")

	s.ChangeBridge(func(b *v1alpha1.BridgeSpec) { b.Platforms[0].AllowedChats = []v1alpha1.ID{v1alpha1.ID(s.Direct.ID)} })
	group.Ask("/help", "allowedChats")
	s.Settle(2)
}

func TestDeclaredBindingTakesOverTheConversation(t *testing.T) {
	s := start(t, scene.Options{Script: echo})
	group := s.Group("team")
	group.Ask("one", "Echo: one")

	binding := declare(s, "team", group, func(b *v1alpha1.ChannelBindingSpec) {
		b.Model, b.SystemPrompt, b.Trigger = "made-up-model", "Answer in haiku.", v1alpha1.TriggerAll
	})
	s.Until("the automatic binding is gone", func() bool { return len(s.Bindings()) == 1 })
	group.Post(emulator.Post{Text: "two"})
	group.Await("Echo: two")

	asked := s.Asked()[1]
	assert.Equal(t, []string{"one"}, asked.Earlier)
	assert.Equal(t, "made-up-model", asked.Model)
	assert.Contains(t, asked.System, "Answer in haiku.")
	assert.EqualValues(t, 1, s.Bindings()[0].Generation, "the manager never writes a declared spec")
	s.AwaitReason(declare(s, "twin", group, nil), "Duplicate")

	s.Change(binding, func() { binding.Spec.AllowedUsers = []v1alpha1.ID{"1"} })
	s.AwaitReason(binding, "")
	group.Ask("three", "not in this chat's allowedUsers")
}

func TestBindingAndConversationFollowAGroupThatBecomesASupergroup(t *testing.T) {
	s := start(t, scene.Options{Script: echo})
	group := s.Room(telegramOf(s).BasicGroup(s.Bot, "team"))
	s.ChangeBridge(func(b *v1alpha1.BridgeSpec) {
		b.Platforms[0].AutoBind, b.Platforms[0].AllowedChats = v1alpha1.AutoBindNone, []v1alpha1.ID{v1alpha1.ID(group.ID)}
	})
	declare(s, "team", group, nil)
	group.Ask("one", "Echo: one")

	supergroup := s.Room(telegramOf(s).Migrate(group.Chat))
	supergroup.Ask("two", "Echo: two")

	assert.Equal(t, []string{"one"}, s.Asked()[1].Earlier)
	assert.EqualValues(t, supergroup.ID, s.Conversation().Spec.Chat)
	require.Len(t, s.Bindings(), 1)
	assert.EqualValues(t, group.ID, s.Bindings()[0].Spec.Chat)
}
