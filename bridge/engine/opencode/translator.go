package opencode

import (
	"fmt"
	"math"
	"strings"

	"github.com/parley-operator/parley/bridge/engine"
	"github.com/parley-operator/parley/bridge/engine/consent"
	"github.com/parley-operator/parley/bridge/engine/turn"
	"github.com/parley-operator/parley/bridge/wire"
)

// translator turns the server's events during one turn into Parley's. It does no input or output of its own.
// Any session but the turn's own is a subagent's, whose actions and usage count, and whose text does not.
type translator struct {
	*turn.Progress
	sink         turn.Sink
	dir, session string

	// busy is set while the session works on a message, and idle once it has. Events outside that are left over.
	busy, idle bool
	// response is the id of the model's message that is being written, and passage that of its text part.
	response, passage string
	// calls are the tool calls that have their input and no result yet, by callKey.
	calls map[string]bool

	usage   *wire.Usage
	dollars float64
	failure string
}

func newTranslator(sink turn.Sink, dir, session string) *translator {
	return &translator{
		Progress: turn.NewProgress(sink), sink: sink, dir: dir, session: session, calls: map[string]bool{}, usage: &wire.Usage{},
	}
}

func (t *translator) translate(e event) {
	own := e.Properties.Session == t.session
	switch {
	case e.Type == "session.status":
		t.status(e, own)
	case !t.busy:
	case e.Type == "message.part.updated":
		t.part(e.Properties.Session, e.Properties.Part)
	case own:
		t.own(e)
	}
}

func (t *translator) status(e event, own bool) {
	switch status := e.Properties.Status; {
	case status.Type == "retry" && t.busy:
		t.Notice(fmt.Sprintf("The model request failed (%s). Retry %d", plain(status.Message), status.Attempt))
	case status.Type == "busy" && own && !t.busy:
		t.busy, t.idle, t.failure = true, false, ""
	case status.Type == "idle" && own && t.busy:
		t.busy, t.idle = false, true
	}
}

func (t *translator) own(e event) {
	switch properties := e.Properties; e.Type {
	case "message.updated":
		if properties.Info.Role != "assistant" {
			return
		}
		if t.response = properties.Info.ID; properties.Info.Agent == "compaction" {
			t.response = ""
			t.Notice("Compacting the conversation")
		}
	case "message.part.delta":
		if t.passage != "" && properties.PartID == t.passage {
			t.Answer.Extend(properties.Delta)
		}
	case "session.error":
		t.failure = properties.Error.String()
	case "todo.updated":
		t.sink.Todos(turn.Todos(properties.Todos))
	}
}

func (t *translator) part(session string, p part) {
	switch {
	case p.Type == "tool":
		t.tool(session, p)
	case p.Type == "step-finish":
		t.usage.InputTokens += p.Tokens.Input
		t.usage.OutputTokens += p.Tokens.Output + p.Tokens.Reasoning
		t.usage.CacheReadTokens += p.Tokens.Cache.Read
		t.usage.CacheWriteTokens += p.Tokens.Cache.Write
		t.dollars += p.Cost
	case p.Type == "step-start" && session != t.session:
		t.Notice("")
	case p.Message == t.response && t.response != "":
		t.said(p)
	}
}

func (t *translator) said(p part) {
	switch ended := p.Time.End != 0; {
	case p.Type == "step-start":
		// An error that the session goes on from, such as a full context, is no failure.
		t.failure = ""
		t.Notice("")
	case p.Type == "reasoning" && ended:
		t.End(p.ID, wire.Action_STATE_DONE)
	case p.Type == "reasoning":
		t.Begin(p.ID, wire.Action_KIND_THINKING, "Thinking")
	case p.Type != "text":
	case !ended:
		t.passage = p.ID
		t.Answer.Begin()
	case p.ID == t.passage:
		t.passage = ""
		t.Answer.Commit(p.Text)
	}
}

func (t *translator) tool(session string, p part) {
	key, state := callKey(session, p.Call), wire.Action_STATE_FAILED
	switch {
	case p.State.Status == "pending":
		return
	case p.State.Status == "running":
		t.calls[key] = true
		if tool := knownTools[p.Tool]; !tool.unseen {
			t.Begin(p.ID, tool.kind, tool.title(p.Tool, p.State.Input, t.dir))
		}
		return
	case p.State.Status == "completed" && p.State.Metadata.Exit == 0:
		state = wire.Action_STATE_DONE
	case strings.HasPrefix(p.State.Error, consent.Refusal(engine.Decision{})):
		state = wire.Action_STATE_DENIED
	}
	delete(t.calls, key)
	t.End(p.ID, state)
}

// finish leaves nothing running, and returns the turn's end as far as the events tell it.
func (t *translator) finish() *wire.Completed {
	t.Finish()
	t.usage.CostMicroUsd = int64(math.Round(t.dollars * 1e6))
	completed := &wire.Completed{Session: t.session, Answer: t.Answer.WithDraft(), Error: t.failure, Usage: t.usage}
	if t.idle && t.failure == "" {
		completed.Outcome, completed.Answer = wire.Completed_OUTCOME_ANSWERED, t.Answer.Committed()
	}
	return completed
}
