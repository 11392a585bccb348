package model

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"
)

type chatRequest struct {
	Model    string `json:"model"`
	Stream   bool   `json:"stream"`
	Effort   string `json:"reasoning_effort"`
	Messages []struct {
		message
		Calls  []chatCall `json:"tool_calls"`
		CallID string     `json:"tool_call_id"`
	} `json:"messages"`
	Tools   []chatCall `json:"tools"`
	Options struct {
		Usage bool `json:"include_usage"`
	} `json:"stream_options"`
}

type chatCall struct {
	Index    int          `json:"index"`
	ID       string       `json:"id"`
	Type     string       `json:"type"`
	Function chatFunction `json:"function"`
}

type chatFunction struct {
	Name      string `json:"name"`
	Arguments string `json:"arguments"`
}

func (r chatRequest) validate() error {
	if r.Model == "" {
		return errors.New("you must provide a model parameter")
	}
	if len(r.Messages) == 0 {
		return errors.New("missing required parameter: 'messages'")
	}
	var calls, results []string
	for _, message := range r.Messages {
		if !slices.Contains([]string{"system", "developer", "user", "assistant", "tool"}, message.Role) {
			return fmt.Errorf("unexpected role %q", message.Role)
		}
		for _, call := range message.Calls {
			calls = append(calls, call.ID)
		}
		if message.Role == "tool" {
			results = append(results, message.CallID)
		}
	}
	return pairUp(calls, results)
}

func (r chatRequest) digest() Request {
	h := newHistory(Request{Model: r.Model, Effort: r.Effort})
	for _, tool := range r.Tools {
		h.Tools = append(h.Tools, tool.Function.Name)
	}
	for _, message := range r.Messages {
		if message.Role == "tool" {
			h.result(message.CallID, message.Content.text(), false)
			continue
		}
		h.message(message.Role, message.Content)
		for _, call := range message.Calls {
			h.call(call.ID, call.Function.Name)
		}
	}
	return h.digest()
}

func (r chatRequest) responder(w http.ResponseWriter) responder {
	return &chatWriter{w: w, request: r, id: "chatcmpl-" + rand.Text(), message: chatMessage{Role: "assistant"}}
}

type completion struct {
	ID      string       `json:"id"`
	Object  string       `json:"object"`
	Created int64        `json:"created"`
	Model   string       `json:"model"`
	Choices []chatChoice `json:"choices"`
	Usage   *chatUsage   `json:"usage,omitempty"`
}

type chatChoice struct {
	Index   int          `json:"index"`
	Delta   *chatMessage `json:"delta,omitempty"`
	Message *chatMessage `json:"message,omitempty"`
	Finish  *string      `json:"finish_reason"`
}

type chatMessage struct {
	Role    string `json:"role,omitempty"`
	Content string `json:"content,omitempty"`
	// Reasoning is not OpenAI's, but what compatible servers send.
	Reasoning string     `json:"reasoning_content,omitempty"`
	Calls     []chatCall `json:"tool_calls,omitempty"`
}

type chatUsage struct {
	Input   int          `json:"prompt_tokens"`
	Output  int          `json:"completion_tokens"`
	Total   int          `json:"total_tokens"`
	Details cachedTokens `json:"prompt_tokens_details"`
}

// chatWriter is the responder for the Chat Completions API, whose message has one text for all passages.
type chatWriter struct {
	w       http.ResponseWriter
	request chatRequest
	id      string
	begun   bool
	message chatMessage
	gap     string
}

func (c *chatWriter) say(text string) {
	text, c.gap = c.gap+text, ""
	c.message.Content += text
	c.extend(chatMessage{Content: text}, nil)
}

func (c *chatWriter) endPassage() {
	if c.message.Content != "" {
		c.gap = "\n\n"
	}
}

func (c *chatWriter) think(text string) {
	c.message.Reasoning += text
	c.extend(chatMessage{Reasoning: text}, nil)
}

func (c *chatWriter) call(call Call) {
	made := chatCall{len(c.message.Calls), "call_" + rand.Text(), "function", chatFunction{call.Tool, string(call.Input)}}
	c.message.Calls = append(c.message.Calls, made)
	c.extend(chatMessage{Calls: []chatCall{made}}, nil)
}

func (c *chatWriter) fail(fail Fail) {
	if c.begun {
		writeEvent(c.w, "", newOpenAIFailure(fail))
		return
	}
	writeJSON(c.w, fail.Status, newOpenAIFailure(fail))
}

func (c *chatWriter) finish() {
	reason := "stop"
	if len(c.message.Calls) > 0 {
		reason = "tool_calls"
	}
	const input = InputTokens + CacheReadTokens
	usage := &chatUsage{input, OutputTokens, input + OutputTokens, cachedTokens{CacheReadTokens}}
	if !c.request.Stream {
		writeJSON(c.w, http.StatusOK, c.completion(usage, chatChoice{Message: &c.message, Finish: &reason}))
		return
	}
	c.extend(chatMessage{}, &reason)
	if c.request.Options.Usage {
		writeEvent(c.w, "", c.completion(usage))
	}
	_, _ = io.WriteString(c.w, "data: [DONE]\n\n")
}

func (c *chatWriter) extend(delta chatMessage, finish *string) {
	if !c.request.Stream {
		return
	}
	if !c.begun {
		c.begun, delta.Role = true, c.message.Role
	}
	writeEvent(c.w, "", c.completion(nil, chatChoice{Delta: &delta, Finish: finish}))
}

func (c *chatWriter) completion(usage *chatUsage, choices ...chatChoice) completion {
	object := "chat.completion"
	if c.request.Stream {
		object += ".chunk"
	}
	return completion{c.id, object, time.Now().Unix(), c.request.Model, append([]chatChoice{}, choices...), usage}
}
