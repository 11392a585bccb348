package acp

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-operator/parley/bridge/engine"
	"github.com/parley-operator/parley/bridge/engine/enginetest"
	"github.com/parley-operator/parley/bridge/wire"
)

const (
	loads    = `{"loadSession": true}`
	makeCall = `{"toolCallId": "c1", "kind": "execute", "rawInput": {"command": "make"}}`
)

func TestLoadingDoesNotReplayTheHistory(t *testing.T) {
	rig := puppetRig(t, loads)
	rig.Config.Session = "s1"

	turn := rig.Ask(rig.Open(), "say New.", enginetest.Deny)

	assert.Equal(t, "New.", turn.Streamed())
	assert.False(t, turn.Start.GetSessionLost())
	assert.Len(t, sent(t, rig, "session/load"), 1)
	assert.Zero(t, rig.Stirs())
}

func TestAMissingLoginDoesNotDropTheSession(t *testing.T) {
	rig := puppetRig(t, loads)
	rig.Config.Session, rig.Config.Declared.Env = "old", append(rig.Config.Declared.Env, "LOGGED_OUT=1")

	turn := rig.Begin(rig.Open(), "say Hi.", enginetest.Deny).Wait(wire.Completed_OUTCOME_FAILED)

	assert.Contains(t, turn.Completed.GetError(), "Authentication required")
	assert.Equal(t, "old", turn.Completed.GetSession())
}

func TestAnAgentThatCannotResumeOutlivesAStop(t *testing.T) {
	rig := puppetRig(t, "{}")
	rig.Config.Session = "old"
	opened := rig.Open()
	turn := rig.Begin(opened, "say So far\nhang", enginetest.Deny)
	enginetest.Await(t, "the first words", func() bool { return turn.Streamed() != "" })

	turn.Stop()

	assert.True(t, turn.Wait(wire.Completed_OUTCOME_STOPPED).Start.GetSessionLost())
	rig.Ask(opened, "say Again.", enginetest.Deny)
	assert.Len(t, sent(t, rig, "initialize"), 1)
}

func TestBurstsAndHugeUpdatesArriveWhole(t *testing.T) {
	rig := puppetRig(t, "{}")
	program := rig.Config.Declared.GetCommand()[0]
	// After the first words, there is an update of 20 MB.
	rig.Config.Declared.Command = []string{"sh", "-c", `"$0" | { for n in 1 2 3; do read -r line; echo "$line"; done
printf '{"method":"session/update","params":{"sessionId":"s1","update":{"sessionUpdate":"agent_message_chunk",'
printf '"content":{"type":"text","text":"'; head -c 20000000 /dev/zero | tr '\0' x; echo '"}}}}'; exec cat; }`, program}

	turn := rig.Ask(rig.Open(), "flood y", enginetest.Deny)

	assert.Len(t, turn.Completed.GetAnswer(), 20_000_000+5000)
}

func TestLateOutputStirs(t *testing.T) {
	rig := puppetRig(t, "{}")
	opened := rig.Open()
	stir := func(n int) {
		release := filepath.Join(rig.Config.Dir, fmt.Sprint(n))
		rig.Ask(opened, "after "+release+"\nask "+makeCall, enginetest.Deny)
		enginetest.WriteFile(t, release, "")
		enginetest.Await(t, "Stirred", func() bool { return rig.Stirs() == n })
	}

	stir(1)
	collected := rig.Collect(opened, enginetest.Allow).Wait(wire.Completed_OUTCOME_ANSWERED)
	stir(2)
	prompted := rig.Ask(opened, "say Mine.", enginetest.Deny)

	assert.Equal(t, "Chosen: once.", collected.Completed.GetAnswer())
	assert.Equal(t, "Chosen: no.\n\nMine.", prompted.Completed.GetAnswer())
	assert.Empty(t, rig.Collect(opened, enginetest.Deny).Wait(wire.Completed_OUTCOME_ANSWERED).Completed.GetAnswer())
}

func TestAPlanIsProposed(t *testing.T) {
	rig := puppetRig(t, loads)
	rig.Config.Planning = true
	opened := rig.Open()

	turn := rig.Ask(opened, `ask {"toolCallId": "p", "kind": "switch_mode", "rawInput": {"plan": "# Plan"}}`, enginetest.Allow)
	rig.Config.Planning = false
	rig.Ask(rig.Reopen(opened, turn), "say Hi.", enginetest.Deny)

	require.Len(t, turn.Approvals(), 1)
	assert.Equal(t, "# Plan", turn.Approvals()[0].GetQuestion().GetText())
	assert.Equal(t, "Chosen: once.", turn.Streamed())
	assert.Regexp(t, `(?s)^[^\n]*"plan".*"careful"[^\n]*\n$`, strings.Join(sent(t, rig, "session/set_mode"), ""))
}

func TestNothingIsAllowedAlways(t *testing.T) {
	rig := puppetRig(t, "{}")

	turn := rig.Ask(rig.Open(), "demand "+makeCall, enginetest.Allow)

	assert.Equal(t, "Chosen: no.", turn.Streamed())
	assert.Equal(t, wire.Action_STATE_DENIED, turn.Actions()[0].GetState())
}

func TestARequestWaitsForItsInput(t *testing.T) {
	rig := puppetRig(t, "{}")

	turn := rig.Ask(rig.Open(), `overtake {"text": "milk"}`+"\n"+`ask {"toolCallId": "c2", "title": "jot"}`, enginetest.Allow)

	require.Len(t, turn.Approvals(), 2)
	assert.Contains(t, turn.Approvals()[0].GetDetails()[0].GetText(), "milk")
	assert.NotEmpty(t, turn.Approvals()[0].GetGrant())
	assert.Empty(t, turn.Approvals()[1].GetGrant(), "a call whose input is unknown cannot be allowed for the session")
}

func TestAReasonIsGivenOnce(t *testing.T) {
	rig := puppetRig(t, "{}")

	// The reason is itself an order to ask again.
	turn := rig.Ask(rig.Open(), "ask "+makeCall, func(context.Context, *wire.Approval) engine.Decision {
		return engine.Decision{Reason: "No.\nask " + makeCall}
	})

	assert.Len(t, turn.Approvals(), 2)
	assert.Len(t, sent(t, rig, "session/prompt"), 2)
}

func TestInstructionsAreToldOnceAndWhenTheyChange(t *testing.T) {
	rig := puppetRig(t, loads)
	rig.Config.SystemPrompt = "Rhyme."
	opened := rig.Open()
	opened = rig.Reopen(opened, rig.Ask(opened, "say One.", enginetest.Deny))
	rig.Ask(opened, "say Two.", enginetest.Deny)
	enginetest.WriteFile(t, filepath.Join(rig.Config.Dir, "AGENTS.md"), "Prefer tabs.")
	rig.Ask(opened, "say Three.", enginetest.Deny)

	prompts := sent(t, rig, "session/prompt")
	assert.Contains(t, prompts[0], "Rhyme.")
	assert.NotContains(t, prompts[1], "Rhyme.")
	assert.Regexp(t, "Rhyme.*Prefer tabs", prompts[2])
}

func TestCostIsPerTurn(t *testing.T) {
	rig := puppetRig(t, loads)
	opened := rig.Open()
	// The last total is from an agent that began counting anew.
	for _, c := range []struct {
		total float64
		want  int64
	}{{0.5, 500_000}, {0.75, 250_000}, {0.1, 100_000}} {
		turn := rig.Ask(opened, fmt.Sprintf(
			`update {"sessionUpdate": "usage_update", "used": 1, "size": 2, "cost": {"amount": %g, "currency": "USD"}}`, c.total),
			enginetest.Deny)

		assert.Equal(t, c.want, turn.Completed.GetUsage().GetCostMicroUsd())
		opened = rig.Reopen(opened, turn)
	}
}

func TestATurnThatIsCutShortSaysWhy(t *testing.T) {
	rig := puppetRig(t, "{}")

	turn := rig.Begin(rig.Open(), "say So far\nend max_tokens", enginetest.Deny).Wait(wire.Completed_OUTCOME_FAILED)

	assert.Equal(t, "So far", turn.Completed.GetAnswer())
	assert.Contains(t, turn.Completed.GetError(), "limit of tokens")
}

func TestWhatAnAgentCannotTake(t *testing.T) {
	rig := puppetRig(t, "{}")
	picture := engine.File{Path: filepath.Join(rig.Config.Dir, "a.png"), MediaType: "image/png"}
	enginetest.WriteFile(t, picture.Path, "pixels")
	rig.Start(rig.Open(), engine.Prompt{Text: "say Hi.", Files: []engine.File{picture}}, &enginetest.Host{}).
		Wait(wire.Completed_OUTCOME_ANSWERED)
	assert.NotContains(t, sent(t, rig, "session/prompt")[0], "image")

	rig.Config.MCPServers = []*wire.McpServer{{Name: "notes", Url: rig.Config.Provider.GetUrl()}}
	turn := rig.Begin(rig.Open(), "say Hi.", enginetest.Deny).Wait(wire.Completed_OUTCOME_FAILED)
	assert.Contains(t, turn.Completed.GetError(), `over HTTP, such as "notes"`)
}

func TestTheProgramsEnvironment(t *testing.T) {
	rig := puppetRig(t, "{}")
	rig.Config.Model = "some-model"
	rig.Config.Declared.Command = []string{"sh", "-c", `{ pwd; env; } > "$HOME/env"; exec "$0"`, rig.Config.Declared.GetCommand()[0]}

	require.NoError(t, rig.Open().Prepare(t.Context()))

	env, err := os.ReadFile(filepath.Join(rig.Config.Home, "env"))
	require.NoError(t, err)
	assert.Subset(t, strings.Split(string(env), "\n"), []string{
		"/", "OPENAI_BASE_URL=" + rig.Config.Provider.GetUrl() + "/v1", "OPENAI_API_KEY=replaced-by-the-broker", "AGENT_MODEL=some-model",
	})
}
