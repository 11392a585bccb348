package claude

import (
	"cmp"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/parley-operator/parley/bridge/engine/claudetool"
	"github.com/parley-operator/parley/bridge/engine/turn"
	"github.com/parley-operator/parley/bridge/wire"
)

// translator turns the lines of one run into events. It does no input or output of its own.
type translator struct {
	*turn.Progress
	sink turn.Sink
	dir  string
	// lists are todo lists that the CLI has yet to accept, by the id of their call.
	lists map[string]*wire.Todos
	// detached are the calls of subagents that go on after the call has returned.
	detached map[string]bool
	thoughts int
	// draft is the plan that came with the latest call of claudetool.Plan, or else what the model said before it.
	draft string
	// lastSaid is the latest passage since that call.
	lastSaid string

	modelSpoke bool
	// failure is the cause in the latest result, if that was an error.
	failure string
	usage   *wire.Usage
}

func newTranslator(sink turn.Sink, dir string) *translator {
	return &translator{
		sink: sink, dir: dir, Progress: turn.NewProgress(sink),
		lists: map[string]*wire.Todos{}, detached: map[string]bool{},
	}
}

// translate returns an error if the line shows that the turn cannot succeed.
func (t *translator) translate(l line) error {
	switch l.Type {
	case "stream_event":
		if l.Parent == "" {
			t.streamed(l)
		}
	case "assistant":
		// The CLI words its own errors as messages of this model. The result repeats them.
		if l.Message.Model != "<synthetic>" {
			t.said(l)
		}
	case "user":
		t.toolsReturned(l)
	case "system":
		return t.system(l)
	case "result":
		t.turnEnded(l)
	}
	return nil
}

func (t *translator) streamed(l line) {
	switch event := l.Event; event.Type {
	case "content_block_start":
		t.modelSpoke = true
		t.Notice("")
		switch event.Block.Type {
		case "text":
			t.Answer.Begin()
		case "thinking", "redacted_thinking":
			t.thoughts++
			t.Begin(t.thoughtID(), wire.Action_KIND_THINKING, "Thinking")
		}
	case "content_block_delta":
		t.Answer.Extend(event.Delta.Text)
	case "content_block_stop":
		t.End(t.thoughtID(), wire.Action_STATE_DONE)
	}
}

func (t *translator) thoughtID() string { return "thought-" + strconv.Itoa(t.thoughts) }

func (t *translator) said(l line) {
	t.modelSpoke = true
	t.Notice("")
	for _, block := range l.Message.Content {
		switch {
		case block.Type == "text" && l.Parent == "":
			t.Answer.Commit(block.Text)
			t.lastSaid = block.Text
		case block.Type == "tool_use":
			t.called(block, l.Parent)
		}
	}
}

func (t *translator) called(call block, parent string) {
	switch call.Name {
	case claudetool.Plan:
		plan, _ := call.Input.Text("plan")
		t.draft, t.lastSaid = cmp.Or(plan, t.lastSaid), ""
	case claudetool.Todo:
		if parent == "" {
			t.lists[call.ID] = turn.Todos(call.Input["todos"])
		}
	default:
		if kind, title, shown := claudetool.Describe(call.Name, call.Input, t.dir); shown {
			t.Begin(call.ID, kind, title)
		}
	}
}

func (t *translator) toolsReturned(l line) {
	for _, block := range l.Message.Content {
		if block.Type != "tool_result" || t.detached[block.ToolUseID] {
			continue
		}
		if list, ok := t.lists[block.ToolUseID]; ok && !block.IsError {
			t.sink.Todos(list)
		}
		delete(t.lists, block.ToolUseID)

		state := wire.Action_STATE_DONE
		if slices.ContainsFunc(l.ToolOutcomes, func(outcome toolOutcome) bool {
			return outcome.ID == block.ToolUseID && outcome.Permission.Decision == "reject"
		}) {
			state = wire.Action_STATE_DENIED
		} else if block.IsError {
			state = wire.Action_STATE_FAILED
		}
		t.End(block.ToolUseID, state)
	}
}

func (t *translator) system(l line) error {
	switch {
	case l.Subtype == "status" && l.Status == "compacting":
		t.Notice("Compacting the conversation")
	case l.Subtype == "task_started" && l.TaskType == "local_agent" && l.Backgrounded:
		t.detached[l.ToolUseID] = true
	case l.Subtype == "task_notification" && t.detached[l.ToolUseID]:
		state := wire.Action_STATE_FAILED
		if l.Status == "completed" {
			state = wire.Action_STATE_DONE
		}
		t.End(l.ToolUseID, state)
	case l.Subtype != "api_retry":
	case l.ErrorStatus == http.StatusUnauthorized || l.ErrorStatus == http.StatusForbidden:
		// The CLI would go on retrying for minutes.
		return fmt.Errorf("the model provider rejected the key or token (%s)", l.retryCause())
	default:
		t.Notice(fmt.Sprintf("The model request failed (%s). Retry %d of %d", l.retryCause(), l.Attempt, l.MaxRetries))
	}
	return nil
}

func (l line) retryCause() string {
	if l.ErrorStatus == 0 {
		return "connection error"
	}
	return fmt.Sprintf("HTTP %d, %s", l.ErrorStatus, strings.ReplaceAll(l.Error, "_", " "))
}

// turnEnded adds up the models of one of the CLI's turns, subagents included. The result's total cost is the session's.
func (t *translator) turnEnded(result line) {
	t.failure = ""
	if result.IsError {
		t.failure = result.failure()
	}
	t.usage = cmp.Or(t.usage, &wire.Usage{})
	for _, model := range result.Usage {
		t.usage.InputTokens += model.Input
		t.usage.OutputTokens += model.Output
		t.usage.CacheReadTokens += model.CacheRead
		t.usage.CacheWriteTokens += model.CacheWrite
		t.usage.CostMicroUsd += int64(math.Round(model.CostUSD * 1e6))
	}
}

// finish leaves nothing running, and returns the run's end as far as the lines tell it. They are not whole if the
// run was cut short.
func (t *translator) finish(whole bool) *wire.Completed {
	t.Finish()
	if whole && t.failure == "" {
		return &wire.Completed{Outcome: wire.Completed_OUTCOME_ANSWERED, Answer: t.Answer.Committed(), Usage: t.usage}
	}
	return &wire.Completed{Outcome: wire.Completed_OUTCOME_FAILED, Answer: t.Answer.WithDraft(), Error: t.failure, Usage: t.usage}
}
