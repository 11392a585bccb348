package pi

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-operator/parley/bridge/engine/enginetest"
	"github.com/parley-operator/parley/bridge/wire"
	"github.com/parley-operator/parley/hack/model"
)

var record = flag.Bool("record", false, "record the transcripts in testdata anew from the real CLI")

type responses = [][]model.Step

func say(text string) model.Step { return model.Say{Text: text} }

// inOrder gives each request the next response.
func inOrder(responses responses) model.Script {
	var served atomic.Int32
	return func(model.Request) []model.Step { return responses[min(int(served.Add(1)), len(responses))-1] }
}

// scenarios are the turns in testdata: what the model responded, and what has to come of it.
var scenarios = map[string]struct {
	responses               responses
	actions, todos, notices []string
	answer, failure         string
}{
	"passages": {
		responses: responses{
			{model.Think{Text: "Hmm."}, say("Let me look."), model.Shell("touch a"), model.Shell("exit 3")},
			{write("b/c.txt", "x"), model.Use("read", map[string]string{"path": "a"}), model.Use("unheard", map[string]string{})},
			{say("One."), say("Two.")},
		},
		actions: []string{
			"KIND_THINKING Thinking STATE_DONE", "KIND_COMMAND touch a STATE_DONE", "KIND_COMMAND exit 3 STATE_FAILED",
			"KIND_FILE_CHANGE b/c.txt STATE_DONE", "KIND_READ a STATE_DONE", "KIND_TOOL unheard STATE_FAILED",
		},
		answer: "Let me look.\n\nOne.\n\nTwo.",
	},
	"todos": {
		responses: responses{{model.Plan(1, "Read", "Write", "Test")}, {model.Use(todoTool, map[string]int{})}, {say("Planned.")}},
		todos:     []string{"Read STATE_DONE", "Write STATE_ACTIVE", "Test STATE_PENDING"},
		answer:    "Planned.",
	},
	"retried-stream": {
		responses: responses{{say("So far "), model.Fail{Status: 529, Message: "Overloaded"}}, {say("So far so good.")}},
		notices:   []string{"The model request failed (Overloaded). Retry 1 of 3", ""},
		answer:    "So far so good.",
	},
	"refused": {
		responses: responses{{model.Fail{Status: 400, Message: "the widget is unsupported"}}},
		failure:   "400 the widget is unsupported",
	},
}

func transcriptPath(name string) string { return filepath.Join("testdata", name+".jsonl") }

func recordTranscript(t *testing.T, name string) {
	rig := enginetest.NewRig(t, subject, inOrder(scenarios[name].responses))
	root := filepath.Dir(rig.Config.Dir)
	rig.Wrap(fmt.Sprintf(`"$CLI" "$@" | tee %q/output`, root))
	outcome := wire.Completed_OUTCOME_ANSWERED
	if scenarios[name].failure != "" {
		outcome = wire.Completed_OUTCOME_FAILED
	}
	rig.Begin(rig.Open(), "go", enginetest.Allow).Wait(outcome)

	output, err := os.ReadFile(filepath.Join(root, "output"))
	require.NoError(t, err)
	var kept []byte
	for raw := range bytes.Lines(output) {
		if parse(raw).Type != "response" {
			kept = append(kept, bytes.ReplaceAll(raw, []byte(root), []byte("/volume"))...)
		}
	}
	require.NoError(t, os.WriteFile(transcriptPath(name), kept, 0o644))
}

func replay(transcript []byte) (*enginetest.Host, *wire.Completed) {
	host := &enginetest.Host{}
	translator := newTranslator(host, "/volume/workspace")
	for raw := range bytes.Lines(transcript) {
		_ = translator.translate(parse(raw))
	}
	return host, translator.finish(false)
}

func notices(host *enginetest.Host) (texts []string) {
	for _, notice := range enginetest.Only(host, (*wire.Event).GetNotice) {
		texts = append(texts, notice.GetText())
	}
	return texts
}

func TestTranslatesRecordedTurns(t *testing.T) {
	for name, scenario := range scenarios {
		t.Run(name, func(t *testing.T) {
			if *record {
				recordTranscript(t, name)
			}
			transcript, err := os.ReadFile(transcriptPath(name))
			require.NoError(t, err)

			host, completed := replay(transcript)

			var actions, todos []string
			for _, action := range host.Actions() {
				actions = append(actions, fmt.Sprint(action.GetKind(), " ", action.GetTitle(), " ", action.GetState()))
			}
			lists := enginetest.Only(host, (*wire.Event).GetTodos)
			for _, list := range lists {
				assert.NotEmpty(t, list.GetItems())
				for _, todo := range list.GetItems() {
					todos = append(todos, fmt.Sprint(todo.GetText(), " ", todo.GetState()))
				}
			}
			assert.Equal(t, scenario.actions, actions)
			assert.Equal(t, scenario.todos, todos)
			assert.Equal(t, scenario.notices, notices(host))
			assert.Equal(t, scenario.answer, host.Streamed())
			assert.Equal(t, scenario.answer, completed.GetAnswer())
			assert.Equal(t, scenario.failure, completed.GetError())
		})
	}
}

func TestARejectedKeyIsNotRetriedForTheDigitsInItsRequestID(t *testing.T) {
	retry := line{Type: "auto_retry_start", ErrorMessage: `401 {"error":{"message":"invalid key"},"request_id":"req_500"}`}

	assert.EqualError(t, newTranslator(&enginetest.Host{}, "/").translate(retry), "401 invalid key")
}

func FuzzTranslator(f *testing.F) {
	for name := range scenarios {
		transcript, err := os.ReadFile(transcriptPath(name))
		require.NoError(f, err)
		f.Add(transcript)
	}
	f.Fuzz(func(t *testing.T, transcript []byte) {
		host, completed := replay(transcript)

		assert.True(t, utf8.ValidString(completed.GetAnswer()+completed.GetError()+host.Streamed()))
		assert.Equal(t, completed.GetOutcome() == wire.Completed_OUTCOME_FAILED, completed.GetError() != "")
		for _, action := range host.Actions() {
			assert.NotEqual(t, wire.Action_STATE_RUNNING, action.GetState())
		}
	})
}
