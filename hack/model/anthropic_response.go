package model

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
)

type response struct {
	ID         string          `json:"id"`
	Type       string          `json:"type"`
	Role       string          `json:"role"`
	Model      string          `json:"model"`
	Content    []responseBlock `json:"content"`
	StopReason *string         `json:"stop_reason"`
	Usage      usage           `json:"usage"`
}

type responseBlock struct {
	Type      string          `json:"type"`
	Text      *string         `json:"text,omitempty"`
	Thinking  *string         `json:"thinking,omitempty"`
	Signature string          `json:"signature,omitempty"`
	ID        string          `json:"id,omitempty"`
	Name      string          `json:"name,omitempty"`
	Input     json.RawMessage `json:"input,omitempty"`
}

type usage struct {
	Input      int `json:"input_tokens"`
	Output     int `json:"output_tokens"`
	CacheRead  int `json:"cache_read_input_tokens"`
	CacheWrite int `json:"cache_creation_input_tokens"`
}

type event struct {
	Type    string         `json:"type"`
	Message *response      `json:"message,omitempty"`
	Index   *int           `json:"index,omitempty"`
	Block   *responseBlock `json:"content_block,omitempty"`
	Delta   *delta         `json:"delta,omitempty"`
	Usage   *usage         `json:"usage,omitempty"`
	Error   *apiError      `json:"error,omitempty"`
}

type delta struct {
	Type        string `json:"type,omitempty"`
	Text        string `json:"text,omitempty"`
	Thinking    string `json:"thinking,omitempty"`
	Signature   string `json:"signature,omitempty"`
	PartialJSON string `json:"partial_json,omitempty"`
	StopReason  string `json:"stop_reason,omitempty"`
}

// messageWriter is the responder for the Messages API. It builds the whole message, and also sends each
// change as an event if a stream was asked for.
type messageWriter struct {
	w         http.ResponseWriter
	stream    bool
	begun     bool
	blockOpen bool
	stop      string
	message   response
	passage   []byte
}

func newMessageWriter(w http.ResponseWriter, request messagesRequest) *messageWriter {
	return &messageWriter{w: w, stream: request.Stream, stop: "end_turn", message: response{
		ID: "msg_" + rand.Text(), Type: "message", Role: "assistant", Model: request.Model, Content: []responseBlock{},
		Usage: usage{Input: InputTokens, Output: 1, CacheRead: CacheReadTokens, CacheWrite: CacheWriteTokens},
	}}
}

func (m *messageWriter) say(text string) {
	if !m.blockOpen {
		m.open(responseBlock{Type: "text", Text: new("")})
	}
	m.passage = append(m.passage, text...)
	m.extend(delta{Type: "text_delta", Text: text})
}

func (m *messageWriter) endPassage() {
	if m.blockOpen {
		m.close().Text = new(string(m.passage))
		m.passage = nil
	}
}

func (m *messageWriter) think(text string) {
	const signature = "c2NyaXB0ZWQ="
	m.open(responseBlock{Type: "thinking", Thinking: new("")})
	m.extend(delta{Type: "thinking_delta", Thinking: text})
	m.extend(delta{Type: "signature_delta", Signature: signature})
	block := m.close()
	block.Thinking, block.Signature = &text, signature
}

func (m *messageWriter) call(call Call) {
	m.open(responseBlock{Type: "tool_use", ID: "toolu_" + rand.Text(), Name: call.Tool, Input: json.RawMessage("{}")})
	m.extend(delta{Type: "input_json_delta", PartialJSON: string(call.Input)})
	m.close().Input = call.Input
	m.stop = "tool_use"
}

func (m *messageWriter) fail(fail Fail) {
	if m.stream && m.begun {
		m.send(errorEvent(fail))
		return
	}
	refuse(m.w, fail)
}

func (m *messageWriter) finish() {
	m.begin()
	m.endPassage()
	m.message.StopReason, m.message.Usage.Output = &m.stop, OutputTokens
	m.send(event{Type: "message_delta", Delta: &delta{StopReason: m.stop}, Usage: &m.message.Usage})
	m.send(event{Type: "message_stop"})
	if !m.stream {
		writeJSON(m.w, http.StatusOK, m.message)
	}
}

func (m *messageWriter) begin() {
	if !m.begun {
		m.begun = true
		m.send(event{Type: "message_start", Message: &m.message})
	}
}

func (m *messageWriter) open(block responseBlock) {
	m.begin()
	m.endPassage()
	m.message.Content, m.blockOpen = append(m.message.Content, block), true
	m.send(event{Type: "content_block_start", Index: new(m.last()), Block: &block})
}

func (m *messageWriter) extend(delta delta) {
	m.send(event{Type: "content_block_delta", Index: new(m.last()), Delta: &delta})
}

func (m *messageWriter) close() *responseBlock {
	m.blockOpen = false
	m.send(event{Type: "content_block_stop", Index: new(m.last())})
	return &m.message.Content[m.last()]
}

func (m *messageWriter) last() int { return len(m.message.Content) - 1 }

func (m *messageWriter) send(event event) {
	if m.stream {
		writeEvent(m.w, event.Type, event)
	}
}
