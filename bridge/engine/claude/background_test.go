package claude_test

import (
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-operator/parley/bridge/engine"
	"github.com/parley-operator/parley/bridge/engine/enginetest"
	"github.com/parley-operator/parley/bridge/wire"
	"github.com/parley-operator/parley/hack/model"
)

// delegate begins a turn, and returns once the model has had its say while a subagent waits for release.
func delegate(t *testing.T, release <-chan struct{}) (*enginetest.Rig, engine.Engine, *enginetest.Turn) {
	rig := enginetest.NewRig(t, subject, func(request model.Request) []model.Step {
		switch {
		case request.Prompt == "Look." && len(request.Results) == 0:
			return []model.Step{model.Hold{Until: release}, model.Shell("true")}
		case request.Prompt == "Look.":
			return []model.Step{model.Say{Text: "The subagent's report."}}
		case enginetest.Mentions(request, "The subagent's report.") > 0:
			return []model.Step{model.Say{Text: "It has reported."}}
		case request.Prompt == "go" && len(request.Results) == 0:
			return []model.Step{model.Use("Agent", fields{"description": "Look around", "prompt": "Look."})}
		}
		return []model.Step{model.Say{Text: "Waiting."}}
	})
	opened := rig.Open()
	turn := rig.Begin(opened, "go", enginetest.Allow)
	enginetest.Await(t, "the model's word", func() bool { return turn.Streamed() == "Waiting." })
	return rig, opened, turn
}

func TestARunLastsAsLongAsItsSubagents(t *testing.T) {
	t.Parallel()
	release := make(chan struct{})
	rig, opened, turn := delegate(t, release)
	require.True(t, enginetest.Steer(t, opened, "Any news?"))
	enginetest.Await(t, "the reply", func() bool { return turn.Streamed() == "Waiting.\n\nWaiting." })
	assert.Equal(t, wire.Action_STATE_RUNNING, turn.Actions()[0].GetState())

	close(release)

	turn.Wait(wire.Completed_OUTCOME_ANSWERED)
	assert.Equal(t, "Waiting.\n\nWaiting.\n\nIt has reported.", turn.Completed.GetAnswer())
	assert.Equal(t, []string{"Bash"}, askedTools(turn))
	assert.Equal(t, wire.Action_STATE_DONE, turn.Actions()[0].GetState())
	assert.EqualValues(t, len(rig.Model.Requests())*model.OutputTokens, turn.Completed.GetUsage().GetOutputTokens())
	assert.Zero(t, rig.Stirs())
}

func TestAStoppedSubagentDoesNotComeBack(t *testing.T) {
	t.Parallel()
	rig, opened, turn := delegate(t, nil)
	enginetest.Await(t, "the subagent", func() bool { return len(rig.Model.Requests()) == 3 })

	turn.Stop()

	turn.Wait(wire.Completed_OUTCOME_STOPPED)
	assert.Equal(t, "Waiting.", rig.Ask(opened, "next", enginetest.Deny).Completed.GetAnswer())
	assert.Len(t, rig.Model.Requests(), 4)
}

func TestNewInstructionsWaitForBackgroundCommands(t *testing.T) {
	t.Parallel()
	outputFile := regexp.MustCompile(`<output-file>(.+)</output-file>`)
	start := enginetest.Script("go", subject.Background("until [ -e release ]; do sleep 0.05; done; echo late words"))
	rig := enginetest.NewRig(t, subject, func(request model.Request) []model.Step {
		if match := outputFile.FindStringSubmatch(request.System); match != nil && len(request.Results) == 0 {
			return []model.Step{model.Use("Read", fields{"file_path": match[1]})}
		}
		return start(request)
	})
	opened := rig.Open()
	rig.Ask(opened, "go", enginetest.Allow)
	enginetest.WriteFile(t, filepath.Join(rig.Config.Dir, "CLAUDE.md"), "New rule.")
	rig.Ask(opened, "meanwhile", enginetest.Deny)

	enginetest.WriteFile(t, filepath.Join(rig.Config.Dir, "release"), "")
	enginetest.Await(t, "Stirred", func() bool { return rig.Stirs() > 0 })
	late := rig.Collect(opened, enginetest.Deny).Wait(wire.Completed_OUTCOME_ANSWERED)

	assert.Empty(t, late.Approvals(), "a command's output is read unasked")
	assert.Positive(t, enginetest.Mentions(rig.LastRequest().Request, "late words"))
	assert.Len(t, rig.Pids(), 1)
	rig.Ask(opened, "afterwards", enginetest.Deny)
	assert.Contains(t, rig.LastRequest().System, "New rule.")
}
