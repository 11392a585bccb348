package claude

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"slices"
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
	// plans are todo lists that the CLI has yet to accept, by the id of their call.
	plans    map[string]*wire.Todos
	thoughts int

	modelSpoke bool
	// result is nil until the turn is over.
	result *line
}

func newTranslator(sink turn.Sink, dir string) *translator {
	return &translator{sink: sink, dir: dir, Progress: turn.NewProgress(sink), plans: map[string]*wire.Todos{}}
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
		t.result = &l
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
		case block.Type != "tool_use":
		case block.Name != "TodoWrite":
			kind, title := describeAction(block, t.dir)
			t.Begin(block.ID, kind, title)
		case l.Parent == "":
			t.plans[block.ID] = readTodos(block.Input["todos"])
		}
	}
}

func (t *translator) toolsReturned(l line) {
	for _, block := range l.Message.Content {
		if block.Type != "tool_result" {
			continue
		}
		if plan, ok := t.plans[block.ToolUseID]; ok && !block.IsError {
			t.sink.Todos(plan)
		}
		delete(t.plans, block.ToolUseID)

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
	case l.Subtype != "api_retry":
	case l.ErrorStatus == http.StatusUnauthorized || l.ErrorStatus == http.StatusForbidden:
		// The CLI would go on retrying for minutes.
		return fmt.Errorf("the model provider rejected the API key (%s)", l.retryCause())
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

// finish leaves nothing running, and returns the turn's end as far as the lines tell it.
func (t *translator) finish() *wire.Completed {
	t.Finish()

	completed := &wire.Completed{Outcome: wire.Completed_OUTCOME_FAILED, Answer: t.Answer.WithDraft()}
	if t.result == nil {
		return completed
	}
	completed.Usage = sumUsage(t.result.Usage)
	if t.result.IsError {
		completed.Error = t.result.failure()
	} else {
		completed.Outcome, completed.Answer = wire.Completed_OUTCOME_ANSWERED, t.Answer.Committed()
	}
	return completed
}

// sumUsage adds up the models of one turn, subagents included. The result's total cost is the session's.
func sumUsage(models map[string]modelUsage) *wire.Usage {
	sum := &wire.Usage{}
	for _, model := range models {
		sum.InputTokens += model.Input
		sum.OutputTokens += model.Output
		sum.CacheReadTokens += model.CacheRead
		sum.CacheWriteTokens += model.CacheWrite
		sum.CostMicroUsd += int64(math.Round(model.CostUSD * 1e6))
	}
	return sum
}

var todoStates = map[string]wire.Todo_State{
	"in_progress": wire.Todo_STATE_ACTIVE,
	"completed":   wire.Todo_STATE_DONE,
}

func readTodos(raw json.RawMessage) *wire.Todos {
	var items []struct {
		Content string `json:"content"`
		Status  string `json:"status"`
	}
	_ = json.Unmarshal(raw, &items) // The CLI refuses a malformed list, and it is then not shown.
	todos := &wire.Todos{}
	for _, item := range items {
		todos.Items = append(todos.Items, &wire.Todo{Text: item.Content, State: todoStates[item.Status]})
	}
	return todos
}
