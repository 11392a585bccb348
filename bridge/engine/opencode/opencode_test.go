package opencode_test

import (
	"encoding/json"
	"testing"

	"github.com/parley-operator/parley/bridge/engine/enginetest"
	"github.com/parley-operator/parley/bridge/engine/opencode"
	"github.com/parley-operator/parley/bridge/wire"
	"github.com/parley-operator/parley/hack/model"
)

// text is the input of a tool whose fields are all strings.
type text map[string]string

var subject = enginetest.Subject{
	New: opencode.New, Program: "opencode", Provider: "anthropic",
	Lacks: map[enginetest.Feature]string{enginetest.LateOutput: "it has no background commands"},
	Write: func(path, content string) model.Step {
		return model.Use("write", text{"filePath": path, "content": content})
	},
	MCP: func(server, tool string, input json.RawMessage) model.Step {
		return model.Call{Tool: server + "_" + tool, Input: input}
	},
	Ask: func(question *wire.Question) model.Step {
		type asked struct {
			Question string         `json:"question"`
			Header   string         `json:"header"`
			Options  []*wire.Option `json:"options"`
		}
		return model.Use("question", map[string][]asked{"questions": {{question.GetText(), "Choice", question.GetOptions()}}})
	},
	Propose: func(plan string) model.Step { return model.Use("propose_plan", text{"plan": plan}) },
	Efforts: map[string]string{"low": "low", "max": "max"},
}

func TestContract(t *testing.T) {
	t.Parallel()
	enginetest.Run(t, subject)
}

func BenchmarkFirstDelta(b *testing.B) { enginetest.Benchmark(b, subject) }
