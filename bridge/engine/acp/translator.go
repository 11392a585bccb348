package acp

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/parley-operator/parley/bridge/engine/consent"
	"github.com/parley-operator/parley/bridge/engine/turn"
	"github.com/parley-operator/parley/bridge/wire"
)

var actionKinds = map[sdk.ToolKind]wire.Action_Kind{
	sdk.ToolKindExecute: wire.Action_KIND_COMMAND,
	sdk.ToolKindEdit:    wire.Action_KIND_FILE_CHANGE,
	sdk.ToolKindDelete:  wire.Action_KIND_FILE_CHANGE,
	sdk.ToolKindMove:    wire.Action_KIND_FILE_CHANGE,
	sdk.ToolKindRead:    wire.Action_KIND_READ,
	sdk.ToolKindFetch:   wire.Action_KIND_READ,
	sdk.ToolKindSearch:  wire.Action_KIND_SEARCH,
	sdk.ToolKindThink:   wire.Action_KIND_THINKING,
}

var todoStates = map[sdk.PlanEntryStatus]wire.Todo_State{
	sdk.PlanEntryStatusInProgress: wire.Todo_STATE_ACTIVE,
	sdk.PlanEntryStatusCompleted:  wire.Todo_STATE_DONE,
}

// toolCall is all that has been said of a call. Its slices and map are replaced, never changed.
type toolCall struct {
	name, title string
	kind        sdk.ToolKind
	input       consent.Input
	content     []sdk.ToolCallContent
	locations   []sdk.ToolCallLocation
	// onlyAnnounced is set until the first update after its announcement.
	onlyAnnounced bool
}

// translator turns the updates of one turn into events. It does no input or output of its own.
type translator struct {
	*turn.Progress
	sink turn.Sink
	dir  string
	// calls are those without an outcome, and ended the ids of the others.
	calls map[sdk.ToolCallId]toolCall
	ended map[sdk.ToolCallId]bool
	// message is the id of the one that is being written, if the agent gives ids.
	message  sdk.MessageId
	thoughts int
	thinking bool
	usage    *wire.Usage
}

func newTranslator(sink turn.Sink, dir string) *translator {
	return &translator{
		Progress: turn.NewProgress(sink), sink: sink, dir: dir,
		calls: map[sdk.ToolCallId]toolCall{}, ended: map[sdk.ToolCallId]bool{}, usage: &wire.Usage{},
	}
}

func (t *translator) translate(update sdk.SessionUpdate) {
	switch {
	case update.AgentMessageChunk != nil:
		t.said(update.AgentMessageChunk)
	case update.AgentThoughtChunk != nil && !t.thinking:
		t.thinking = true
		t.thoughts++
		t.Begin(t.thoughtID(), wire.Action_KIND_THINKING, "Thinking")
	case update.ToolCall != nil:
		call := update.ToolCall
		t.pause()
		delete(t.ended, call.ToolCallId)
		t.amend(sdk.ToolCallUpdate{
			ToolCallId: call.ToolCallId, Name: sdk.PatchFromPtr(call.Name), Title: sdk.PatchSet(call.Title),
			Kind: sdk.PatchSet(call.Kind), Status: sdk.PatchSet(call.Status), RawInput: sdk.PatchSet(call.RawInput),
			Content: sdk.PatchSet(call.Content), Locations: sdk.PatchSet(call.Locations),
		}, true)
	case update.ToolCallUpdate != nil:
		call := update.ToolCallUpdate
		t.amend(sdk.ToolCallUpdate{
			ToolCallId: call.ToolCallId, Name: call.Name, Title: call.Title, Kind: call.Kind, Status: call.Status,
			RawInput: call.RawInput, Content: call.Content, Locations: call.Locations,
		}, false)
	case update.Plan != nil:
		todos := &wire.Todos{}
		for _, entry := range update.Plan.Entries {
			todos.Items = append(todos.Items, &wire.Todo{Text: entry.Content, State: todoStates[entry.Status]})
		}
		t.sink.Todos(todos)
	}
}

func (t *translator) said(chunk *sdk.SessionUpdateAgentMessageChunk) {
	if id := chunk.MessageId; id != nil && *id != t.message {
		t.message = *id
		t.pause()
	}
	t.endThought()
	t.Notice("")
	switch content := chunk.Content; {
	case content.Text != nil:
		t.Answer.Extend(content.Text.Text)
	case content.ResourceLink != nil:
		t.Answer.Extend(content.ResourceLink.Uri)
	}
}

// pause ends the passage or thought that is under way.
func (t *translator) pause() {
	t.endThought()
	t.Answer.End()
}

func (t *translator) endThought() {
	if t.thinking {
		t.thinking = false
		t.End(t.thoughtID(), wire.Action_STATE_DONE)
	}
}

func (t *translator) thoughtID() string { return "thought " + strconv.Itoa(t.thoughts) }

// amend applies an update to a call, which need not have been announced, and returns the call as it now is.
func (t *translator) amend(update sdk.ToolCallUpdate, announces bool) toolCall {
	id := update.ToolCallId
	call := t.calls[id]
	call.onlyAnnounced = announces
	patch(&call.name, update.Name)
	patch(&call.title, update.Title)
	patch(&call.kind, update.Kind)
	patch(&call.content, update.Content)
	patch(&call.locations, update.Locations)
	if raw, set := update.RawInput.Value(); set {
		call.input = readInput(raw)
	}
	if t.ended[id] {
		return call
	}

	t.calls[id] = call
	title := cmp.Or(call.command(), strings.TrimSpace(call.title), call.tool())
	t.Begin(string(id), actionKinds[call.kind], strings.TrimPrefix(title, t.dir+"/"))
	switch status, _ := update.Status.Value(); status {
	case sdk.ToolCallStatusCompleted:
		t.settle(id, wire.Action_STATE_DONE)
	case sdk.ToolCallStatusFailed:
		t.settle(id, wire.Action_STATE_FAILED)
	}
	return call
}

// premature reports whether a request may have overtaken its call's input. Some agents announce a call while the model
// is still writing that.
func (t *translator) premature(request sdk.ToolCallUpdate) bool {
	call := t.calls[request.ToolCallId]
	raw, _ := request.RawInput.Value()
	unannounced := readInput(raw).Without(slices.Collect(maps.Keys(call.input))...)
	return call.onlyAnnounced && (len(call.input) == 0 || len(unannounced) > 0)
}

// requested is amend for a request for permission. Some agents repeat only a part of the input there, so the rest stays.
func (t *translator) requested(update sdk.ToolCallUpdate) toolCall {
	input := consent.Input{}
	maps.Copy(input, t.calls[update.ToolCallId].input)
	call := t.amend(update, false)
	maps.Copy(input, call.input)
	call.input = input
	return call
}

func (t *translator) settle(id sdk.ToolCallId, state wire.Action_State) {
	delete(t.calls, id)
	t.ended[id] = true
	t.End(string(id), state)
}

func patch[Field any](field *Field, with sdk.Patch[Field]) {
	if !with.IsUnset() {
		*field, _ = with.Value()
	}
}

func readInput(raw json.RawMessage) consent.Input {
	var input consent.Input
	if len(raw) > 0 && json.Unmarshal(raw, &input) != nil {
		return consent.Input{"input": raw}
	}
	return input
}

// count adds a prompt's tokens. Agents differ on whether the input includes the cache, and the output the thoughts.
// The total tells.
func (t *translator) count(usage *sdk.Usage) {
	if usage == nil {
		return
	}
	orZero := func(count *int64) int64 { return *cmp.Or(count, new(int64)) }
	input, output := usage.InputTokens, usage.OutputTokens
	read, written, thoughts := orZero(usage.CachedReadTokens), orZero(usage.CachedWriteTokens), orZero(usage.ThoughtTokens)
	switch usage.TotalTokens - input - output {
	case read + written + thoughts:
		output += thoughts
	case 0:
		input = max(0, input-read-written)
	}
	t.usage.InputTokens += input
	t.usage.OutputTokens += output
	t.usage.CacheReadTokens += read
	t.usage.CacheWriteTokens += written
}

// finish leaves nothing running, and returns the end of a turn in which nothing went wrong.
func (t *translator) finish() *wire.Completed {
	t.pause()
	t.Finish()
	return &wire.Completed{Outcome: wire.Completed_OUTCOME_ANSWERED, Answer: t.Answer.Committed(), Usage: t.usage}
}
