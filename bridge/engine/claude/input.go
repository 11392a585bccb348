package claude

import (
	"encoding/json"
	"errors"
	"strings"

	"github.com/google/uuid"

	"github.com/parley-operator/parley/bridge/engine"
	"github.com/parley-operator/parley/bridge/engine/process"
	"github.com/parley-operator/parley/bridge/engine/turn"
	"github.com/parley-operator/parley/bridge/wire"
)

// Control requests to the CLI. No answer has to be told from another of its kind, so the name serves as the id.
const (
	initialize   = "initialize"
	interrupt    = "interrupt"
	contextUsage = "get_context_usage"
	setMode      = "set_permission_mode"
	setServers   = "mcp_set_servers"
)

// input is a line to the CLI.
type input struct {
	Type string `json:"type"`

	Message        userMessage `json:"message,omitzero"`
	UUID           string      `json:"uuid,omitzero"`
	Priority       string      `json:"priority,omitzero"`
	ClientComposed bool        `json:"client_composed,omitzero"`

	RequestID string         `json:"request_id,omitzero"`
	Request   controlRequest `json:"request,omitzero"`
	Response  reply          `json:"response,omitzero"`
}

type userMessage struct {
	Role    string `json:"role"`
	Content []part `json:"content"`
}

type part struct {
	Type   string      `json:"type"`
	Text   string      `json:"text,omitzero"`
	Source imageSource `json:"source,omitzero"`
}

type imageSource struct {
	Type      string `json:"type"`
	MediaType string `json:"media_type"`
	Data      string `json:"data"`
}

type controlRequest struct {
	Subtype      string               `json:"subtype"`
	Detail       string               `json:"detail,omitzero"`
	Mode         string               `json:"mode,omitzero"`
	CancelQueued bool                 `json:"cancel_queued,omitzero"`
	Servers      map[string]mcpServer `json:"servers,omitzero"`
}

type mcpServer struct {
	Type    string            `json:"type"`
	URL     string            `json:"url,omitzero"`
	Command string            `json:"command,omitzero"`
	Args    []string          `json:"args,omitzero"`
	Env     map[string]string `json:"env,omitzero"`
}

type reply struct {
	Subtype    string     `json:"subtype"`
	RequestID  string     `json:"request_id"`
	Permission permission `json:"response,omitzero"`
	Error      string     `json:"error,omitzero"`
}

type permission struct {
	Behavior string    `json:"behavior"`
	Message  string    `json:"message,omitzero"`
	Input    *answered `json:"updatedInput,omitzero"`
}

// answered is the input of claudetool.Ask, with the answers by question.
type answered struct {
	Questions json.RawMessage   `json:"questions"`
	Answers   map[string]string `json:"answers"`
}

var allow = permission{Behavior: "allow"}

func deny(message string) permission { return permission{Behavior: "deny", Message: message} }

// userPrompt is marked as composed by a client. Otherwise the CLI would run "/command", and send the file
// named by "@/path" to the model without asking.
func userPrompt(prompt engine.Prompt) (input, error) {
	images, err := turn.Images(prompt)
	if err != nil {
		return input{}, err
	}
	var content []part
	for _, image := range images {
		content = append(content, part{Type: "image", Source: imageSource{Type: "base64", MediaType: image.MediaType, Data: image.Base64}})
	}
	if strings.TrimSpace(prompt.Text) != "" {
		content = append(content, part{Type: "text", Text: prompt.Text})
	}
	if len(content) == 0 {
		return input{}, errors.New("the prompt is empty")
	}
	return input{Type: "user", UUID: uuid.NewString(), Message: userMessage{Role: "user", Content: content}, ClientComposed: true}, nil
}

func mcpServers(declared []*wire.McpServer) map[string]mcpServer {
	servers := map[string]mcpServer{}
	for _, server := range declared {
		command := server.GetCommand()
		if len(command) == 0 {
			servers[server.GetName()] = mcpServer{Type: "http", URL: server.GetUrl()}
			continue
		}
		command = process.InNeutralDir(command)
		servers[server.GetName()] = mcpServer{Type: "stdio", Command: command[0], Args: command[1:], Env: process.Variables(server.GetEnv())}
	}
	return servers
}

func request(body controlRequest) input {
	return input{Type: "control_request", RequestID: body.Subtype, Request: body}
}

func verdict(requestID string, permission permission) input {
	return input{Type: "control_response", Response: reply{Subtype: "success", RequestID: requestID, Permission: permission}}
}

func unsupported(requestID string) input {
	return input{Type: "control_response", Response: reply{Subtype: "error", RequestID: requestID, Error: "not supported"}}
}
