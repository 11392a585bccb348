// Package model is a scripted language model behind a vendor's HTTP API, so that tests and the demo can
// run real engines without an account.
package model

import (
	"encoding/json"
	"time"
)

// Script decides the response to one request. It is called concurrently. A turn with a tool call takes
// two requests with the same Prompt: the second has the tool's result.
type Script func(Request) []Step

// Request is what a script needs to know of a request, whatever its protocol.
type Request struct {
	Model string
	// System is all instruction text, wherever in the request the engine put it.
	System string
	// Prompt is the latest prompt, without what the engine added to it.
	Prompt string
	// Earlier are the prompts before it, oldest first.
	Earlier []string
	// Said is the text of the model's earlier responses, oldest first.
	Said []string
	// Results are the results of the tools called since Prompt, oldest first.
	Results []Result
	// Tools names the tools on offer. One in a namespace of the Responses API is "namespace.name".
	Tools []string
	// Images came with Prompt.
	Images []Image
	// Effort is the reasoning effort in the API's own word, and ThinkingBudget the Messages API's limit
	// on tokens of reasoning. Each is zero unless the request sets it.
	Effort         string
	ThinkingBudget int
}

// Image is a picture in a prompt.
type Image struct {
	MediaType string
	Data      []byte
}

// Result is what a tool returned.
type Result struct {
	Tool string
	Text string
	// Failed is a flag of the Messages API. OpenAI's have none, so there it is set only for what Codex
	// words as a failure.
	Failed bool
}

// Step is one part of a response.
type Step interface{ step() }

// Say streams a passage of text, a word to a delta.
type Say struct {
	Text string
	// Pace is the wait between deltas.
	Pace time.Duration
}

// Think streams reasoning, which is no part of the answer.
type Think struct{ Text string }

// Call calls a tool. Where Codex offers the tool only inside its scripts, a script calls it.
type Call struct {
	Tool string
	// Input is a JSON object, or a JSON string for a tool that takes free text.
	Input json.RawMessage
}

// Hold keeps the response open until the channel is closed or the client leaves. A nil channel holds
// until the client leaves. Two Say steps with only Hold between them are one passage.
type Hold struct{ Until <-chan struct{} }

// Fail ends the response with an API error. Once a stream has begun, the error is its last event.
type Fail struct {
	Status  int
	Message string
}

func (Say) step()   {}
func (Think) step() {}
func (Call) step()  {}
func (Hold) step()  {}
func (Fail) step()  {}

// Use calls a tool with input marshalled as JSON. It panics if that cannot be done.
func Use[Input any](tool string, input Input) Step { return newCall(tool, input) }

func newCall[Input any](tool string, input Input) Call {
	raw, err := json.Marshal(input)
	if err != nil {
		panic(err)
	}
	return Call{Tool: tool, Input: raw}
}
