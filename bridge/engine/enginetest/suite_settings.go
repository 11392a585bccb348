package enginetest

import (
	"bytes"
	"cmp"
	"image"
	"image/png"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-operator/parley/bridge/engine"
	"github.com/parley-operator/parley/hack/model"
)

func showsImages(t *testing.T, rig *Rig, opened engine.Engine) {
	rig.play(model.Demo)
	var picture bytes.Buffer
	require.NoError(t, png.Encode(&picture, image.NewGray(image.Rect(0, 0, 64, 64))))
	files := []engine.File{
		{Path: filepath.Join(rig.Config.Dir, "a picture.png"), MediaType: "image/png"},
		{Path: filepath.Join(rig.Config.Dir, "notes.txt"), MediaType: "text/plain"},
	}
	WriteFile(t, files[0].Path, picture.String())
	WriteFile(t, files[1].Path, "no picture")

	rig.Start(opened, engine.Prompt{Text: "look", Files: files}, &Host{Approver: Deny}).Wait(answered)

	assert.Len(t, rig.LastRequest().Images, 1)
	assert.Positive(t, Mentions(rig.LastRequest().Request, "look"))
}

// reconfigures runs a turn, and another on the same session after the runner has changed the config.
func reconfigures(t *testing.T, subject Subject) {
	const awkward = "Answer in \"rhyme\".\n{env:PATH} $HOME"
	rig := NewRig(t, subject, model.Demo)
	rig.Config.SystemPrompt = awkward
	opened := rig.Open()
	turn := rig.Ask(opened, "one", Deny)
	before := rig.LastRequest()

	rig.Config.Model, rig.Config.SystemPrompt = "some-model", "Answer in prose."
	rig.Ask(rig.Reopen(opened, turn), "two", Deny)

	if subject.has(ModelChoice) {
		assert.NotEmpty(t, before.Model)
		assert.Equal(t, "some-model", rig.LastRequest().Model)
	}
	if subject.has(SystemPrompt) {
		assert.Contains(t, before.System, awkward)
		assert.Contains(t, rig.LastRequest().System, "Answer in prose.")
	}
}

func setsReasoning(t *testing.T, subject Subject) {
	rig := NewRig(t, subject, model.Demo)
	rig.Config.Model = subject.ReasoningModel
	for reasoning, effort := range subject.Efforts {
		rig.Config.Reasoning = reasoning
		opened := rig.Open()
		rig.Config.Session = rig.Ask(opened, "hi", Deny).Completed.GetSession()
		opened.Close()

		request := rig.LastRequest()
		assert.Equal(t, effort, cmp.Or(request.Effort, strconv.Itoa(request.ThinkingBudget)), reasoning)
	}
}

func readsInstructionFile(t *testing.T, subject Subject) {
	rig := NewRig(t, subject, model.Demo)
	opened := rig.Open()
	// A warm pod is prepared before its repository is there.
	require.NoError(t, opened.Prepare(t.Context()))

	for _, rule := range []string{"Prefer tabs.", "Prefer spaces."} {
		WriteFile(t, filepath.Join(rig.Config.Dir, "AGENTS.md"), rule)
		rig.Ask(opened, "hi", Deny)
		assert.Contains(t, rig.LastRequest().System, rule)
	}
}

// checkUsage takes turns of one, two and one requests.
func checkUsage(t *testing.T, subject Subject, one, two, three *Turn) {
	cost := one.Completed.GetUsage().GetCostMicroUsd()
	if subject.has(Cost) {
		assert.Positive(t, cost)
	}
	for turn, requests := range map[*Turn]int64{one: 1, two: 2, three: 1} {
		usage := turn.Completed.GetUsage()
		assert.Equal(t, requests*model.InputTokens, usage.GetInputTokens())
		assert.Equal(t, requests*model.OutputTokens, usage.GetOutputTokens())
		assert.Equal(t, requests*model.CacheReadTokens, usage.GetCacheReadTokens())
		if subject.has(CacheWrites) {
			assert.Equal(t, requests*model.CacheWriteTokens, usage.GetCacheWriteTokens())
		}
		assert.InDelta(t, requests*cost, usage.GetCostMicroUsd(), 2, "but for rounding, cost is per turn")
	}
}
