package acceptance

import (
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

const resumeLine = "claude --resume"

// lastResult is what the model was last told by a tool.
func lastResult(s *scene.Scene) model.Result {
	requests := s.Model.Requests()
	results := requests[len(requests)-1].Results
	require.NotEmpty(s.T, results)
	return results[len(results)-1]
}

func TestToolRunsOnlyAfterOneListedUserAllowsIt(t *testing.T) {
	s := start(t, scene.Options{})
	group, other := s.Group("team"), s.Group("other")
	group.Say("run: echo once >> ran")
	request := group.AwaitButton("Allow", "echo once >> ran")
	assert.Contains(t, request.Code, "echo once >> ran")
	assert.False(t, request.Silent)
	group.AwaitButton("Stop", "")

	assert.Contains(t, group.As(s.Platform.AddUser("stranger")).Press(request, "Allow"), "not allowed")
	forged := other.Ask("/help", "/status")
	forged.Buttons = request.Buttons
	assert.Contains(t, other.Press(forged, "Allow"), "another chat")
	assert.Equal(t, "AwaitingApproval", s.AwaitReason(&s.Turns()[0], "AwaitingApproval").Reason)
	assert.Len(t, s.Model.Requests(), 1, "the tool has not run")

	assert.Equal(t, "Allowed.", group.Press(request, "Allow"))
	assert.Regexp(t, "already been decided|has ended", group.Press(request, "Deny"))
	group.Await(resumeLine)

	decisions := s.Settle(3)[0].Status.Decisions
	require.Len(t, decisions, 1)
	assert.EqualValues(t, s.User.ID, decisions[0].By.ID)
	assert.False(t, lastResult(s).Failed)
	assert.Empty(t, group.Await("Allowed by listed").Buttons)
}

func TestTypedAnswersDecideWithoutQueueing(t *testing.T) {
	s := start(t, scene.Options{Script: echo})

	s.Direct.Say("run: touch first")
	s.Direct.AwaitButton("Allow", "touch first")
	assert.NoFileExists(t, workFile(s, "first"))
	s.Direct.Ask("１", resumeLine)
	assert.FileExists(t, workFile(s, "first"))

	s.Direct.Say("run: touch second")
	request := s.Direct.AwaitButton("Allow", "touch second")
	s.Until("the request has its receipt", func() bool { return s.Turns()[2].Status.Approval.Message != "" })
	s.Direct.Post(emulator.Post{Text: "use the other file", ReplyTo: request.ID})
	s.Direct.AwaitNth(2, resumeLine)
	assert.NoFileExists(t, workFile(s, "second"))
	assert.Contains(t, lastResult(s).Text, "use the other file")
	s.Direct.Await("Denied by listed")
}

func TestAnAnswerCannotApproveTheNextTool(t *testing.T) {
	s := start(t, scene.Options{Script: func(request model.Request) []model.Step {
		if done := len(request.Results); done < 2 {
			return []model.Step{model.Shell([]string{"touch first", "touch second"}[done])}
		}
		return []model.Step{model.Say{Text: "Done."}}
	}})
	s.Direct.Say("go")
	first := s.Direct.AwaitButton("Allow", "touch first")
	s.Direct.Say("1")
	second := s.Direct.AwaitButton("Allow", "touch second")

	s.Platform.Redeliver(s.Direct.Chat)
	assert.Contains(t, s.Direct.Press(first, "Allow"), "already been decided")
	s.Direct.Post(emulator.Post{Text: "1", SentAt: time.Now().Add(-time.Minute)})
	s.Direct.Await("before the request was shown")
	s.Direct.Post(emulator.Post{Text: "1", ReplyTo: first.ID})
	s.Direct.Await("replies to another message")
	s.Direct.Press(second, "Deny")

	s.Direct.Await("Done.")
	assert.FileExists(t, workFile(s, "first"))
	assert.NoFileExists(t, workFile(s, "second"))
}

func TestAllowForSessionOutlivesThePodButNotNew(t *testing.T) {
	s := start(t, scene.Options{Spec: func(b *v1alpha1.BridgeSpec) { b.Agent.IdleTimeout = "1s" }})
	s.Direct.Say("run: touch same")
	s.Direct.Press(s.Direct.AwaitButton("Allow for session", "touch same"), "Allow for session")
	s.Direct.Await(resumeLine)
	s.AwaitIdle()

	s.Direct.Ask("run: touch same", resumeLine)
	assert.False(t, lastResult(s).Failed)
	assert.Len(t, s.Direct.Said("Allow Bash?"), 1)

	s.Direct.Say("run: touch same; touch more")
	s.Direct.AwaitButton("Allow", "touch more")
	s.Direct.Ask("/new", "New session")
	s.Direct.Await("Withdrawn")
	s.Direct.Say("run: touch same")
	s.Direct.AwaitNth(3, "Allow Bash?")
}

func TestRequestIsDeniedOnExpiry(t *testing.T) {
	s := start(t, scene.Options{Spec: func(b *v1alpha1.BridgeSpec) { b.Approvals.Timeout = "2s" }})

	s.Direct.Ask("run: touch late", resumeLine)

	assert.Equal(t, v1alpha1.VerdictExpired, s.Settle(1)[0].Status.Decisions[0].Verdict)
	assert.Contains(t, lastResult(s).Text, "expired")
	closed := s.Direct.Await("nobody decided in time")
	closed.Buttons = []emulator.Button{{Label: "Allow", Data: "allow:" + string(s.Turns()[0].UID) + ":1"}}
	assert.Contains(t, s.Direct.Press(closed, "Allow"), "has ended")
	assert.NoFileExists(t, workFile(s, "late"))
}

func TestApproverSeesTheWholeCommandExactly(t *testing.T) {
	command := "echo '<b>&amp;</b>' `id` ``` \u202egpj.exe > out; : " + strings.Repeat("x", 5000) + " end"
	s := start(t, scene.Options{Script: always(model.Shell(command))})

	s.Direct.Say("go")
	s.Direct.AwaitButton("Allow", " end")

	var shown strings.Builder
	for _, message := range s.Direct.Said("") {
		shown.WriteString(strings.Join(message.Code, ""))
	}
	assert.Contains(t, shown.String(), strings.ReplaceAll(command, "\u202e", "⟦U+202E⟧"))
}

func TestRequestThatCannotBeSentDeniesTheTool(t *testing.T) {
	s := start(t, scene.Options{})
	s.Direct.Say("run: touch unseen")
	s.Platform.Block(s.Direct.Chat)

	turn := s.Settle(1)[0]

	assert.Equal(t, v1alpha1.VerdictUndeliverable, turn.Status.Decisions[0].Verdict)
	assert.Contains(t, turn.Status.Result.Undelivered, "blocked")
	assert.NoFileExists(t, workFile(s, "unseen"))
}
