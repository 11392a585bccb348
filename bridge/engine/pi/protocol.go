package pi

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/parley-operator/parley/bridge/engine"
	"github.com/parley-operator/parley/bridge/engine/consent"
	"github.com/parley-operator/parley/bridge/engine/turn"
)

// The commands that Pi responds to.
const (
	getState   = "get_state"
	sendPrompt = "prompt"
	abort      = "abort"
)

// command is a line of Pi's input.
type command struct {
	Type              string  `json:"type"`
	ID                string  `json:"id,omitempty"`
	Message           string  `json:"message,omitempty"`
	Images            []image `json:"images,omitempty"`
	StreamingBehavior string  `json:"streamingBehavior,omitempty"`
	Value             string  `json:"value,omitempty"`
}

type image struct {
	Type      string `json:"type"`
	Data      string `json:"data"`
	MediaType string `json:"mimeType"`
}

// promptCommand steers Pi if it is at work, and else sets it to work. Its "steer" would wait for the next turn then.
func promptCommand(prompt engine.Prompt) (command, error) {
	if strings.TrimSpace(prompt.Text) == "" {
		return command{}, errors.New("the prompt is empty")
	}
	pictures, err := turn.Images(prompt)
	c := command{Type: sendPrompt, Message: prompt.Text, StreamingBehavior: "steer"}
	for _, picture := range pictures {
		c.Images = append(c.Images, image{Type: "image", Data: picture.Base64, MediaType: picture.MediaType})
	}
	return c, err
}

// request is what the extension asks of the engine, in the title of a dialog.
type request struct {
	// Kind is "tool", "question", "plan" or "instructions".
	Kind  string        `json:"kind"`
	Tool  string        `json:"tool"`
	Input consent.Input `json:"input"`
}

// reply answers a request.
type reply struct {
	Allow bool `json:"allow"`
	// Text is for the model.
	Text string `json:"text"`
}

func (r reply) to(dialog string) command {
	value, _ := json.Marshal(r) // It holds only a string and a boolean.
	return command{Type: "extension_ui_response", ID: dialog, Value: string(value)}
}

// line is a line of Pi's output. Which fields are set depends on its type.
type line struct {
	Type string `json:"type"`

	// A response.
	Command string `json:"command"`
	Success bool   `json:"success"`
	Error   string `json:"error"`
	State   struct {
		Queued int `json:"pendingMessageCount"`
	} `json:"data"`

	// A dialog or status of the extension.
	ID        string `json:"id"`
	Method    string `json:"method"`
	Title     string `json:"title"`
	StatusKey string `json:"statusKey"`

	Update struct {
		Type  string `json:"type"`
		Delta string `json:"delta"`
	} `json:"assistantMessageEvent"`
	Message  message   `json:"message"`
	Messages []message `json:"messages"`

	CallID  string        `json:"toolCallId"`
	Tool    string        `json:"toolName"`
	Input   consent.Input `json:"args"`
	IsError bool          `json:"isError"`

	// A retry or a compaction.
	Attempt      int    `json:"attempt"`
	MaxAttempts  int    `json:"maxAttempts"`
	ErrorMessage string `json:"errorMessage"`
	WillRetry    bool   `json:"willRetry"`
}

type message struct {
	Role         string `json:"role"`
	StopReason   string `json:"stopReason"`
	ErrorMessage string `json:"errorMessage"`
	Usage        struct {
		Input      int64 `json:"input"`
		Output     int64 `json:"output"`
		CacheRead  int64 `json:"cacheRead"`
		CacheWrite int64 `json:"cacheWrite"`
		Cost       struct {
			Total float64 `json:"total"`
		} `json:"cost"`
	} `json:"usage"`
}

func (m message) failed() bool { return m.StopReason == "error" || m.StopReason == "aborted" }

// parse keeps what it can of a line that has fields of other types, and nothing of one that is no JSON.
func parse(raw []byte) line {
	var l line
	_ = json.Unmarshal(raw, &l)
	return l
}

func (l line) answers(command string) bool { return l.Type == "response" && l.Command == command }
