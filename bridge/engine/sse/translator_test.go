package sse

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/parley-operator/parley/bridge/engine/enginetest"
	"github.com/parley-operator/parley/bridge/wire"
)

const stream = `data: {"type":"text","data":"Looking."}
data: {"type":"tool_use","data":"{\"id\":\"1\",\"name\":\"Read\",\"input\":{}}"}
data: {"type":"tool_use","data":"{\"id\":\"1\",\"name\":\"Read\",\"input\":{\"file_path\":\"/work/a.go\"}}"}
data: {"type":"tool_result","data":"{\"tool_use_id\":\"1\",\"content\":[{\"type\":\"text\"}]}"}
data: {"type":"tool_use","data":{"id":"2","name":"TodoWrite","input":{"todos":[{"content":"Test","status":"in_progress"}]}}}
data: {"type":"tool_use","data":{"id":"3","name":"Grep","input":{"pattern":"main"}}}
data: {"type":"tool_result","data":{"tool_use_id":"3","is_error":true}}
data: {"type":"tool_use","data":{"id":"4","name":"Deploy"}}
data: {"type":"text","data":"Found it."}
data: {"type":"result","data":"{\"usage\":{\"input_tokens\":3,\"cost_usd\":0.25},\"sdkSessionId\":\"s\"}"}
`

func replay(stream string) (*enginetest.Host, *wire.Completed) {
	host := &enginetest.Host{}
	translator := newTranslator(host, "/work")
	for event := range readEvents(strings.NewReader(stream)) {
		translator.translate(event)
	}
	return host, translator.finish()
}

func TestTranslatesAStream(t *testing.T) {
	host, completed := replay(stream)

	var actions []string
	for _, action := range host.Actions() {
		actions = append(actions, action.GetKind().String()+" "+action.GetTitle()+" "+action.GetState().String())
	}
	assert.Equal(t, []string{"KIND_READ a.go STATE_DONE", "KIND_SEARCH main STATE_FAILED", "KIND_TOOL Deploy STATE_FAILED"}, actions)
	todos := enginetest.Only(host, (*wire.Event).GetTodos)
	require.Len(t, todos, 1)
	assert.Equal(t, wire.Todo_STATE_ACTIVE, todos[0].GetItems()[0].GetState())
	assert.Equal(t, "Looking.\n\nFound it.", completed.GetAnswer())
	assert.EqualValues(t, 250_000, completed.GetUsage().GetCostMicroUsd())
}

func FuzzTranslator(f *testing.F) {
	f.Add(stream)
	f.Fuzz(func(t *testing.T, stream string) {
		host, completed := replay(stream)

		assert.True(t, utf8.ValidString(completed.GetAnswer()))
		assert.Equal(t, host.Streamed(), completed.GetAnswer())
		for _, action := range host.Actions() {
			assert.NotEqual(t, wire.Action_STATE_RUNNING, action.GetState())
		}
	})
}

func BenchmarkLargeEvent(b *testing.B) {
	for name, size := range map[string]int{"2MB": 2 << 20, "20MB": 20 << 20} {
		line := `data: {"type":"tool_result","data":"{\"content\":\"` + strings.Repeat("x", size) + `\"}"}` + "\n"
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				replay(line)
			}
		})
	}
}
