package claude_test

import (
	"context"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-operator/parley/bridge/engine"
	"github.com/parley-operator/parley/bridge/engine/enginetest"
	"github.com/parley-operator/parley/bridge/wire"
	"github.com/parley-operator/parley/hack/model"
)

var (
	exitPlanMode = model.Use("ExitPlanMode", fields{})
	planFile     = regexp.MustCompile(`create your plan at (.+\.md) `)
)

func proposed(turn *enginetest.Turn) []string {
	var plans []string
	for _, request := range turn.Approvals() {
		plans = append(plans, request.GetTool()+request.GetQuestion().GetText())
	}
	return plans
}

func TestThePlanFileIsWrittenUnaskedAndOutlastsTheProcess(t *testing.T) {
	t.Parallel()
	rig := enginetest.NewRig(t, subject, func(request model.Request) []model.Step {
		switch {
		case len(request.Results) > 0:
			return []model.Step{model.Say{Text: "Done."}}
		case request.Prompt == "write":
			return []model.Step{write(planFile.FindStringSubmatch(request.System)[1], "# From the file")}
		}
		return []model.Step{model.Say{Text: "Here it is."}, exitPlanMode}
	})
	rig.Config.Planning = true
	first := rig.Open()
	written := rig.Ask(first, "write", enginetest.Deny)
	assert.Empty(t, written.Approvals())
	second := rig.Reopen(first, written)

	// Only a model that is planning gets to propose, so each run has to begin that way.
	for range 3 {
		turn := rig.Ask(second, "propose", enginetest.Allow)
		assert.Equal(t, []string{"# From the file"}, proposed(turn))
		assert.Empty(t, turn.Actions())
	}

	rig.Ask(second, "propose", enginetest.Deny)
	rig.Config.Planning = false
	rig.Ask(rig.Reopen(second, written), "propose", enginetest.Deny)
	told := rig.LastRequest().System
	assert.Greater(t, strings.LastIndex(told, "xited plan mode"), strings.LastIndex(told, "Plan mode is active"))
}

func TestWithoutAFileThePlanIsWhatTheModelSaid(t *testing.T) {
	t.Parallel()
	rig := enginetest.NewRig(t, subject, func(request model.Request) []model.Step {
		return [][]model.Step{
			{model.Say{Text: "1. In prose."}, exitPlanMode}, {exitPlanMode}, {model.Say{Text: "Done."}},
		}[len(request.Results)]
	})
	rig.Config.Planning = true

	turn := rig.Ask(rig.Open(), "go", enginetest.Deny)

	assert.Equal(t, []string{"1. In prose."}, proposed(turn))
	assert.Contains(t, rig.LastRequest().Results[1].Text, "no plan to show")
}

func TestNoOtherFileIsWrittenAsAPlan(t *testing.T) {
	t.Parallel()
	var steps []model.Step
	rig := enginetest.NewRig(t, subject, enginetest.Sequence(&steps))
	rig.Config.Planning = true
	plans, dir := filepath.Join(rig.Config.Home, ".claude/plans"), rig.Config.Dir
	enginetest.WriteFile(t, dir+"/kept", "kept")
	require.NoError(t, os.MkdirAll(plans, 0o700))
	require.NoError(t, os.Symlink(dir+"/made", plans+"/soft.md"))
	require.NoError(t, os.Link(dir+"/kept", plans+"/hard.md"))
	steps = []model.Step{model.Use("Read", fields{"file_path": plans + "/hard.md"})}
	for _, name := range []string{"soft.md", "hard.md", "../made.md", "made.sh"} {
		steps = append(steps, write(plans+"/"+name, "changed"))
	}

	rig.Ask(rig.Open(), "go", func(_ context.Context, request *wire.Approval) engine.Decision {
		return engine.Decision{Allow: request.GetEffect() == wire.Approval_EFFECT_READ}
	})

	require.Len(t, rig.LastRequest().Results, len(steps))
	for _, result := range rig.LastRequest().Results[1:] {
		assert.True(t, result.Failed, result.Text)
	}
}

func TestSeveralQuestionsAreAskedInTurn(t *testing.T) {
	t.Parallel()
	options := []*wire.Option{{Label: "A", Description: "a"}, {Label: "B", Description: "b"}}
	rig := enginetest.NewRig(t, subject, enginetest.Script("go", ask(
		&wire.Question{Text: "First?", Options: options, Multiple: true},
		&wire.Question{Text: "Second?", Options: options},
		&wire.Question{Text: "Third?", Options: options},
	)))
	host := &enginetest.Host{Answerer: func(_ context.Context, question *wire.Question) engine.Answer {
		if question.GetMultiple() {
			return engine.Answer{Chosen: []string{"A", "B"}}
		}
		return engine.Answer{}
	}}

	turn := rig.Start(rig.Open(), engine.Prompt{Text: "go"}, host).Wait(wire.Completed_OUTCOME_ANSWERED)

	assert.Equal(t, []string{"First?", "Second?"}, proposed(turn), "nobody is there for the third")
	assert.Contains(t, rig.LastRequest().Results[0].Text, `"First?"="A, B"`)
}
