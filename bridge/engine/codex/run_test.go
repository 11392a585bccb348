package codex

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-operator/parley/bridge/engine"
	"github.com/parley-operator/parley/bridge/engine/enginetest"
	"github.com/parley-operator/parley/bridge/wire"
	"github.com/parley-operator/parley/hack/model"
)

func TestARunWaitsForItsSubagentAndAsksForIt(t *testing.T) {
	t.Parallel()
	spawned, answered := make(chan struct{}), make(chan struct{})
	rig := enginetest.NewRig(t, subject, func(request model.Request) []model.Step {
		switch subagent, first := request.Prompt != "go", len(request.Results) == 0; {
		case subagent && first:
			close(spawned)
			return []model.Step{model.Hold{Until: answered}, model.Shell("touch made")}
		case subagent:
			return []model.Step{model.Say{Text: "An aside."}}
		case first:
			return []model.Step{model.Use("collaboration.spawn_agent", object{"task_name": "helper", "message": "Help.", "fork_turns": "none"})}
		}
		return []model.Step{model.Hold{Until: spawned}, model.Say{Text: "Delegated."}}
	})
	turn := rig.Begin(rig.Open(), "go", enginetest.Allow)
	enginetest.Await(t, "the answer", func() bool { return turn.Streamed() == "Delegated." })

	close(answered)

	turn.Wait(wire.Completed_OUTCOME_ANSWERED)
	assert.Equal(t, "Delegated.", turn.Completed.GetAnswer())
	assert.Len(t, turn.Approvals(), 1)
	assert.FileExists(t, filepath.Join(rig.Config.Dir, "made"))
	assert.Equal(t, []string{"KIND_SUBAGENT helper: STATE_DONE", "KIND_COMMAND touch made: STATE_DONE"}, actions(turn.Host))
	assert.EqualValues(t, 4*model.OutputTokens, turn.Completed.GetUsage().GetOutputTokens())
}

func TestAPromptRunsAfterLateOutputHasFailed(t *testing.T) {
	t.Parallel()
	rig := enginetest.NewRig(t, subject, enginetest.Sequence(&[]model.Step{
		subject.Background("until [ -e release ]; do sleep 0.05; done"), model.Say{Text: "Started."}, model.Fail{Status: 400, Message: "No."},
	}))
	opened := rig.Open()
	rig.Ask(opened, "go", enginetest.Allow)
	enginetest.WriteFile(t, filepath.Join(rig.Config.Dir, "release"), "")
	enginetest.Await(t, "Stirred", func() bool { return rig.Stirs() > 0 })

	assert.Equal(t, "Done.", rig.Ask(opened, "next", enginetest.Deny).Completed.GetAnswer())
	assert.Equal(t, "next", rig.LastRequest().Prompt)
}

func TestSteeringIsRefusedWhileThePromptMayBeSentAgain(t *testing.T) {
	t.Parallel()
	rig := enginetest.NewRig(t, subject, model.Demo)
	sent := filepath.Join(t.TempDir(), "sent")
	rig.Wrap(`while IFS= read -r line; do
	case $line in *turn/start*) echo $$ > '` + sent + `' ;; *) printf '%s\n' "$line" ;; esac
done | "$CLI" "$@"`)
	opened := rig.Open()
	turn := rig.Begin(opened, "hi", enginetest.Deny)
	enginetest.Await(t, "the prompt", func() bool { return len(enginetest.ReadPids(sent)) > 0 })

	assert.False(t, enginetest.Steer(t, opened, "And this."))

	turn.Stop()
	turn.Wait(wire.Completed_OUTCOME_STOPPED)
}

func TestAQuestionInPassingIsAnsweredInTheSameRun(t *testing.T) {
	t.Parallel()
	rig := enginetest.NewRig(t, subject, enginetest.Script("go",
		model.Use("request_user_input_async", object{"questions": []object{{"title": "Which?", "options": []string{"A", "B"}}}})))
	host := &enginetest.Host{}
	host.Answerer = func(_ context.Context, question *wire.Question) engine.Answer {
		enginetest.Await(t, "the agent to go on", func() bool { return host.Streamed() == "Done." })
		return engine.Answer{Chosen: []string{question.GetOptions()[1].GetLabel()}}
	}

	turn := rig.Start(rig.Open(), engine.Prompt{Text: "go"}, host).Wait(wire.Completed_OUTCOME_ANSWERED)

	assert.Equal(t, "> Which?\n\nB", rig.LastRequest().Prompt)
	assert.Equal(t, "Done.\n\n"+model.Greeting, turn.Completed.GetAnswer())
}

func TestAPlanDeniedWithoutFeedbackEndsTheRun(t *testing.T) {
	t.Parallel()
	rig := enginetest.NewRig(t, subject, enginetest.Script("go", model.Say{Text: "Here it is.\n<proposed_plan>\nDo less.\n</proposed_plan>"}))
	rig.Config.Planning = true

	turn := rig.Ask(rig.Open(), "go", enginetest.Deny)

	assert.Len(t, rig.Model.Requests(), 1)
	assert.Equal(t, "Here it is.\n", turn.Completed.GetAnswer())
	assert.Equal(t, turn.Completed.GetAnswer(), turn.Streamed())
}

func TestAResumedSessionDropsItsModelAndEffortAndIsInstructedOnce(t *testing.T) {
	t.Parallel()
	rig := enginetest.NewRig(t, subject, model.Demo)
	rig.Config.Model, rig.Config.Reasoning, rig.Config.SystemPrompt = "some-model", "max", "Be brief."
	opened := rig.Open()
	turn := rig.Ask(opened, "run: echo plain", enginetest.Allow)
	assert.Equal(t, "high", rig.LastRequest().Effort, "an unknown model may have no higher effort")
	assert.Equal(t, []model.Result{{Tool: "exec_command", Text: "plain\n"}}, rig.LastRequest().Results)

	rig.Config.Model, rig.Config.Reasoning = "", ""
	rig.Ask(rig.Reopen(opened, turn), "two", enginetest.Deny)

	request := rig.LastRequest()
	assert.Regexp(t, "^gpt-", request.Model)
	assert.NotEqual(t, "high", request.Effort)
	assert.Equal(t, 1, enginetest.Mentions(request.Request, "Be brief."))
}

func TestASessionIDOfAnotherFormIsLost(t *testing.T) {
	t.Parallel()
	rig := enginetest.NewRig(t, subject, model.Demo)
	rig.Config.Session = "--last"

	assert.True(t, rig.Ask(rig.Open(), "hi", enginetest.Deny).Start.GetSessionLost())
}

func TestASessionResumesAfterItsVolumeHasMoved(t *testing.T) {
	t.Parallel()
	rig := enginetest.NewRig(t, subject, model.Demo)
	opened := rig.Open()
	turn := rig.Ask(opened, "one", enginetest.Deny)
	opened.Close()
	require.NoError(t, os.Rename(rig.Config.Home, rig.Config.Home+" moved"))
	rig.Config.Home += " moved"

	rig.Ask(rig.Reopen(opened, turn), "two", enginetest.Deny)

	assert.Equal(t, []string{"one"}, rig.LastRequest().Earlier)
}

func TestABrokenMCPServerIsNamedAndTheTurnGoesOn(t *testing.T) {
	t.Parallel()
	rig := enginetest.NewRig(t, subject, model.Demo)
	rig.Config.MCPServers = []*wire.McpServer{{Name: "broken", Command: []string{"false"}}}

	turn := rig.Ask(rig.Open(), "hi", enginetest.Deny)

	notices := enginetest.Only(turn.Host, (*wire.Event).GetNotice)
	require.NotEmpty(t, notices)
	assert.Contains(t, notices[0].GetText(), "broken")
}

func TestCompactionNeedsOnlyTheResponsesPath(t *testing.T) {
	t.Parallel()
	var served atomic.Int32
	rig := enginetest.NewRig(t, subject, func(model.Request) []model.Step {
		if served.Add(1) == 2 {
			return []model.Step{model.Say{Text: "A summary."}}
		}
		return []model.Step{model.Say{Text: "Done."}}
	})
	rig.Wrap(`exec "$CLI" "$@" -c model_auto_compact_token_limit=400`)
	opened := rig.Open()
	rig.Ask(opened, "one", enginetest.Deny)

	turn := rig.Ask(opened, "two", enginetest.Deny)

	assert.Equal(t, "Done.", turn.Completed.GetAnswer())
	assert.Equal(t, []string{"KIND_THINKING Compacting the conversation: STATE_DONE"}, actions(turn.Host))
	assert.False(t, slices.ContainsFunc(rig.Model.Requests(), func(r model.Record) bool { return r.Path != "/v1/responses" }))
	assert.Positive(t, enginetest.Mentions(rig.LastRequest().Request, "A summary."))
}

func TestOnlyAnOpenAIProviderWillDo(t *testing.T) {
	t.Parallel()
	rig := enginetest.NewRig(t, subject, model.Demo)
	rig.Config.Provider.Type = "anthropic"

	assert.ErrorContains(t, rig.Open().Prepare(t.Context()), "needs a provider of type openai")
}
