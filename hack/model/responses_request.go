package model

import (
	"cmp"
	"errors"
	"slices"
)

type responsesRequest struct {
	Model        string      `json:"model"`
	Stream       bool        `json:"stream"`
	Instructions string      `json:"instructions"`
	Input        []inputItem `json:"input"`
	Tools        []offer     `json:"tools"`
	Reasoning    reasoning   `json:"reasoning"`
}

type reasoning struct {
	Effort string `json:"effort"`
}

type inputItem struct {
	message
	Type      string  `json:"type"`
	CallID    string  `json:"call_id"`
	Namespace string  `json:"namespace"`
	Name      string  `json:"name"`
	Input     string  `json:"input"`
	Output    content `json:"output"`
	// Codex offers its newer models their tools, and changes their effort, among the input.
	Tools     []offer   `json:"tools"`
	Reasoning reasoning `json:"reasoning"`
}

// offer is a tool, or a namespace of them.
type offer struct {
	Type        string  `json:"type"`
	Name        string  `json:"name"`
	Description string  `json:"description"`
	Tools       []offer `json:"tools"`
}

func (i inputItem) isCall() bool { return i.Type == "function_call" || i.Type == "custom_tool_call" }

func (i inputItem) isResult() bool {
	return i.Type == "function_call_output" || i.Type == "custom_tool_call_output"
}

func (r responsesRequest) validate() error {
	if r.Model == "" {
		return errors.New("missing required parameter: 'model'")
	}
	if len(r.Input) == 0 {
		return errors.New("missing required parameter: 'input'")
	}
	var calls, results []string
	for _, item := range r.Input {
		if item.isCall() {
			calls = append(calls, item.CallID)
		} else if item.isResult() {
			results = append(results, item.CallID)
		}
	}
	return pairUp(calls, results)
}

// offers returns the tools that can be called directly, by their full names.
func (r responsesRequest) offers() []offer {
	all := slices.Clone(r.Tools)
	for _, item := range r.Input {
		all = append(all, item.Tools...)
	}
	var flat []offer
	for _, tool := range all {
		if tool.Type != "namespace" {
			tool.Name = cmp.Or(tool.Name, tool.Type)
			flat = append(flat, tool)
		}
		for _, member := range tool.Tools {
			member.Name = fullName(tool.Name, member.Name)
			flat = append(flat, member)
		}
	}
	return flat
}

func fullName(namespace, name string) string {
	if namespace == "" || namespace == "functions" {
		return name
	}
	return namespace + "." + name
}

func (r responsesRequest) digest() Request {
	h := newHistory(Request{Model: r.Model, Effort: r.Reasoning.Effort})
	for _, tool := range r.offers() {
		h.Tools = append(append(h.Tools, tool.Name), scriptedTools(tool)...)
	}
	h.message("system", content{{Type: "text", Text: r.Instructions}})
	for _, item := range r.Input {
		h.Effort = cmp.Or(item.Reasoning.Effort, h.Effort)
		switch {
		case item.isCall():
			h.call(item.CallID, cmp.Or(calledByScript(item.Input), fullName(item.Namespace, item.Name)))
		case item.isResult():
			text, failed := codexResult(item.Output.text())
			h.result(item.CallID, text, failed)
		case item.Role != "":
			h.message(item.Role, item.Content)
		}
	}
	return h.digest()
}
