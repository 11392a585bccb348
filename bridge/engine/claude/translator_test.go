package claude

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-operator/parley/bridge/engine/claudetool"
	"github.com/parley-operator/parley/bridge/engine/enginetest"
	"github.com/parley-operator/parley/bridge/engine/turn"
	"github.com/parley-operator/parley/bridge/wire"
	"github.com/parley-operator/parley/hack/model"
)

var record = flag.Bool("record", false, "record the transcripts in testdata anew from the real CLI")

const recordedDir = "/volume/workspace"

type responses = [][]model.Step

func say(text string) model.Step { return model.Say{Text: text} }

var overloaded = model.Fail{Status: 529, Message: "Overloaded"}

// scenarios are the turns in testdata: what the model responded, and the events that this has to give.
var scenarios = map[string]struct {
	responses responses
	events    []string
	answer    string
	failure   string
}{
	"passages": {
		responses: responses{
			{model.Think{Text: "Hmm."}, say("Let me look."), model.Shell("touch a"), model.Shell("exit 3")},
			{model.Use("Write", map[string]string{"file_path": "b/c.txt", "content": "x"})},
			{say("One."), say("Two.")},
		},
		events: []string{
			"THINKING Thinking: RUNNING", "THINKING Thinking: DONE", "text Let me look.",
			"COMMAND touch a: RUNNING", "COMMAND exit 3: RUNNING", "COMMAND touch a: DONE", "COMMAND exit 3: FAILED",
			"FILE_CHANGE b/c.txt: RUNNING", "FILE_CHANGE b/c.txt: DONE", "text \n\nOne.\n\nTwo.",
		},
		answer: "Let me look.\n\nOne.\n\nTwo.",
	},
	"subagent": {
		responses: responses{
			{model.Call{Tool: "Agent", Input: []byte(`{"description":"Look around","prompt":"Look.","run_in_background":false}`)}},
			{say("Subagent's aside."), model.Plan(0, "Subagent's plan"), model.Use("Glob", map[string]string{"pattern": "*.go"})},
			{say("Subagent's report.")},
			{say("Nothing there.")},
		},
		events: []string{
			"SUBAGENT Look around: RUNNING", "SEARCH *.go: RUNNING", "SEARCH *.go: DONE", "SUBAGENT Look around: DONE",
			"text Nothing there.",
		},
		answer: "Nothing there.",
	},
	"todos": {
		responses: responses{{model.Plan(1, "Read", "Write", "Test")}, {model.Plan(0, "")}, {say("Planned.")}},
		events:    []string{"todos Read:DONE Write:ACTIVE Test:PENDING", "text Planned."},
		answer:    "Planned.",
	},
	"retried-request": {
		responses: responses{{model.Fail{Status: 429, Message: "Slow down"}}, {say("At last.")}},
		events:    []string{"notice The model request failed (HTTP 429, rate limit). Retry 1 of 10", "notice ", "text At last."},
		answer:    "At last.",
	},
	"retried-stream": {
		responses: responses{{say("The answer "), overloaded}, {say("The answer is 42.")}},
		events:    []string{"text The answer is 42."},
		answer:    "The answer is 42.",
	},
	"retried-stream-differs": {
		responses: responses{{say("Kept."), say("It is prob"), overloaded}, {say("It is certainly 42.")}},
		events:    []string{"text Kept.\n\nIt is prob\n\nIt is certainly 42."},
		answer:    "Kept.\n\nIt is certainly 42.",
	},
	"refused": {
		responses: responses{{model.Fail{Status: 403, Message: "Not in this region"}}},
		failure:   "Failed to authenticate. API Error: 403 Not in this region",
	},
}

func transcriptPath(name string) string { return filepath.Join("testdata", name+".jsonl") }

func recordTranscript(t *testing.T, name string, responses responses) {
	var served atomic.Int32
	rig := enginetest.NewRig(t, enginetest.Subject{New: New, Program: "claude", Provider: "anthropic"},
		func(model.Request) []model.Step { return responses[served.Add(1)-1] })
	rig.Wrap(`"$CLI" "$@" | tee ../output`)
	opened := rig.Open()
	rig.Begin(opened, "go", enginetest.Allow).Wait(outcomeOf(scenarios[name].failure))
	opened.Close()

	root := filepath.Dir(rig.Config.Dir)
	output, err := os.ReadFile(filepath.Join(root, "output"))
	require.NoError(t, err)
	var kept []byte
	for raw := range bytes.Lines(output) {
		if parse(raw).belongsToTurn() {
			kept = append(kept, bytes.ReplaceAll(raw, []byte(root), []byte(filepath.Dir(recordedDir)))...)
		}
	}
	require.NoError(t, os.WriteFile(transcriptPath(name), kept, 0o644))
}

func outcomeOf(failure string) wire.Completed_Outcome {
	if failure != "" {
		return wire.Completed_OUTCOME_FAILED
	}
	return wire.Completed_OUTCOME_ANSWERED
}

func replay(transcript []byte) (*enginetest.Host, *wire.Completed) {
	host := &enginetest.Host{}
	translator := newTranslator(host, recordedDir)
	for raw := range bytes.Lines(transcript) {
		_ = translator.translate(parse(raw))
	}
	return host, translator.finish(true)
}

// summarize gives a line for each event, with adjacent deltas joined.
func summarize(events []*wire.Event) []string {
	var lines []string
	for i, event := range events {
		switch kind := event.GetKind().(type) {
		case *wire.Event_Text:
			if i == 0 || events[i-1].GetText() == nil {
				lines = append(lines, "text ")
			}
			lines[len(lines)-1] += kind.Text.GetDelta()
		case *wire.Event_Action:
			lines = append(lines, fmt.Sprintf("%s %s: %s", kind.Action.GetKind(), kind.Action.GetTitle(), kind.Action.GetState()))
		case *wire.Event_Notice:
			lines = append(lines, "notice "+kind.Notice.GetText())
		case *wire.Event_Todos:
			lines = append(lines, "todos")
			for _, item := range kind.Todos.GetItems() {
				lines[len(lines)-1] += fmt.Sprintf(" %s:%s", item.GetText(), item.GetState())
			}
		}
	}
	for i := range lines {
		lines[i] = strings.NewReplacer("KIND_", "", "STATE_", "").Replace(lines[i])
	}
	return lines
}

func TestTranslatesRecordedTurns(t *testing.T) {
	for name, scenario := range scenarios {
		t.Run(name, func(t *testing.T) {
			if *record {
				recordTranscript(t, name, scenario.responses)
			}
			transcript, err := os.ReadFile(transcriptPath(name))
			require.NoError(t, err)

			host, completed := replay(transcript)

			assert.Equal(t, scenario.events, summarize(host.Events()))
			assert.Equal(t, scenario.answer, completed.GetAnswer())
			assert.Equal(t, scenario.failure, completed.GetError())
			assert.Equal(t, outcomeOf(scenario.failure), completed.GetOutcome())
		})
	}
}

func TestAToolWithoutASubjectIsTitledByItsName(t *testing.T) {
	for name, want := range map[string]string{"Unheard": "Unheard", "mcp__notes__jot": "notes: jot"} {
		_, title, _ := claudetool.Describe(name, nil, recordedDir)
		assert.Equal(t, want, title)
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

		assert.True(t, utf8.ValidString(completed.GetAnswer()))
		shown := host.Streamed()
		assert.True(t, utf8.ValidString(shown))
		for passage := range strings.SplitSeq(completed.GetAnswer(), turn.PassageBreak) {
			assert.Contains(t, shown, strings.TrimSpace(passage), "all of the answer was shown")
		}
		for _, action := range host.Actions() {
			assert.NotEqual(t, wire.Action_STATE_RUNNING, action.GetState())
			assert.LessOrEqual(t, utf8.RuneCountInString(action.GetTitle()), turn.MaxTitleRunes)
		}
	})
}
