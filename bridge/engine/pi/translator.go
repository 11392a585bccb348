package pi

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/parley-operator/parley/bridge/engine/turn"
	"github.com/parley-operator/parley/bridge/wire"
)

// translator turns the lines of one turn into events. It does no input or output of its own.
type translator struct {
	*turn.Progress
	sink turn.Sink
	dir  string

	// drafting is set once the model's present message has text.
	drafting bool
	thoughts int
	// todos is the list of the call that runs, which Pi has yet to accept.
	todos *wire.Todos

	usage *wire.Usage
	cost  float64
	// failure is why the model's last message failed.
	failure string
}

func newTranslator(sink turn.Sink, dir string) *translator {
	return &translator{Progress: turn.NewProgress(sink), sink: sink, dir: dir, usage: &wire.Usage{}}
}

// translate returns an error if the line shows that the turn cannot succeed.
func (t *translator) translate(l line) error {
	switch l.Type {
	case "message_update":
		t.streamed(l.Update.Type, l.Update.Delta)
	case "message_end":
		if l.Message.Role == "assistant" {
			t.said(l.Message)
		}
	case "tool_execution_start":
		t.called(l)
	case "extension_ui_request":
		if l.Method == "setStatus" {
			t.End(l.StatusKey, wire.Action_STATE_DENIED)
		}
	case "tool_execution_end":
		t.returned(l)
	case "agent_end":
		t.ended(l.Messages)
	case "compaction_start":
		t.Notice("Compacting the conversation")
	case "auto_retry_start":
		// Pi retries any error that has a number like 500 anywhere in its text.
		if strings.HasPrefix(l.ErrorMessage, "401 ") || strings.HasPrefix(l.ErrorMessage, "403 ") {
			return errors.New(cause(l.ErrorMessage))
		}
		t.Notice(fmt.Sprintf("The model request failed (%s). Retry %d of %d", cause(l.ErrorMessage), l.Attempt, l.MaxAttempts))
	case "extension_error":
		return errors.New("the extension for Pi failed: " + l.Error)
	}
	return nil
}

func (t *translator) streamed(event, delta string) {
	t.Notice("")
	// In Chat Completions, a thought is declared over only with its message.
	if event != "thinking_delta" {
		t.End(t.thoughtID(), wire.Action_STATE_DONE)
	}
	switch event {
	case "text_start":
		if t.drafting {
			t.Answer.End()
		}
		t.Answer.Begin()
		t.drafting = true
	case "text_delta":
		t.Answer.Extend(delta)
	case "thinking_start":
		t.thoughts++
		t.Begin(t.thoughtID(), wire.Action_KIND_THINKING, "Thinking")
	}
}

func (t *translator) thoughtID() string { return "thought-" + strconv.Itoa(t.thoughts) }

func (t *translator) said(m message) {
	t.usage.InputTokens += m.Usage.Input
	t.usage.OutputTokens += m.Usage.Output
	t.usage.CacheReadTokens += m.Usage.CacheRead
	t.usage.CacheWriteTokens += m.Usage.CacheWrite
	t.cost += m.Usage.Cost.Total

	t.End(t.thoughtID(), wire.Action_STATE_FAILED)
	if t.drafting && !m.failed() {
		t.Answer.End()
	}
	t.drafting = false
}

func (t *translator) called(l line) {
	if l.Tool == todoTool {
		t.todos = turn.Todos(l.Input["todos"])
	}
	if kind, title, shown := describe(l.Tool, l.Input, t.dir); shown {
		t.Begin(l.CallID, kind, title)
	}
}

func (t *translator) returned(l line) {
	state := wire.Action_STATE_DONE
	if l.IsError {
		state = wire.Action_STATE_FAILED
	} else if t.todos != nil {
		t.sink.Todos(t.todos)
	}
	t.todos = nil
	t.End(l.CallID, state)
}

// ended takes the failure from here, since one within Pi itself has no message_end.
func (t *translator) ended(messages []message) {
	t.failure = ""
	if last := len(messages) - 1; last >= 0 && messages[last].failed() {
		t.failure = cmp.Or(cause(messages[last].ErrorMessage), "the model request failed")
	}
}

// finish leaves nothing running, and returns the turn's end as far as the lines tell it.
func (t *translator) finish(cutShort bool) *wire.Completed {
	t.Finish()
	t.usage.CostMicroUsd = int64(math.Round(t.cost * 1e6))
	if cutShort || t.failure != "" {
		return &wire.Completed{Outcome: wire.Completed_OUTCOME_FAILED, Answer: t.Answer.WithDraft(), Error: t.failure, Usage: t.usage}
	}
	return &wire.Completed{Outcome: wire.Completed_OUTCOME_ANSWERED, Answer: t.Answer.Committed(), Usage: t.usage}
}

// cause unwraps an error that Pi gives as a status, if any, followed by the API's JSON.
func cause(text string) string {
	var body struct {
		Error struct{ Message string }
	}
	if start := strings.IndexByte(text, '{'); start >= 0 && json.Unmarshal([]byte(text[start:]), &body) == nil && body.Error.Message != "" {
		return text[:start] + body.Error.Message
	}
	return text
}
