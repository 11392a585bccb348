package acceptance

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-operator/parley/api/v1alpha1"
	"github.com/parley-operator/parley/hack/emulator"
	"github.com/parley-operator/parley/hack/model"
	"github.com/parley-operator/parley/hack/scene"
)

// held starts a turn and returns once its progress message has a receipt, so that the next send is the answer.
func held(s *scene.Scene, room scene.Room) emulator.Message {
	room.Say("hold on")
	room.AwaitPreview("First")
	progress := room.AwaitButton("Stop", "Working")
	s.Until("the progress message has a receipt", func() bool {
		return slices.ContainsFunc(s.Turns(), func(t v1alpha1.Turn) bool { return t.Status.Receipts.Progress == progress.ID })
	})
	return progress
}

func throttled(s *scene.Scene) bool {
	return slices.ContainsFunc(s.Platform.Calls(), func(c emulator.Call) bool { return c.Throttled })
}

func TestFastDeltasKeepThePlatformsPace(t *testing.T) {
	text := strings.TrimSpace(strings.Repeat("word ", 500))
	s := start(t, scene.Options{Script: always(model.Say{Text: text, Pace: 10 * time.Millisecond})})
	group := s.Group("team")

	s.Direct.Say("go")
	group.Say("go")
	assert.Contains(t, s.Direct.Await(resumeLine).Text, text)
	assert.Contains(t, group.Await(resumeLine).Text, text)

	s.Settle(2)
	assert.False(t, throttled(s))
	assert.NotEmpty(t, s.Calls(emulator.CallStream))
	assert.Len(t, group.View().From(s.Bot.User), 1)
}

func TestStreamingCanBeSwitchedOff(t *testing.T) {
	gate := newGate()
	s := start(t, scene.Options{Script: gate.script, Spec: func(b *v1alpha1.BridgeSpec) { b.Platforms[0].Streaming = new(false) }})

	s.Direct.Say("hold on")
	progress := s.Direct.AwaitButton("Stop", "Working")
	gate.open()
	s.Direct.Await("Second half")

	assert.NotContains(t, progress.Text, "First")
	assert.Empty(t, s.Calls(emulator.CallStream))
}

func TestProgressShowsActionsAndTheTodoList(t *testing.T) {
	s := start(t, scene.Options{Script: func(request model.Request) []model.Step {
		switch len(request.Results) {
		case 0:
			return []model.Step{model.Plan(1, "Read the test", "Fix it")}
		case 1:
			return []model.Step{model.Shell("exit 3")}
		default:
			return []model.Step{model.Hold{}}
		}
	}})

	s.Direct.Say("go")
	s.Direct.Press(s.Direct.AwaitButton("Allow", "exit 3"), "Allow")
	progress := s.Direct.AwaitButton("Stop", "✗ exit 3")

	assert.Regexp(t, `· \d+s`, progress.Text)
	assert.Contains(t, progress.Text, "☑ Read the test")
	assert.True(t, progress.Silent)
	assert.Len(t, s.Direct.View().From(s.Bot.User), 2, "one progress message and one request")
}

func TestLongAnswerArrivesInOrderedParts(t *testing.T) {
	var code strings.Builder
	for i := range 600 {
		fmt.Fprintf(&code, "line(%04d) <&>\n", i)
	}
	s := start(t, scene.Options{Script: always(model.Say{Text: "See README.md, @everyone:\n\n```go\n" + code.String() + "```\nThe end."})})

	s.Direct.Ask("go", resumeLine)

	parts := s.Direct.Said("")
	require.Greater(t, len(parts), 2)
	var shown []string
	for i, part := range parts {
		assert.Equal(t, i > 0, part.Silent)
		assert.Empty(t, part.Links)
		assert.Empty(t, part.Pings)
		shown = append(shown, part.Code...)
	}
	assert.Contains(t, strings.Join(strings.Fields(strings.Join(shown, "\n")), " "), strings.Join(strings.Fields(code.String()), " "))
	assert.Len(t, s.Settle(1)[0].Status.Receipts.Answer, len(parts))
}

func TestAnswerSurvivesThePlatformsFaults(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		fault       emulator.Fault
		copies      int
		plain       bool
		undelivered string
	}{
		"outage":              {fault: emulator.Fault{Failure: emulator.Outage, Times: 4}, copies: 1},
		"rate limit":          {fault: emulator.Fault{Failure: emulator.Throttle, Wait: time.Second}, copies: 1},
		"formatting refused":  {fault: emulator.Fault{Failure: emulator.RejectFormat}, copies: 1, plain: true},
		"one response lost":   {fault: emulator.Fault{Failure: emulator.LoseResponse}, copies: 2},
		"every response lost": {fault: emulator.Fault{Failure: emulator.LoseResponse, Times: 100}, copies: 2, undelivered: "never confirmed"},
	} {
		t.Run(name, func(t *testing.T) {
			gate := newGate()
			s := start(t, scene.Options{Script: gate.script})
			held(s, s.Direct)

			c.fault.Call = emulator.CallSend
			s.Platform.Inject(c.fault)
			gate.open()

			result := s.Settle(1)[0].Status.Result
			answers := s.Direct.Said("First half. Second half.")
			require.Len(t, answers, c.copies)
			assert.Equal(t, !c.plain, answers[0].Formatted)
			assert.Contains(t, result.Undelivered, c.undelivered)
			assert.Equal(t, c.undelivered == "", result.Undelivered == "")
		})
	}
}

func TestRefusedPartIsNamedInTheChat(t *testing.T) {
	s := start(t, scene.Options{})
	s.Platform.Inject(emulator.Fault{Call: emulator.CallSend, Failure: emulator.RejectFormat, Times: 2})

	s.Direct.Ask("/help", "refused a part of this answer")

	assert.NotEmpty(t, s.Settle(1)[0].Status.Result.Undelivered)
}

func TestDeletedPreviewIsPostedAnew(t *testing.T) {
	gate := newGate()
	s := start(t, scene.Options{Script: gate.script})
	group := s.Group("team")

	s.Platform.Delete(group.Chat, held(s, group).ID)
	group.AwaitPreview("First")
	gate.open()

	group.Await("First half. Second half.")
	s.Settle(1)
	assert.Len(t, group.View().From(s.Bot.User), 1)
}

func TestRateLimitedChatHoldsUpNoOther(t *testing.T) {
	s := start(t, scene.Options{})
	s.Platform.Inject(emulator.Fault{Call: emulator.CallSend, Failure: emulator.Throttle, Wait: time.Hour, Chat: s.Direct.ID})
	s.Direct.Say("/help")
	s.Watch("the chat is rate limited", func() bool { return throttled(s) })

	s.Group("team").Ask("/help", "/status")

	assert.Empty(t, s.Direct.Said(""))
}
