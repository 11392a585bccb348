package enginetest

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/parley-operator/parley/bridge/engine"
)

// contractCase is a test that starts its own engines, and the features without which it cannot be run.
type contractCase struct {
	name  string
	test  func(*testing.T, Subject)
	needs []Feature
}

// scene is a test that works on any session, given an empty workspace. It begins with Rig.play.
type scene struct {
	name  string
	test  func(*testing.T, *Rig, engine.Engine)
	needs []Feature
}

// sessions are scenes that take turns on one engine, since starting a CLI is most of the suite's cost. A fault is
// hardest on a session's first turn.
var sessions = map[string][]scene{
	"turns": {
		{"text streams before the turn ends", streams, nil},
		{"collecting nothing calls no model", collectsNothing, nil},
		{"a command runs only once allowed", allows, nil},
		{"a denied command does not run, and the model learns why", denies, nil},
		{"an edit is asked as an edit", edits, []Feature{Edits}},
		{"guarded and outside files are no edits", guardsEdits, []Feature{Edits}},
		{"a question takes a choice, text or silence", asks, []Feature{Questions}},
		{"an image reaches the model", showsImages, []Feature{Images}},
		{"steering near the end counts once or not at all", steersAroundTheEnd, []Feature{Steering}},
		{"steering is taken during a tool", steersDuringTool, []Feature{Steering}},
	},
	"errors": {
		{"a rejected key fails at once", failsOnRejectedKey, []Feature{ErrorCauses, QuickRejection}},
		{"an API error gives its cause", reportsAPIErrors, []Feature{ErrorCauses}},
		{"a prompt is only text", keepsPromptsAsText, []Feature{LiteralPrompts}},
	},
	"stops": {
		{"a stop keeps the text and the session", stopsMidAnswer, nil},
		{"a stop withdraws approvals", stopsAtApproval, nil},
		{"a stop leaves no descendant", stopsDescendants, []Feature{Process}},
		{"steering does not outlast a stop", stopsSteeredTurn, []Feature{Steering}},
	},
	"crashes": {
		{"a killed CLI continues with its history", survivesKill, []Feature{Process, Resume}},
		{"a killed CLI's request is not granted", survivesKillAtApproval, []Feature{Process, Resume}},
		{"a stop ends a CLI that does not react", stopsFrozenCLI, []Feature{Process}},
		{"steering is taken during the last text", steersDuringText, []Feature{Steering}},
	},
}

var cases = []contractCase{
	{"a new engine resumes the session, and usage is per turn", resumes, []Feature{Resume}},
	{"a lost session is replaced", replacesLostSession, []Feature{Resume, LostSessions}},
	{"a session stopped unused is not lost", stopsBeforeStart, []Feature{Process}},
	{"a prepared CLI is used, or else replaced", prepares, []Feature{Process}},
	{"garbage output is survived", survivesGarbage, []Feature{Process, LineProtocol}},
	{"a CLI that cannot start gives its cause", reportsStartFailure, []Feature{Process}},

	{"a stdio MCP tool needs approval", callsMCP(StdioNotes), []Feature{MCPOverStdio}},
	{"an HTTP MCP tool needs approval", callsMCP(HTTPNotes), []Feature{MCPOverHTTP}},
	{"a plan is sent back and then approved", plans, []Feature{Plans}},
	{"planning changes nothing unasked", changesNothingUnaskedInPlanning, []Feature{Edits}},

	{"the model and the system prompt can be changed", reconfigures, nil},
	{"reasoning effort reaches the model", setsReasoning, []Feature{Reasoning}},
	{"the instruction file reaches the model", readsInstructionFile, []Feature{InstructionFile}},

	{"late output is collected", collectsLateOutput, []Feature{LateOutput}},
	{"late output comes before a prompt's own answer", answersPromptAfterLateOutput, []Feature{LateOutput}},
	{"a stop ends background commands", stopsBackgroundCommands, []Feature{LateOutput}},
}

// Run checks an engine against the contract of package engine.
func Run(t *testing.T, subject Subject) {
	for name, scenes := range sessions {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			perform(t, subject, scenes)
		})
	}
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			subject.need(t, c.needs...)
			c.test(t, subject)
		})
	}
}

// perform ends at the first failure, which leaves the engine in an unknown state.
func perform(t *testing.T, subject Subject, scenes []scene) {
	rig := NewRig(t, subject, nil)
	opened := rig.Open()
	for _, s := range scenes {
		passed := t.Run(s.name, func(t *testing.T) {
			subject.need(t, s.needs...)
			rig.t = t
			left, err := os.ReadDir(rig.Config.Dir)
			require.NoError(t, err)
			for _, entry := range left {
				require.NoError(t, os.RemoveAll(filepath.Join(rig.Config.Dir, entry.Name())))
			}
			s.test(t, rig, opened)
		})
		if !passed {
			return
		}
	}
}
