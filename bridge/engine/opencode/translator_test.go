package opencode

import (
	"bytes"
	"flag"
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tmaxmax/go-sse"

	"github.com/parley-operator/parley/bridge/engine/enginetest"
	"github.com/parley-operator/parley/bridge/wire"
	"github.com/parley-operator/parley/hack/model"
)

var record = flag.Bool("record", false, "record the transcripts in testdata anew from the real CLI")

const recordedSession = "ses_own"

func say(text string) model.Step { return model.Say{Text: text} }

// scenarios are the turns in testdata: what the model responded, and what this has to give.
var scenarios = map[string]struct {
	responses [][]model.Step
	// actions are in their last state, and notices leave out the empty ones.
	actions, notices, todos []string
	answer, failure         string
	// counted is the number of responses in the usage.
	counted int64
}{
	"passages": {
		responses: [][]model.Step{
			{model.Think{Text: "Hmm."}, say("Let me look."), model.Shell("exit 3")},
			{model.Plan(1, "Read", "Write")},
			{model.Use("write", map[string]string{"filePath": "b/c.txt", "content": "x"})},
			{say("One."), say("Two.")},
		},
		actions: []string{"KIND_THINKING Thinking STATE_DONE", "KIND_COMMAND exit 3 STATE_FAILED", "KIND_FILE_CHANGE b/c.txt STATE_DONE"},
		todos:   []string{"Read STATE_DONE", "Write STATE_ACTIVE"},
		answer:  "Let me look.\n\nOne.\n\nTwo.", counted: 4,
	},
	"subagent": {
		responses: [][]model.Step{
			{model.Use("task", map[string]string{"description": "Look around", "prompt": "Look.", "subagent_type": "general"})},
			{say("Aside."), model.Shell("true")}, {say("Report.")}, {say("Nothing there.")},
		},
		actions: []string{"KIND_SUBAGENT Look around STATE_DONE", "KIND_COMMAND true STATE_DONE"},
		answer:  "Nothing there.", counted: 4,
	},
	"retried": {
		responses: [][]model.Step{{say("The answer "), model.Fail{Status: 529, Message: "Overloaded"}}, {say("The answer is 42.")}},
		notices:   []string{"The model request failed (Overloaded). Retry 1"},
		answer:    "The answer is 42.", counted: 1,
	},
	"compacted": {
		responses: [][]model.Step{
			{model.Shell("true")}, {model.Fail{Status: 400, Message: "prompt is too long"}}, {say("Summary.")}, {say("Carrying on.")},
		},
		actions: []string{"KIND_COMMAND true STATE_DONE"}, notices: []string{"Compacting the conversation"},
		answer: "Carrying on.", counted: 3,
	},
	"refused": {
		responses: [][]model.Step{{model.Fail{Status: 403, Message: "Not in this region"}}},
		failure:   "the model provider answered HTTP 403: Not in this region",
	},
}

func transcriptPath(name string) string { return filepath.Join("testdata", name+".jsonl") }

// recordTranscript listens to the server beside the engine.
func recordTranscript(t *testing.T, name string, outcome wire.Completed_Outcome) {
	var served atomic.Int32
	rig := enginetest.NewRig(t, enginetest.Subject{New: New, Program: "opencode", Provider: "anthropic"},
		func(model.Request) []model.Step { return scenarios[name].responses[served.Add(1)-1] })
	opened := rig.Open().(*Engine)
	server, err := opened.keeper.Ready(t.Context())
	require.NoError(t, err)
	stream, err := server.open(t.Context(), http.MethodGet, "/event", nil)
	require.NoError(t, err)
	defer stream.Close()

	session := rig.Begin(opened, "go", enginetest.Allow).Wait(outcome).Completed.GetSession()

	var kept []byte
	for raw, err := range sse.Read(stream, nil) {
		require.NoError(t, err)
		e := parse([]byte(raw.Data))
		if e.Properties.Session != "" && e.Type != "session.updated" {
			kept = append(kept, raw.Data+"\n"...)
		}
		if e.Type == "session.idle" && e.Properties.Session == session {
			break
		}
	}
	kept = bytes.ReplaceAll(kept, []byte(session), []byte(recordedSession))
	kept = bytes.ReplaceAll(kept, []byte(filepath.Dir(rig.Config.Dir)), []byte("/volume"))
	require.NoError(t, os.WriteFile(transcriptPath(name), kept, 0o644))
}

func replay(transcript []byte) (*enginetest.Host, *wire.Completed) {
	host := &enginetest.Host{}
	translator := newTranslator(host, "/volume/workspace", recordedSession)
	for line := range bytes.Lines(transcript) {
		translator.translate(parse(line))
	}
	return host, translator.finish()
}

func TestTranslatesRecordedTurns(t *testing.T) {
	for name, scenario := range scenarios {
		t.Run(name, func(t *testing.T) {
			outcome := wire.Completed_OUTCOME_ANSWERED
			if scenario.failure != "" {
				outcome = wire.Completed_OUTCOME_FAILED
			}
			if *record {
				recordTranscript(t, name, outcome)
			}
			transcript, err := os.ReadFile(transcriptPath(name))
			require.NoError(t, err)

			host, completed := replay(transcript)

			var actions, notices, todos []string
			for _, action := range host.Actions() {
				actions = append(actions, action.GetKind().String()+" "+action.GetTitle()+" "+action.GetState().String())
			}
			for _, event := range host.Events() {
				if text := event.GetNotice().GetText(); text != "" {
					notices = append(notices, text)
				}
				for _, todo := range event.GetTodos().GetItems() {
					todos = append(todos, todo.GetText()+" "+todo.GetState().String())
				}
			}
			assert.Equal(t, [][]string{scenario.actions, scenario.notices, scenario.todos}, [][]string{actions, notices, todos})
			assert.Equal(t, outcome, completed.GetOutcome())
			assert.Equal(t, scenario.answer, completed.GetAnswer())
			assert.Equal(t, scenario.answer, host.Streamed())
			assert.Equal(t, scenario.failure, completed.GetError())
			assert.Equal(t, scenario.counted*model.OutputTokens, completed.GetUsage().GetOutputTokens())
		})
	}
}

func FuzzTranslator(f *testing.F) {
	for name := range scenarios {
		transcript, err := os.ReadFile(transcriptPath(name))
		require.NoError(f, err)
		f.Add(transcript)
	}
	f.Fuzz(func(t *testing.T, transcript []byte) {
		host, completed := replay(transcript)

		assert.True(t, utf8.ValidString(completed.GetAnswer()+host.Streamed()+completed.GetError()))
		assert.False(t, completed.GetOutcome() == wire.Completed_OUTCOME_ANSWERED && completed.GetError() != "")
		for _, action := range host.Actions() {
			assert.NotEqual(t, wire.Action_STATE_RUNNING, action.GetState())
		}
	})
}
