package model

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

type messagesRequest struct {
	Model     string    `json:"model"`
	MaxTokens int       `json:"max_tokens"`
	Stream    bool      `json:"stream"`
	System    content   `json:"system"`
	Messages  []message `json:"messages"`
	Tools     []struct {
		Name string `json:"name"`
	} `json:"tools"`
	Thinking struct {
		Budget int `json:"budget_tokens"`
	} `json:"thinking"`
	Output struct {
		Effort string `json:"effort"`
	} `json:"output_config"`
}

type message struct {
	Role    string  `json:"role"`
	Content content `json:"content"`
}

func (r messagesRequest) validate() error {
	if r.Model == "" {
		return errors.New("model: Field required")
	}
	if len(r.Messages) == 0 {
		return errors.New("messages: at least one message is required")
	}
	var calls []string
	for i, message := range r.Messages {
		var err error
		if calls, err = message.validate(calls); err != nil {
			return fmt.Errorf("messages.%d: %w", i, err)
		}
	}
	return nil
}

// validate checks a message that has to answer the given tool calls, and returns the calls that it makes.
func (m message) validate(open []string) ([]string, error) {
	if !slices.Contains([]string{"user", "assistant", "system"}, m.Role) {
		return nil, fmt.Errorf("unexpected role %q", m.Role)
	}
	var calls []string
	for _, block := range m.Content {
		switch block.Type {
		case "text":
			if strings.TrimSpace(block.Text) == "" {
				return nil, errors.New("text content blocks must contain non-whitespace text")
			}
		case "tool_use":
			calls = append(calls, block.ID)
		case "tool_result":
			i := slices.Index(open, block.ToolUseID)
			if i < 0 {
				return nil, fmt.Errorf("unexpected `tool_use_id` found in `tool_result` blocks: %s", block.ToolUseID)
			}
			open = slices.Delete(open, i, i+1)
		}
	}
	if len(open) > 0 {
		return nil, fmt.Errorf("`tool_use` ids were found without `tool_result` blocks immediately after: %s",
			strings.Join(open, ", "))
	}
	return calls, nil
}

func (r messagesRequest) digest() Request {
	h := newHistory(Request{Model: r.Model, Effort: r.Output.Effort, ThinkingBudget: r.Thinking.Budget})
	for _, tool := range r.Tools {
		h.Tools = append(h.Tools, tool.Name)
	}
	h.message("system", r.System)
	for _, message := range r.Messages {
		for _, block := range message.Content {
			switch block.Type {
			case "tool_use":
				h.call(block.ID, block.Name)
			case "tool_result":
				h.result(block.ToolUseID, block.Content.text(), block.IsError)
			}
		}
		h.message(message.Role, message.Content)
	}
	return h.digest()
}
