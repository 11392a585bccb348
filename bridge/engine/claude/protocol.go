package claude

import (
	"cmp"
	"encoding/json"
	"errors"
	"strings"

	"github.com/parley-operator/parley/bridge/engine"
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
	Response controlResponse `json:"response"`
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

// startup reads a line from a CLI that has yet to answer initialize.
func (l line) startup() (ready bool, err error) {
	switch {
	case l.Type == "control_response" && l.Response.RequestID == initialize:
		if l.Response.Error != "" {
			return false, errors.New(l.Response.Error)
		}
		return true, nil
	case l.Type == "result" && strings.Contains(l.failure(), "No conversation found"):
		return false, process.ErrSessionGone
	case l.Type == "result":
		return false, errors.New(l.failure())
	}
	return false, nil
}

// belongsToTurn is false for garbage, and for what the CLI also writes while it is idle.
func (l line) belongsToTurn() bool {
	switch l.Type {
	case "stream_event", "assistant", "user", "result", "control_request", "control_cancel_request":
		return true
	case "system":
		return l.Subtype == "init" || l.Subtype == "status" || l.Subtype == "api_retry"
	}
	return false
}

// failure is the cause in a result line.
func (l line) failure() string {
	return cmp.Or(l.Result, strings.Join(l.Errors, "; "), l.Subtype, "claude gave no cause")
}

// Control requests to the CLI. A process gets each at most once, so the name serves as the id.
const (
	initialize   = "initialize"
	interrupt    = "interrupt"
	contextUsage = "get_context_usage"
)

// input is a line to the CLI.
type input struct {
	Type           string          `json:"type"`
	Message        userMessage     `json:"message,omitzero"`
	ClientComposed bool            `json:"client_composed,omitzero"`
	RequestID      string          `json:"request_id,omitzero"`
	Request        controlRequest  `json:"request,omitzero"`
	Response       controlResponse `json:"response,omitzero"`
}

type userMessage struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

type controlRequest struct {
	Subtype string `json:"subtype"`
	Detail  string `json:"detail,omitzero"`
}

type controlResponse struct {
	Subtype    string     `json:"subtype"`
	RequestID  string     `json:"request_id"`
	Permission permission `json:"response,omitzero"`
	Error      string     `json:"error,omitzero"`
}

type permission struct {
	Behavior string `json:"behavior"`
	Message  string `json:"message,omitzero"`
}

// userPrompt is marked as composed by a client. Otherwise the CLI would run "/command", and send the file
// named by "@/path" to the model without asking.
func userPrompt(text string) input {
	return input{Type: "user", Message: userMessage{Role: "user", Content: text}, ClientComposed: true}
}

func request(subtype string) input {
	return input{Type: "control_request", RequestID: subtype, Request: controlRequest{Subtype: subtype}}
}

func verdict(requestID string, decision engine.Decision) input {
	answer := permission{Behavior: "allow"}
	if !decision.Allow {
		answer = permission{Behavior: "deny", Message: consent.Refusal(decision)}
	}
	return input{Type: "control_response", Response: controlResponse{Subtype: "success", RequestID: requestID, Permission: answer}}
}

func unsupported(requestID string) input {
	return input{Type: "control_response", Response: controlResponse{Subtype: "error", RequestID: requestID, Error: "not supported"}}
}
