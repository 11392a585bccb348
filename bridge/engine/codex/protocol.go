package codex

import (
	"cmp"
	"encoding/json"

	"github.com/parley-operator/parley/bridge/engine/consent"
)

// message is a line from the app server: a notification, a request (with an id), or a response (without a method).
// `codex app-server generate-ts --experimental` prints the whole protocol.
type message struct {
	ID     json.RawMessage `json:"id"`
	Method string          `json:"method"`
	Params params          `json:"params"`
	Result result          `json:"result"`
	Error  *failure        `json:"error"`
}

// params has the fields of all notifications and requests that are understood.
type params struct {
	ThreadID   string          `json:"threadId"`
	TurnID     string          `json:"turnId"`
	ItemID     string          `json:"itemId"`
	RequestID  json.RawMessage `json:"requestId"`
	Turn       turnState       `json:"turn"`
	Item       item            `json:"item"`
	Delta      string          `json:"delta"`
	Plan       []planStep      `json:"plan"`
	TokenUsage struct {
		Total tokens `json:"total"`
		Last  tokens `json:"last"`
	} `json:"tokenUsage"`
	Error     failure `json:"error"`
	WillRetry bool    `json:"willRetry"`

	// Name and Status tell how the start of an MCP server went.
	Name   string `json:"name"`
	Status string `json:"status"`

	Kind      string     `json:"kind"`
	Command   string     `json:"command"`
	Cwd       string     `json:"cwd"`
	Questions []question `json:"questions"`
	Server    string     `json:"serverName"`
	Meta      struct {
		Kind  string        `json:"codex_approval_kind"`
		Tool  string        `json:"tool_name"`
		Input consent.Input `json:"tool_params"`
	} `json:"_meta"`
}

type result struct {
	Thread struct {
		ID string `json:"id"`
	} `json:"thread"`
	Model  string       `json:"model"`
	Turn   turnState    `json:"turn"`
	Models []modelEntry `json:"data"`
}

type modelEntry struct {
	Model   string `json:"model"`
	Efforts []struct {
		Name string `json:"reasoningEffort"`
	} `json:"supportedReasoningEfforts"`
}

type turnState struct {
	ID     string  `json:"id"`
	Status string  `json:"status"`
	Error  failure `json:"error"`
}

type item struct {
	Type   string `json:"type"`
	ID     string `json:"id"`
	Status string `json:"status"`
	Text   string `json:"text"`
	// Questions are asked in passing: the agent goes on, and takes the answers as a further prompt.
	Questions []struct {
		Title   string   `json:"title"`
		Options []string `json:"options"`
	} `json:"questions"`

	Command   string `json:"command"`
	ProcessID string `json:"processId"`
	ExitCode  int    `json:"exitCode"`
	Actions   []struct {
		Type string `json:"type"`
	} `json:"commandActions"`

	Changes []change `json:"changes"`
	Server  string   `json:"server"`
	Tool    string   `json:"tool"`
	Error   failure  `json:"error"`

	Kind        string   `json:"kind"`
	AgentThread string   `json:"agentThreadId"`
	AgentPath   string   `json:"agentPath"`
	Receivers   []string `json:"receiverThreadIds"`
	Prompt      string   `json:"prompt"`
}

type change struct {
	Path string `json:"path"`
	Kind struct {
		Type   string `json:"type"`
		MoveTo string `json:"move_path"`
	} `json:"kind"`
	// Diff is the whole content of a file that is added or deleted.
	Diff string `json:"diff"`
}

type planStep struct {
	Step   string `json:"step"`
	Status string `json:"status"`
}

type question struct {
	ID      string `json:"id"`
	Text    string `json:"question"`
	Options []struct {
		Label       string `json:"label"`
		Description string `json:"description"`
	} `json:"options"`
}

type tokens struct {
	Total      int64 `json:"totalTokens"`
	Input      int64 `json:"inputTokens"`
	CacheRead  int64 `json:"cachedInputTokens"`
	CacheWrite int64 `json:"cacheWriteInputTokens"`
	Output     int64 `json:"outputTokens"`
}

// parse returns what it can read of a line. The protocol uses one name for several types, such as a status that is a
// string or an object, and a field of an unexpected type stays empty.
func parse(raw []byte) message {
	var m message
	_ = json.Unmarshal(raw, &m)
	return m
}

func (m message) isRequest() bool  { return m.Method != "" && m.ID != nil }
func (m message) isResponse() bool { return m.Method == "" && m.ID != nil }

// turnID is empty for a message that belongs to no turn.
func (m message) turnID() string { return cmp.Or(m.Params.TurnID, m.Params.Turn.ID) }
