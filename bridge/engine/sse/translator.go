package sse

import (
	"cmp"
	"errors"
	"math"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/parley-operator/parley/bridge/engine/claudetool"
	"github.com/parley-operator/parley/bridge/engine/consent"
	"github.com/parley-operator/parley/bridge/engine/turn"
	"github.com/parley-operator/parley/bridge/wire"
)

// maxSessionBytes bounds the id of a server's session. A longer one is ignored.
const maxSessionBytes = 1024

// call is a use of a tool, or a request for one.
type call struct {
	id, tool string
	input    consent.Input
	// request is the id of the permission request for a use. denied is set before the server hears of that.
	request string
	denied  atomic.Bool
}

// translator turns the events of one stream into the engine's. It does no input or output of its own.
type translator struct {
	*turn.Progress
	sink    turn.Sink
	dir     string
	running []*call

	serverSession string
	usage         *wire.Usage
	// worked is set by text or a tool, and concluded by an event after which the stream may end.
	worked, concluded bool
	failure           error
}

func newTranslator(sink turn.Sink, dir string) *translator {
	return &translator{Progress: turn.NewProgress(sink), sink: sink, dir: dir}
}

// translate returns the id of a permission request that the event shows to be settled, if there is one.
func (t *translator) translate(e event) (settled string) {
	switch e.Type {
	case "text":
		t.worked = true
		t.Answer.Extend(string(e.Data))
	case "tool_use":
		t.used(e.payload().call())
	case "tool_result":
		return t.returned(e.payload())
	case "status":
		t.noteSession(e.payload())
	case "result":
		t.resulted(e.payload())
	case "error":
		t.concluded, t.failure = true, errors.New(cmp.Or(strings.TrimSpace(string(e.Data)), unexplained))
	case "done":
		t.concluded = true
	}
	return ""
}

const unexplained = "the endpoint reported an error without a cause"

func (t *translator) used(use *call) {
	if use.id == "" || use.tool == "" {
		return
	}
	t.worked = true
	t.Answer.End()
	if use.tool == claudetool.Todo {
		t.sink.Todos(turn.Todos(use.input["todos"]))
	}
	kind, title, shown := claudetool.Describe(use.tool, use.input, t.dir)
	if !shown {
		return
	}
	t.Begin(use.id, kind, title)
	// A server may announce a tool before it knows the input, and then again.
	if i := t.find(use.id); i >= 0 {
		t.running[i].input = use.input
	} else {
		t.running = append(t.running, use)
	}
}

func (t *translator) find(id string) int {
	return slices.IndexFunc(t.running, func(use *call) bool { return use.id == id })
}

// requested returns the use that a permission request is about, or else the request. Their ids need not agree.
func (t *translator) requested(request *call) *call {
	t.worked = true
	t.Answer.End()
	i := t.find(request.id)
	if i < 0 {
		i = slices.IndexFunc(t.running, func(use *call) bool {
			return use.request == "" && use.tool == request.tool && reflect.DeepEqual(use.input, request.input)
		})
	}
	if i < 0 {
		return request
	}
	t.running[i].request = request.id
	return t.running[i]
}

func (t *translator) returned(result payload) (settled string) {
	i := t.find(result.CallID)
	if i < 0 {
		return result.CallID
	}
	use, state := t.running[i], wire.Action_STATE_DONE
	if use.denied.Load() {
		state = wire.Action_STATE_DENIED
	} else if result.IsError {
		state = wire.Action_STATE_FAILED
	}
	t.running = slices.Delete(t.running, i, i+1)
	t.End(use.id, state)
	return use.request
}

func (t *translator) noteSession(p payload) {
	if id := cmp.Or(p.SDKSession, p.Session); id != "" && len(id) <= maxSessionBytes {
		t.serverSession = id
	}
}

func (t *translator) resulted(result payload) {
	t.concluded = true
	t.noteSession(result)
	if usage := result.Usage; usage != nil {
		t.usage = &wire.Usage{
			InputTokens: usage.Input, OutputTokens: usage.Output, CacheReadTokens: usage.CacheRead, CacheWriteTokens: usage.CacheWrite,
			CostMicroUsd: int64(math.Round(usage.CostUSD * 1e6)),
		}
	}
	if result.IsError && t.failure == nil {
		t.failure = errors.New(unexplained)
	}
}

// refused reports whether the server gave nothing but an error, which is its only way to say that its session is gone.
func (t *translator) refused() bool { return t.failure != nil && !t.worked && t.serverSession == "" }

// finish leaves nothing running, and returns the end of a turn that went well.
func (t *translator) finish() *wire.Completed {
	for _, use := range t.running {
		if use.denied.Load() {
			t.End(use.id, wire.Action_STATE_DENIED)
		}
	}
	t.Finish()
	return &wire.Completed{Outcome: wire.Completed_OUTCOME_ANSWERED, Answer: t.Answer.WithDraft(), Usage: t.usage}
}
