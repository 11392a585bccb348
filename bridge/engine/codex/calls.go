package codex

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/parley-operator/parley/bridge/engine"
	"github.com/parley-operator/parley/bridge/engine/turn"
)

// call is a request to the app server, or without an id a notification.
type call struct {
	ID     int    `json:"id,omitempty"`
	Method string `json:"method"`
	Params any    `json:"params,omitempty"`
}

// response answers a request of the app server.
type response struct {
	ID     json.RawMessage `json:"id"`
	Result *verdict        `json:"result,omitempty"`
	Error  *refusal        `json:"error,omitempty"`
}

// verdict has the one field that its request asks for.
type verdict struct {
	Decision string             `json:"decision,omitempty"`
	Action   string             `json:"action,omitempty"`
	Answers  map[string]answers `json:"answers,omitzero"`
}

type answers struct {
	Answers []string `json:"answers"`
}

type refusal struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
}

func unsupported(request message) response {
	const methodNotFound = -32601
	return response{ID: request.ID, Error: &refusal{methodNotFound, "This client does not support that request."}}
}

func initialize() call {
	return call{Method: "initialize", Params: json.RawMessage(
		`{"clientInfo":{"name":"parley","version":"1"},"capabilities":{"experimentalApi":true}}`)}
}

func listModels() call {
	return call{Method: "model/list", Params: json.RawMessage(`{"includeHidden":true}`)}
}

type turnParams struct {
	ThreadID string        `json:"threadId"`
	TurnID   string        `json:"turnId,omitempty"`
	Expected string        `json:"expectedTurnId,omitempty"`
	Input    []input       `json:"input,omitzero"`
	Mode     *mode         `json:"collaborationMode,omitempty"`
	Items    []historyItem `json:"items,omitempty"`
}

type mode struct {
	Name     string `json:"mode"`
	Settings struct {
		Model  string `json:"model"`
		Effort string `json:"reasoning_effort,omitempty"`
	} `json:"settings"`
}

type input struct {
	Type string `json:"type"`
	Text string `json:"text,omitempty"`
	URL  string `json:"url,omitempty"`
}

type historyItem struct {
	Type    string  `json:"type"`
	Role    string  `json:"role"`
	Content []input `json:"content"`
}

func text(text string) []input { return []input{{Type: "text", Text: text}} }

func inputOf(prompt engine.Prompt) ([]input, error) {
	if strings.TrimSpace(prompt.Text) == "" {
		return nil, errors.New("the prompt is empty")
	}
	images, err := turn.Images(prompt)
	inputs := text(prompt.Text)
	for _, image := range images {
		inputs = append(inputs, input{Type: "image", URL: image.DataURL()})
	}
	return inputs, err
}

func steer(thread, turn string, inputs []input) call {
	return call{Method: "turn/steer", Params: turnParams{ThreadID: thread, Expected: turn, Input: inputs}}
}

func interrupt(thread, turn string) call {
	return call{Method: "turn/interrupt", Params: turnParams{ThreadID: thread, TurnID: turn}}
}

// inject adds to what the model sees next, and neither starts nor prolongs a turn.
func inject(thread, role, text string) call {
	item := historyItem{Type: "message", Role: role, Content: []input{{Type: "input_text", Text: text}}}
	return call{Method: "thread/inject_items", Params: turnParams{ThreadID: thread, Items: []historyItem{item}}}
}
