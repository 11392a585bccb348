package opencode

import (
	"cmp"
	"encoding/json"
	"fmt"

	"github.com/parley-operator/parley/bridge/engine/consent"
)

// event is one of the server's events, with the fields of all types that matter here.
type event struct {
	Type       string `json:"type"`
	Properties struct {
		Session string `json:"sessionID"`

		// Of message.updated.
		Info struct {
			ID   string `json:"id"`
			Role string `json:"role"`
			// Agent is "compaction" for a summary of the history.
			Agent string `json:"agent"`
		} `json:"info"`
		// Of message.part.updated.
		Part part `json:"part"`
		// Of message.part.delta.
		PartID string `json:"partID"`
		Delta  string `json:"delta"`
		// Of session.status.
		Status struct {
			Type    string `json:"type"`
			Attempt int    `json:"attempt"`
			Message string `json:"message"`
		} `json:"status"`
		// Of session.error.
		Error failure `json:"error"`
		// Of todo.updated.
		Todos json.RawMessage `json:"todos"`
		// Of question.asked.
		ID        string     `json:"id"`
		Questions []question `json:"questions"`
	} `json:"properties"`
}

// parse keeps what it can of an event, since one field of another type must not hide the rest.
func parse(data []byte) event {
	var parsed event
	_ = json.Unmarshal(data, &parsed)
	return parsed
}

// part is a piece of a message.
type part struct {
	ID      string `json:"id"`
	Message string `json:"messageID"`
	Type    string `json:"type"`
	Text    string `json:"text"`
	Time    struct {
		End int64 `json:"end"`
	} `json:"time"`

	Tool  string `json:"tool"`
	Call  string `json:"callID"`
	State struct {
		Status string        `json:"status"`
		Input  consent.Input `json:"input"`
		Error  string        `json:"error"`
		// Exit is a command's exit code.
		Metadata struct {
			Exit int `json:"exit"`
		} `json:"metadata"`
	} `json:"state"`

	// Tokens do not overlap, and Cost is in dollars.
	Tokens struct {
		Input     int64 `json:"input"`
		Output    int64 `json:"output"`
		Reasoning int64 `json:"reasoning"`
		Cache     struct {
			Read  int64 `json:"read"`
			Write int64 `json:"write"`
		} `json:"cache"`
	} `json:"tokens"`
	Cost float64 `json:"cost"`
}

type question struct {
	Text    string `json:"question"`
	Options []struct {
		Label       string `json:"label"`
		Description string `json:"description"`
	} `json:"options"`
	Multiple bool `json:"multiple"`
}

// failure is how the server words an error, in events and responses.
type failure struct {
	Name string `json:"name"`
	Data struct {
		Message string `json:"message"`
		Status  int    `json:"statusCode"`
	} `json:"data"`
}

func (f failure) String() string {
	cause := cmp.Or(plain(f.Data.Message), f.Name, "OpenCode gave no cause")
	if f.Data.Status != 0 {
		return fmt.Sprintf("the model provider answered HTTP %d: %s", f.Data.Status, cause)
	}
	return cause
}

// plain unwraps the message of an error in a model's stream, which OpenCode quotes as JSON.
func plain(cause string) string {
	var quoted struct {
		Message string `json:"message"`
	}
	_ = json.Unmarshal([]byte(cause), &quoted) // Any other cause is plain already.
	return cmp.Or(quoted.Message, cause)
}

// message is a user's message to a session.
type message struct {
	Parts   []inputPart `json:"parts"`
	Model   modelRef    `json:"model"`
	Variant string      `json:"variant,omitempty"`
	// NoReply only adds it to the history.
	NoReply bool `json:"noReply,omitempty"`
}

type inputPart struct {
	Type      string `json:"type"`
	Text      string `json:"text,omitempty"`
	MediaType string `json:"mime,omitempty"`
	URL       string `json:"url,omitempty"`
}

type modelRef struct {
	Provider string `json:"providerID"`
	ID       string `json:"modelID"`
}

// The hooks at which the plug-in waits for a reply.
const (
	// beforeModel is answered with instructions.
	beforeModel = "model"
	// beforeTool is answered with fields that replace those of the input.
	beforeTool = "call"
	afterTool  = "result"
)

// hook is a request of the plug-in.
type hook struct {
	ID      int64         `json:"id"`
	Name    string        `json:"hook"`
	Session string        `json:"session"`
	Call    string        `json:"call"`
	Tool    string        `json:"tool"`
	Input   consent.Input `json:"input"`
}

type reply struct {
	ID int64 `json:"id"`
	// Refusal fails the step, with that message.
	Refusal string        `json:"refusal,omitempty"`
	Text    string        `json:"text,omitempty"`
	Input   consent.Input `json:"input,omitempty"`
}

// callKey names a tool call. Sessions may use the same id.
func callKey(session, call string) string { return session + " " + call }
