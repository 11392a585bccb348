package claude_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-operator/parley/bridge/engine/enginetest"
	"github.com/parley-operator/parley/bridge/wire"
	"github.com/parley-operator/parley/hack/model"
)

func transcript(t *testing.T, rig *enginetest.Rig, turn *enginetest.Turn) string {
	paths, err := filepath.Glob(filepath.Join(rig.Config.Home, ".claude/projects/*", turn.Start.GetSession()+".jsonl"))
	require.NoError(t, err)
	require.Len(t, paths, 1)
	return paths[0]
}

func TestAnUnusedSessionWithAStubIsBegunAgain(t *testing.T) {
	t.Parallel()
	rig := enginetest.NewRig(t, subject, enginetest.Script("fail", model.Fail{Status: 403, Message: "not in this region"}))
	first := rig.Open()
	failed := rig.Begin(first, "fail", enginetest.Deny).Wait(wire.Completed_OUTCOME_FAILED)
	assert.Contains(t, failed.Completed.GetError(), "not in this region")
	second := rig.Reopen(first, failed)
	enginetest.WriteFile(t, transcript(t, rig, failed), "{\"type\":\"queue-operation\"}\n")

	turn := rig.Ask(second, "hi", enginetest.Deny)

	assert.Equal(t, failed.Start.GetSession(), turn.Start.GetSession())
	assert.False(t, turn.Start.GetSessionLost())
}

func TestASessionThatIsNoIDIsLostAndItsSuccessorIsOnDiskWhenRunReturns(t *testing.T) {
	t.Parallel()
	rig := enginetest.NewRig(t, subject, enginetest.Script("hi", model.Say{Text: "Last words."}))
	rig.Config.Session = "../--continue"

	turn := rig.Ask(rig.Open(), "hi", enginetest.Deny)

	assert.True(t, turn.Start.GetSessionLost())
	stored, err := os.ReadFile(transcript(t, rig, turn))
	require.NoError(t, err)
	assert.Contains(t, string(stored), "Last words.")
}

func TestABlankPromptIsRefusedAndALinkedConfigDirectoryIsNotEmptied(t *testing.T) {
	t.Parallel()
	rig := enginetest.NewRig(t, subject, model.Demo)
	enginetest.WriteFile(t, rig.Config.Dir+"/work", "precious")
	require.NoError(t, os.Symlink(rig.Config.Dir, rig.Config.Home+"/.claude"))

	turn := rig.Begin(rig.Open(), " \n", enginetest.Deny).Wait(wire.Completed_OUTCOME_FAILED)

	assert.Equal(t, "the prompt is empty", turn.Completed.GetError())
	assert.FileExists(t, rig.Config.Dir+"/work")
}

func TestAWrongConfigGivesItsCause(t *testing.T) {
	t.Parallel()
	for cause, spoil := range map[string]func(*enginetest.Rig){
		"needs a provider of type anthropic": func(rig *enginetest.Rig) { rig.Config.Provider.Type = "openai" },
		"claude is not installed":            func(rig *enginetest.Rig) { rig.Config.Env = nil },
		"working directory":                  func(rig *enginetest.Rig) { rig.Config.Dir += "/missing" },
	} {
		rig := enginetest.NewRig(t, subject, model.Demo)
		spoil(rig)

		turn := rig.Begin(rig.Open(), "hi", enginetest.Deny).Wait(wire.Completed_OUTCOME_FAILED)

		assert.Contains(t, turn.Completed.GetError(), cause)
	}
}

func TestACancelledRequestIsWithdrawnMidTurn(t *testing.T) {
	t.Parallel()
	rig := enginetest.NewRig(t, subject, model.Demo)
	// The real CLI cancels a request only when it is interrupted, which withdraws it anyway.
	rig.Wrap(`read -r _; echo '{"type":"control_response","response":{"request_id":"initialize"}}'
id=$(read -r prompt; echo "$prompt" | sed 's/.*"uuid":"\([^"]*\)".*/\1/')
echo '{"type":"control_request","request_id":"a","request":{"subtype":"can_use_tool","tool_name":"Bash","input":{}}}'
echo '{"type":"control_cancel_request","request_id":"a"}'
until [ -e withdrawn ]; do sleep 0.01; done
echo '{"type":"control_request","request_id":"b","request":{"subtype":"unheard-of"}}'
read -r reply; echo "$reply" > reply
printf '{"type":"command_lifecycle","command_uuid":"%s","state":"completed"}' "$id"`)
	turn := rig.Begin(rig.Open(), "hi", enginetest.Undecided)

	enginetest.Await(t, "the withdrawal", func() bool { return len(enginetest.Only(turn.Host, (*wire.Event).GetSettled)) == 1 })
	enginetest.WriteFile(t, rig.Config.Dir+"/withdrawn", "")

	turn.Wait(wire.Completed_OUTCOME_ANSWERED)
	reply, err := os.ReadFile(rig.Config.Dir + "/reply")
	require.NoError(t, err)
	assert.JSONEq(t, `{"type":"control_response","response":{"subtype":"error","request_id":"b","error":"not supported"}}`, string(reply))
}
