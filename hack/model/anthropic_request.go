package model

import (
	"encoding/json"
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
}

type message struct {
	Role    string  `json:"role"`
	Content content `json:"content"`
}

// content is a list of blocks, or a string that stands for one text block.
type content []requestBlock

type requestBlock struct {
	Type      string  `json:"type"`
	Text      string  `json:"text"`
	ID        string  `json:"id"`
	Name      string  `json:"name"`
	ToolUseID string  `json:"tool_use_id"`
	Content   content `json:"content"`
	IsError   bool    `json:"is_error"`
}

// UnmarshalJSON implements json.Unmarshaler.
func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '"' {
		return json.Unmarshal(data, (*[]requestBlock)(c))
	}
	*c = content{{Type: "text"}}
	return json.Unmarshal(data, &(*c)[0].Text)
}

func (c content) texts() []string {
	var texts []string
	for _, block := range c {
		if block.Type == "text" {
			texts = append(texts, block.Text)
		}
	}
	return texts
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
	digest := Request{Model: r.Model}
	for _, tool := range r.Tools {
		digest.Tools = append(digest.Tools, tool.Name)
	}
	system := r.System.texts()
	toolOf := map[string]string{}
	for _, message := range r.Messages {
		for _, block := range message.Content {
			switch {
			case block.Type == "tool_use":
				toolOf[block.ID] = block.Name
			case block.Type == "tool_result":
				text := strings.Join(block.Content.texts(), "\n")
				digest.Results = append(digest.Results, Result{Tool: toolOf[block.ToolUseID], Text: text, Failed: block.IsError})
			case block.Type != "text":
			case message.Role == "assistant":
				digest.Said = append(digest.Said, block.Text)
			case message.Role == "system" || addedByEngine(block.Text):
				system = append(system, block.Text)
			default:
				digest.nextPrompt(block.Text)
			}
		}
	}
	digest.System = strings.Join(system, "\n\n")
	return digest
}

func (r *Request) nextPrompt(text string) {
	if r.Prompt != "" {
		// Claude Code joins an unanswered prompt to the next with a newline.
		r.Earlier = append(r.Earlier, strings.TrimSuffix(r.Prompt, "\n"))
	}
	r.Prompt, r.Results = text, nil
}

// addedByEngine tells Claude Code's own remarks from a user's words.
func addedByEngine(text string) bool {
	remarks := []string{
		"<system-reminder>", "[Request interrupted by user", "Continue from where you left off.",
		"Your response above was cut off mid-stream.",
	}
	return slices.ContainsFunc(remarks, func(remark string) bool { return strings.HasPrefix(text, remark) })
}
