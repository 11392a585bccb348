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
	// Tools names the tools on offer.
	Tools []string
}

// Result is what a tool returned.
type Result struct {
	Tool   string
	Text   string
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

// Call calls a tool.
type Call struct {
	Tool string
	// Input is a JSON object.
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
func Use[Input any](tool string, input Input) Step {
	raw, err := json.Marshal(input)
	if err != nil {
		panic(err)
	}
	return Call{Tool: tool, Input: raw}
}

// Shell calls the engine's tool for running a command.
func Shell(command string) Step {
	return Use("Bash", map[string]string{"command": command})
}

// Plan calls the engine's tool for the todo list. The first items are done and the next is active.
func Plan(done int, items ...string) Step {
	type todo struct {
		Content    string `json:"content"`
		ActiveForm string `json:"activeForm"`
		Status     string `json:"status"`
	}
	todos := make([]todo, len(items))
	for i, item := range items {
		todos[i] = todo{Content: item, ActiveForm: item, Status: "pending"}
		if i < done {
			todos[i].Status = "completed"
		} else if i == done {
			todos[i].Status = "in_progress"
		}
	}
	return Use("TodoWrite", map[string][]todo{"todos": todos})
}
