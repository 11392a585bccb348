package claude

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/parley-operator/parley/bridge/engine/consent"
	"github.com/parley-operator/parley/bridge/engine/process"
)

// line is a line of the CLI's output, with the fields of every type that matters here.
type line struct {
	Type    string `json:"type"`
	Subtype string `json:"subtype"`
	// Parent is set on a subagent's lines.
	Parent string `json:"parent_tool_use_id"`

	// stream_event
	Event struct {
		Type  string `json:"type"`
		Block block  `json:"content_block"`
		Delta struct {
			Text string `json:"text"`
		} `json:"delta"`
	} `json:"event"`

	// assistant and user
	Message struct {
		Model   string  `json:"model"`
		Content []block `json:"content"`
	} `json:"message"`
	ToolOutcomes []toolOutcome `json:"tool_result_meta"`

	// system
	Status      string `json:"status"`
	Attempt     int    `json:"attempt"`
	MaxRetries  int    `json:"max_retries"`
	ErrorStatus int    `json:"error_status"`
	Error       string `json:"error"`

	// system, about what runs in the background
	Tasks        []struct{} `json:"tasks"`
	TaskType     string     `json:"task_type"`
	Backgrounded bool       `json:"is_backgrounded"`
	ToolUseID    string     `json:"tool_use_id"`

	// command_lifecycle, and system for the state of the session
	Command string `json:"command_uuid"`
	State   string `json:"state"`

	// result
	IsError bool                  `json:"is_error"`
	Result  string                `json:"result"`
	Errors  []string              `json:"errors"`
	Usage   map[string]modelUsage `json:"model_usage_since_last_result"`

	// control_request, control_cancel_request and control_response
	RequestID string `json:"request_id"`
	Request   struct {
		Subtype string        `json:"subtype"`
		Tool    string        `json:"tool_name"`
		Input   consent.Input `json:"input"`
	} `json:"request"`
	Response struct {
		RequestID string `json:"request_id"`
		Error     string `json:"error"`
		Body      struct {
			// Errors are by MCP server.
			Errors map[string]string `json:"errors"`
		} `json:"response"`
	} `json:"response"`
}

type block struct {
	Type      string        `json:"type"`
	Text      string        `json:"text"`
	ID        string        `json:"id"`
	Name      string        `json:"name"`
	Input     consent.Input `json:"input"`
	ToolUseID string        `json:"tool_use_id"`
	IsError   bool          `json:"is_error"`
}

type toolOutcome struct {
	ID         string `json:"id"`
	Permission struct {
		Decision string `json:"decision"`
	} `json:"permission_decision"`
}

type modelUsage struct {
	Input      int64   `json:"inputTokens"`
	Output     int64   `json:"outputTokens"`
	CacheRead  int64   `json:"cacheReadInputTokens"`
	CacheWrite int64   `json:"cacheCreationInputTokens"`
	CostUSD    float64 `json:"costUSD"`
}

// parse returns a line without a type for garbage.
func parse(raw []byte) line {
	var parsed line
	// A name can have another shape in another type of line. Such a field is skipped and the rest is read.
	_ = json.Unmarshal(raw, &parsed)
	return parsed
}

// startFailure reads a line from a CLI that is not yet ready. A result that is no error may be among them, for
// commands that an earlier process left in the background.
func (l line) startFailure() error {
	switch {
	case l.Type == "control_response" && l.Response.Error != "":
		return errors.New(l.Response.Error)
	case l.Type != "result" || !l.IsError:
		return nil
	case strings.Contains(l.failure(), "No conversation found"):
		return process.ErrSessionGone
	}
	return errors.New(l.failure())
}

// belongsToTurn is false for garbage, and for what the CLI also writes while it is idle.
func (l line) belongsToTurn() bool {
	switch l.Type {
	case "stream_event", "assistant", "user", "result", "control_request", "control_cancel_request":
		return true
	case "system":
		return slices.Contains([]string{"init", "status", "api_retry", "task_started", "task_notification"}, l.Subtype)
	}
	return false
}

// failure is the cause in a result line.
func (l line) failure() string {
	return cmp.Or(l.Result, strings.Join(l.Errors, "; "), l.Subtype, "claude gave no cause")
}
