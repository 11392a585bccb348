package model

import (
	"crypto/rand"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"
)

type responseObject struct {
	ID      string         `json:"id"`
	Object  string         `json:"object"`
	Created int64          `json:"created_at"`
	Model   string         `json:"model"`
	Status  string         `json:"status"`
	Output  []outputItem   `json:"output"`
	Usage   *responseUsage `json:"usage"`
	Error   *openAIError   `json:"error"`
}

type responseUsage struct {
	Input   int          `json:"input_tokens"`
	Output  int          `json:"output_tokens"`
	Total   int          `json:"total_tokens"`
	Details cachedTokens `json:"input_tokens_details"`
}

type outputItem struct {
	Type      string       `json:"type"`
	ID        string       `json:"id"`
	Status    string       `json:"status"`
	Role      string       `json:"role,omitempty"`
	Content   []outputPart `json:"content,omitzero"`
	Summary   []outputPart `json:"summary,omitzero"`
	Encrypted string       `json:"encrypted_content,omitempty"`
	CallID    string       `json:"call_id,omitempty"`
	Namespace string       `json:"namespace,omitempty"`
	Name      string       `json:"name,omitempty"`
	Arguments *string      `json:"arguments,omitempty"`
	Input     *string      `json:"input,omitempty"`
}

type outputPart struct {
	Type        string     `json:"type"`
	Text        string     `json:"text"`
	Annotations []struct{} `json:"annotations,omitzero"`
}

type responseEvent struct {
	Type     string          `json:"type"`
	Sequence int             `json:"sequence_number"`
	Response *responseObject `json:"response,omitempty"`
	Output   *int            `json:"output_index,omitempty"`
	Item     *outputItem     `json:"item,omitempty"`
	ItemID   string          `json:"item_id,omitempty"`
	Content  *int            `json:"content_index,omitempty"`
	Summary  *int            `json:"summary_index,omitempty"`
	Part     *outputPart     `json:"part,omitempty"`
	Delta    string          `json:"delta,omitempty"`
	Text     string          `json:"text,omitempty"`
}

// responseWriter is the responder for the Responses API.
type responseWriter struct {
	w        http.ResponseWriter
	request  responsesRequest
	response responseObject
	sent     int
	// passage is the text of the open message, if there is one.
	passage *outputPart
}

func (r responsesRequest) responder(w http.ResponseWriter) responder {
	return &responseWriter{w: w, request: r, response: responseObject{
		ID: "resp_" + rand.Text(), Object: "response", Created: time.Now().Unix(), Model: r.Model,
		Status: "in_progress", Output: []outputItem{},
	}}
}

func (r *responseWriter) say(text string) {
	if r.passage == nil {
		r.open(outputItem{Type: "message", ID: "msg_", Role: "assistant", Content: []outputPart{}})
		r.passage = &outputPart{Type: "output_text", Annotations: []struct{}{}}
		r.extend(responseEvent{Type: "response.content_part.added", Content: new(0), Part: r.passage})
	}
	r.passage.Text += text
	r.extend(responseEvent{Type: "response.output_text.delta", Content: new(0), Delta: text})
}

func (r *responseWriter) endPassage() {
	if r.passage == nil {
		return
	}
	r.extend(responseEvent{Type: "response.output_text.done", Content: new(0), Text: r.passage.Text})
	r.extend(responseEvent{Type: "response.content_part.done", Content: new(0), Part: r.passage})
	r.last().Content, r.passage = []outputPart{*r.passage}, nil
	r.close()
}

func (r *responseWriter) think(text string) {
	r.open(outputItem{Type: "reasoning", ID: "rs_", Summary: []outputPart{}, Encrypted: "c2NyaXB0ZWQ="})
	part := outputPart{Type: "summary_text"}
	r.extend(responseEvent{Type: "response.reasoning_summary_part.added", Summary: new(0), Part: &part})
	r.extend(responseEvent{Type: "response.reasoning_summary_text.delta", Summary: new(0), Delta: text})
	part.Text = text
	r.extend(responseEvent{Type: "response.reasoning_summary_part.done", Summary: new(0), Part: &part})
	r.last().Summary = []outputPart{part}
	r.close()
}

func (r *responseWriter) call(call Call) {
	if !r.offered(call.Tool) && r.offered(scriptTool) {
		call = inScript(call)
	}
	item := outputItem{CallID: "call_" + rand.Text(), Name: call.Tool}
	if namespace, name, found := strings.Cut(call.Tool, "."); found {
		item.Namespace, item.Name = namespace, name
	}
	var input, text string
	event := "response.custom_tool_call_input.delta"
	if json.Unmarshal(call.Input, &text) == nil {
		item.Type, item.ID, item.Input = "custom_tool_call", "ctc_", &input
	} else {
		item.Type, item.ID, item.Arguments = "function_call", "fc_", &input
		event, text = "response.function_call_arguments.delta", string(call.Input)
	}
	r.open(item)
	r.extend(responseEvent{Type: event, Delta: text})
	input = text
	r.close()
}

func (r *responseWriter) offered(tool string) bool {
	return slices.ContainsFunc(r.request.offers(), func(o offer) bool { return o.Name == tool })
}

func (r *responseWriter) fail(fail Fail) {
	failure := newOpenAIFailure(fail)
	if r.sent == 0 {
		writeJSON(r.w, fail.Status, failure)
		return
	}
	r.response.Status, r.response.Error = "failed", failure.Error
	r.send(responseEvent{Type: "response.failed", Response: &r.response})
}

func (r *responseWriter) finish() {
	r.begin()
	r.endPassage()
	const input = InputTokens + CacheReadTokens
	r.response.Status = "completed"
	r.response.Usage = &responseUsage{input, OutputTokens, input + OutputTokens, cachedTokens{CacheReadTokens}}
	r.send(responseEvent{Type: "response.completed", Response: &r.response})
	if !r.request.Stream {
		writeJSON(r.w, http.StatusOK, r.response)
	}
}

func (r *responseWriter) begin() {
	if r.sent == 0 {
		r.send(responseEvent{Type: "response.created", Response: &r.response})
	}
}

// open adds an item, whose id is given as its prefix.
func (r *responseWriter) open(item outputItem) {
	r.begin()
	r.endPassage()
	item.ID, item.Status = item.ID+rand.Text(), "in_progress"
	r.response.Output = append(r.response.Output, item)
	r.send(responseEvent{Type: "response.output_item.added", Output: r.index(), Item: &item})
}

func (r *responseWriter) extend(event responseEvent) {
	event.Output, event.ItemID = r.index(), r.last().ID
	r.send(event)
}

func (r *responseWriter) close() {
	r.last().Status = "completed"
	r.send(responseEvent{Type: "response.output_item.done", Output: r.index(), Item: r.last()})
}

func (r *responseWriter) index() *int       { return new(len(r.response.Output) - 1) }
func (r *responseWriter) last() *outputItem { return &r.response.Output[*r.index()] }

func (r *responseWriter) send(event responseEvent) {
	if r.request.Stream {
		event.Sequence = r.sent
		r.sent++
		writeEvent(r.w, event.Type, event)
	}
}
