package codex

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

var record = flag.Bool("record", false, "record the transcripts in testdata from the real CLI")

type scenario struct {
	responses               [][]model.Step
	actions, notices, todos []string
	shown, answer, failure  string
	requests                int64
}

var scenarios = map[string]scenario{
	"tools": {
		responses: [][]model.Step{
			{model.Think{Text: "Hmm."}, model.Say{Text: "Let me look."}, model.Plan(1, "Read", "Write", "Test")},
			{patch("*** Add File: a.txt\n+a")}, {model.Shell("cat a.txt")}, {model.Shell("grep a a.txt")}, {model.Shell("exit 3")},
			{model.Say{Text: "All done."}},
		},
		actions: []string{
			"KIND_THINKING Thinking: STATE_DONE", "KIND_FILE_CHANGE a.txt: STATE_DONE", "KIND_READ cat a.txt: STATE_DONE",
			"KIND_SEARCH grep a a.txt: STATE_DONE", "KIND_COMMAND exit 3: STATE_FAILED",
		},
		todos: []string{"Read: STATE_DONE", "Write: STATE_ACTIVE", "Test: STATE_PENDING"},
		shown: "Let me look.\n\nAll done.", answer: "Let me look.\n\nAll done.", requests: 6,
	},
	"retried-stream": {
		responses: [][]model.Step{
			{model.Say{Text: "It is prob"}, model.Fail{Status: 500, Message: "Broken"}}, {model.Say{Text: "It is 42."}},
		},
		notices: []string{"Reconnecting... 1/5: stream disconnected before completion: Broken", ""},
		shown:   "It is prob\n\nIt is 42.", answer: "It is 42.", requests: 1,
	},
	"refused": {
		responses: [][]model.Step{{model.Fail{Status: 400, Message: "No such \"widget\""}}},
		failure:   `No such "widget"`,
	},
}

func transcriptOf(name string) string { return filepath.Join("testdata", name+".jsonl") }

func (s scenario) outcome() wire.Completed_Outcome {
	if s.failure != "" {
		return wire.Completed_OUTCOME_FAILED
	}
	return wire.Completed_OUTCOME_ANSWERED
}

// record keeps the lines of the turn, as if the workspace were /workspace.
func (s scenario) record(t *testing.T, path string) {
	var served atomic.Int32
	rig := enginetest.NewRig(t, subject, func(model.Request) []model.Step { return s.responses[served.Add(1)-1] })
	tapped := filepath.Join(t.TempDir(), "output")
	rig.Wrap(`"$CLI" "$@" | tee ` + tapped)
	opened := rig.Open()
	rig.Begin(opened, "go", enginetest.Allow).Wait(s.outcome())
	opened.Close()

	output, err := os.ReadFile(tapped)
	require.NoError(t, err)
	var kept []byte
	for raw := range bytes.Lines(bytes.ReplaceAll(output, []byte(filepath.Dir(rig.Config.Dir)), nil)) {
		if parse(raw).turnID() != "" {
			kept = append(kept, raw...)
		}
	}
	require.NoError(t, os.WriteFile(path, kept, 0o644))
}

func replay(transcript []byte) (*enginetest.Host, *wire.Completed) {
	host, ledger := &enginetest.Host{}, newLedger()
	translator := newTranslator(host, "/workspace")
	for raw := range bytes.Lines(transcript) {
		m := parse(raw)
		if translator.thread == "" {
			translator.thread = m.Params.ThreadID
		}
		ledger.observe(m)
		_ = translator.translate(m)
	}
	completed := translator.finish(true)
	completed.Usage = ledger.takeUsage()
	return host, completed
}

func actions(host *enginetest.Host) (lines []string) {
	for _, action := range host.Actions() {
		lines = append(lines, fmt.Sprintf("%s %s: %s", action.GetKind(), action.GetTitle(), action.GetState()))
	}
	return lines
}

func TestTranslatesRecordedTurns(t *testing.T) {
	for name, want := range scenarios {
		t.Run(name, func(t *testing.T) {
			if *record {
				want.record(t, transcriptOf(name))
			}
			transcript, err := os.ReadFile(transcriptOf(name))
			require.NoError(t, err)

			host, completed := replay(transcript)

			got := scenario{
				responses: want.responses, actions: actions(host), shown: host.Streamed(), answer: completed.GetAnswer(),
				failure: completed.GetError(), requests: completed.GetUsage().GetInputTokens() / model.InputTokens,
			}
			for _, event := range host.Events() {
				if notice := event.GetNotice(); notice != nil {
					got.notices = append(got.notices, notice.GetText())
				}
				for _, todo := range event.GetTodos().GetItems() {
					got.todos = append(got.todos, fmt.Sprintf("%s: %s", todo.GetText(), todo.GetState()))
				}
			}
			assert.Equal(t, want, got)
			assert.Equal(t, want.outcome(), completed.GetOutcome())
		})
	}
}

func TestCountsEachResponseOnceAndCachedTokensApart(t *testing.T) {
	count := func(turn string, total int) string {
		return fmt.Sprintf(`{"method":"thread/tokenUsage/updated","params":{"threadId":"t","turnId":%q,"tokenUsage":{"total":{"totalTokens":%d},`+
			`"last":{"inputTokens":440,"cachedInputTokens":300,"cacheWriteInputTokens":40,"outputTokens":20}}}}`+"\n", turn, total)
	}
	started := `{"method":"turn/started","params":{"threadId":"t","turn":{"id":"new"}}}` + "\n"

	_, completed := replay([]byte(count("old", 460) + started + count("new", 460) + count("new", 920) + count("new", 920)))

	usage := completed.GetUsage()
	assert.Equal(t, []int64{100, 20, 300, 40},
		[]int64{usage.GetInputTokens(), usage.GetOutputTokens(), usage.GetCacheReadTokens(), usage.GetCacheWriteTokens()})
}

func FuzzTranslator(f *testing.F) {
	for name := range scenarios {
		transcript, err := os.ReadFile(transcriptOf(name))
		require.NoError(f, err)
		f.Add(transcript)
	}
	f.Fuzz(func(t *testing.T, transcript []byte) {
		host, completed := replay(transcript)

		assert.True(t, utf8.ValidString(completed.GetAnswer()) && utf8.ValidString(host.Streamed()))
		assert.Equal(t, completed.GetOutcome() == wire.Completed_OUTCOME_FAILED, completed.GetError() != "")
		for _, action := range host.Actions() {
			assert.NotEqual(t, wire.Action_STATE_RUNNING, action.GetState())
		}
	})
}
