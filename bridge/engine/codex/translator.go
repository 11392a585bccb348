package codex

import (
	"cmp"
	"errors"
	"strings"

	"github.com/parley-operator/parley/bridge/engine/consent"
	"github.com/parley-operator/parley/bridge/engine/turn"
	"github.com/parley-operator/parley/bridge/wire"
)

// translator turns a run's notifications into events. It does no I/O. Of subagents it shows only the actions.
type translator struct {
	sink     turn.Sink
	progress *turn.Progress
	dir      string
	// thread is the session's own.
	thread string

	// patches are the changes under way, by item. A request to approve one names only the item.
	patches map[string][]change
	// commands are the items of the commands under way.
	commands []string
	// plan is what the agent has proposed, and failure why its turn failed.
	plan, failure string
	// unanswered is set from a prompt until the model responds.
	unanswered bool
	retrying   bool
}

func newTranslator(sink turn.Sink, dir string) *translator {
	return &translator{sink: sink, progress: turn.NewProgress(sink), dir: dir, patches: map[string][]change{}}
}

// translate returns an error if the run should be given up.
func (t *translator) translate(m message) error {
	p := m.Params
	switch m.Method {
	case "item/started":
		t.beginAction(p.Item)
	case "item/completed":
		t.endAction(p.Item)
	case "turn/completed":
		// A subagent's action has its thread's id.
		t.progress.End(p.ThreadID, outcome(p.Turn.Status))
	}
	if p.ThreadID != t.thread {
		return nil
	}
	switch m.Method {
	case "item/started", "item/completed":
		t.converse(m.Method == "item/completed", p.Item)
	case "item/agentMessage/delta":
		t.progress.Answer.Extend(p.Delta)
	case "turn/plan/updated":
		t.sink.Todos(todos(p.Plan))
	case "error":
		return t.retry(p)
	case "turn/completed":
		if p.Turn.Status != "completed" {
			t.failure = p.Turn.Error.cause()
		}
	}
	return nil
}

func (t *translator) converse(completed bool, item item) {
	if t.unanswered = item.Type == "userMessage"; t.retrying {
		t.retrying = false
		t.progress.Notice("")
	}
	switch {
	case len(item.Questions) > 0:
	case item.Type == "agentMessage" && completed:
		t.progress.Answer.Commit(item.Text)
	case item.Type == "agentMessage":
		t.progress.Answer.Begin()
	case item.Type == "plan" && completed:
		t.plan = item.Text
	}
}

func (t *translator) retry(p params) error {
	if p.WillRetry && p.Error.permanent() {
		return errors.New(p.Error.cause())
	}
	if p.WillRetry {
		t.retrying = true
		t.progress.Notice(p.Error.Message + ": " + p.Error.cause())
	}
	return nil
}

func (t *translator) beginAction(item item) {
	switch item.Type {
	case "commandExecution":
		t.commands = append(t.commands, item.ID)
		t.progress.Begin(item.ID, commandKind(item), unwrap(item.Command))
	case "fileChange":
		t.patches[item.ID] = item.Changes
		var paths []string
		for _, change := range item.Changes {
			paths = append(paths, t.relative(change.Path))
		}
		t.progress.Begin(item.ID, wire.Action_KIND_FILE_CHANGE, strings.Join(paths, ", "))
	case "mcpToolCall":
		t.progress.Begin(item.ID, wire.Action_KIND_TOOL, item.Server+": "+item.Tool)
	case "reasoning":
		t.progress.Begin(item.ID, wire.Action_KIND_THINKING, "Thinking")
	case "contextCompaction":
		t.progress.Begin(item.ID, wire.Action_KIND_THINKING, "Compacting the conversation")
	case "subAgentActivity":
		if item.Kind == "started" {
			t.progress.Begin(item.AgentThread, wire.Action_KIND_SUBAGENT, strings.TrimPrefix(item.AgentPath, "/root/"))
		}
	}
}

func (t *translator) endAction(item item) {
	delete(t.patches, item.ID)
	state := outcome(item.Status)
	if strings.HasPrefix(item.Error.Message, "user rejected") {
		state = wire.Action_STATE_DENIED
	}
	t.progress.End(item.ID, state)
	// Older models' subagents are known only once the tool that spawns them is done.
	if item.Type == "collabAgentToolCall" && item.Tool == "spawnAgent" {
		for _, thread := range item.Receivers {
			t.progress.Begin(thread, wire.Action_KIND_SUBAGENT, cmp.Or(item.Prompt, "Subagent"))
		}
	}
}

func (t *translator) relative(path string) string {
	if inside, ok := consent.Within(t.dir, path); ok {
		return inside
	}
	return path
}

// finish returns the run's end, which is whole unless an error cut it short.
func (t *translator) finish(whole bool) *wire.Completed {
	defer t.progress.Finish()
	if !whole || t.failure != "" {
		return &wire.Completed{Outcome: wire.Completed_OUTCOME_FAILED, Error: t.failure, Answer: t.progress.Answer.WithDraft()}
	}
	// Those that still run were left in the background.
	for _, id := range t.commands {
		t.progress.End(id, wire.Action_STATE_DONE)
	}
	return &wire.Completed{Outcome: wire.Completed_OUTCOME_ANSWERED, Answer: t.progress.Answer.Committed()}
}

func outcome(status string) wire.Action_State {
	switch status {
	case "failed", "interrupted":
		return wire.Action_STATE_FAILED
	case "declined":
		return wire.Action_STATE_DENIED
	}
	return wire.Action_STATE_DONE
}

// commandKind goes by Codex's reading of the command, which is good enough to show but not to decide on.
func commandKind(item item) wire.Action_Kind {
	kind := wire.Action_KIND_COMMAND
	for _, action := range item.Actions {
		switch action.Type {
		case "read":
			kind = wire.Action_KIND_READ
		case "search", "listFiles":
			kind = wire.Action_KIND_SEARCH
		default:
			return wire.Action_KIND_COMMAND
		}
	}
	return kind
}

func todos(steps []planStep) *wire.Todos {
	states := map[string]wire.Todo_State{"inProgress": wire.Todo_STATE_ACTIVE, "completed": wire.Todo_STATE_DONE}
	list := &wire.Todos{}
	for _, step := range steps {
		list.Items = append(list.Items, &wire.Todo{Text: step.Step, State: states[step.Status]})
	}
	return list
}
