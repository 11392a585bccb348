package discord_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/parley-operator/parley/bridge/chat"
	"github.com/parley-operator/parley/bridge/chat/chattest"
	"github.com/parley-operator/parley/bridge/chat/discord"
	"github.com/parley-operator/parley/hack/emulator"
	emulated "github.com/parley-operator/parley/hack/emulator/discord"
)

var errStore = errors.New("the store is down")

func TestConformance(t *testing.T) {
	t.Parallel()
	chattest.Run(t, discord.Platform, func() emulator.Emulator { return emulated.New() }, chattest.Variant{
		Check:   "a message is acknowledged only once stored",
		Because: "Discord takes no acknowledgement, so it is offered until then",
		Run: func(t *testing.T, r *chattest.Rig) {
			r.Listen()
			r.Sink.Refuse(errStore)
			r.Say(r.Direct, "first")
			r.Say(r.Direct, "second")
			r.Await("a second attempt", func() bool { return r.Sink.Seen().Refused >= 2 })

			r.Sink.Refuse(nil)
			assert.Equal(t, []string{"first", "second"}, texts(r.Received(2)))
		},
	})
}

func newRig(t testing.TB) (*chattest.Rig, *emulated.Server) {
	server := emulated.New()
	return chattest.NewRig(t, discord.Platform, server), server
}

// start is newRig for a test that runs beside the others.
func start(t *testing.T) (*chattest.Rig, *emulated.Server) {
	t.Parallel()
	return newRig(t)
}

func texts(messages []chat.Message) (all []string) {
	for _, msg := range messages {
		all = append(all, msg.Text)
	}
	return all
}

func count(r *chattest.Rig, method string) int {
	return len(slices.DeleteFunc(slices.Clone(r.Emulator.Calls()), func(c emulator.Call) bool { return c.Method != method }))
}

func mention(text string) emulator.Post { return emulator.Post{Text: text, Mention: true} }
