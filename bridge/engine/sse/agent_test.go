package sse_test

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"sync"

	gosse "github.com/tmaxmax/go-sse"
)

// This file is a small coding agent that serves the protocol, under the names that Claude-to-IM's code has for its
// fields. It shares no type with the engine, and remembers nothing between turns.

const serveArgument = "-serve-sse"

func init() {
	if len(os.Args) != 2 || os.Args[1] != serveArgument {
		return
	}
	endpoint, err := url.Parse(os.Getenv("PARLEY_SSE_URL"))
	if err != nil {
		log.Fatal(err)
	}
	http.HandleFunc("POST "+endpoint.Path, serveTurn)
	http.HandleFunc("POST "+endpoint.Path+"/permission", serveDecision)
	log.Fatal(http.ListenAndServe(endpoint.Host, nil))
}

type chatParams struct {
	Prompt, SessionID, SDKSessionID, Model, SystemPrompt, WorkingDirectory, PermissionMode string

	Provider            struct{ BaseURL string }
	ConversationHistory []struct{ Role, Content string }
	Files               []struct{ Type, Data string }
}

type resolution struct{ ID, Behavior, Message string }

// object is JSON to be written.
type object = map[string]any

// waiting holds a chan resolution for each open request, by its id.
var waiting sync.Map

func serveDecision(w http.ResponseWriter, r *http.Request) {
	var decision resolution
	_ = json.NewDecoder(r.Body).Decode(&decision)
	if decided, open := waiting.LoadAndDelete(decision.ID); open {
		decided.(chan resolution) <- decision
	} else {
		w.WriteHeader(http.StatusGone)
	}
}

// eventLine is an event whose data is a string, or else JSON in a string.
func eventLine(kind string, data any) string {
	if _, isText := data.(string); !isText {
		encoded, _ := json.Marshal(data)
		data = string(encoded)
	}
	line, _ := json.Marshal(object{"type": kind, "data": data})
	return "data: " + string(line) + "\n"
}

type agent struct {
	chatParams
	w        http.ResponseWriter
	messages []object
	usage    map[string]float64
}

func (a *agent) send(kind string, data any) {
	_, _ = io.WriteString(a.w, eventLine(kind, data))
	_ = http.NewResponseController(a.w).Flush()
}

func serveTurn(w http.ResponseWriter, r *http.Request) {
	a := &agent{w: w, usage: map[string]float64{}}
	body, _ := io.ReadAll(r.Body)
	if err := json.Unmarshal(body, &a.chatParams); err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	for _, earlier := range a.ConversationHistory {
		a.add(earlier.Role, object{"type": "text", "text": earlier.Content})
	}
	prompt := []object{{"type": "text", "text": a.Prompt}}
	for _, file := range a.Files {
		if strings.HasPrefix(file.Type, "image/") {
			prompt = append(prompt, object{"type": "image", "source": object{"type": "base64", "media_type": file.Type, "data": file.Data}})
		}
	}
	a.add("user", prompt...)

	a.send("status", object{"session_id": cmp.Or(a.SDKSessionID, rand.Text())})
	if err := a.work(r.Context()); err != nil {
		a.send("error", err.Error())
	} else {
		a.usage["cost_usd"] = a.usage["output_tokens"] * 15e-6
		a.send("result", object{"usage": a.usage})
	}
	a.send("done", "")
}

func (a *agent) add(role string, content ...object) {
	a.messages = append(a.messages, object{"role": role, "content": content})
}

type toolUse struct {
	ID, Name string
	input    []byte
}

func (a *agent) work(ctx context.Context) error {
	for {
		uses, err := a.respond(ctx)
		if err != nil || len(uses) == 0 {
			return err
		}
		var calls, results []object
		for _, use := range uses {
			call := object{"type": "tool_use", "id": use.ID, "name": use.Name, "input": json.RawMessage(use.input)}
			a.send("tool_use", call)
			output, err := a.use(ctx, use)
			if err != nil {
				output += err.Error()
			}
			result := object{"type": "tool_result", "tool_use_id": use.ID, "content": output, "is_error": err != nil}
			a.send("tool_result", result)
			calls, results = append(calls, call), append(results, result)
		}
		a.add("assistant", calls...)
		a.add("user", results...)
	}
}

// respond relays one response of the model, and returns the tools that it calls.
func (a *agent) respond(ctx context.Context) ([]toolUse, error) {
	var tools []object
	for _, name := range []string{"Bash", "Write", "AskUserQuestion", "ExitPlanMode"} {
		tools = append(tools, object{"name": name, "input_schema": object{"type": "object"}})
	}
	body, _ := json.Marshal(object{
		"model": cmp.Or(a.Model, "own-default"), "max_tokens": 1000, "stream": true, "system": a.SystemPrompt, "tools": tools, "messages": a.messages,
	})
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, a.Provider.BaseURL+"/v1/messages", bytes.NewReader(body))
	request.Header = http.Header{"X-Api-Key": {"made-up"}, "Anthropic-Version": {"2023-06-01"}, "Content-Type": {"application/json"}}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		cause, _ := io.ReadAll(response.Body)
		return nil, fmt.Errorf("%s: %s", response.Status, cause)
	}
	return a.relay(response.Body)
}

func (a *agent) relay(stream io.Reader) ([]toolUse, error) {
	var uses []toolUse
	for raw, err := range gosse.Read(stream, nil) {
		if err != nil {
			return nil, err
		}
		var event struct {
			Block toolUse `json:"content_block"`
			Delta struct {
				Text  string
				Input string `json:"partial_json"`
			}
			Usage map[string]float64
		}
		_ = json.Unmarshal([]byte(raw.Data), &event)
		switch {
		case event.Block.ID != "":
			uses = append(uses, event.Block)
		case event.Delta.Input != "":
			uses[len(uses)-1].input = append(uses[len(uses)-1].input, event.Delta.Input...)
		case event.Delta.Text != "":
			a.send("text", event.Delta.Text)
		}
		for name, count := range event.Usage {
			a.usage[name] += count
		}
	}
	return uses, nil
}

func (a *agent) use(ctx context.Context, use toolUse) (string, error) {
	decided := make(chan resolution, 1)
	waiting.Store(use.ID, decided)
	a.send("permission_request", object{"permissionRequestId": use.ID, "toolName": use.Name, "toolInput": json.RawMessage(use.input)})
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case decision := <-decided:
		if decision.Behavior != "allow" {
			return "", fmt.Errorf("%s", decision.Message)
		}
	}
	var input map[string]string
	_ = json.Unmarshal(use.input, &input)
	switch use.Name {
	case "Bash":
		// It outlives a stop, so that the engine has to end it.
		command := exec.Command("bash", "-c", input["command"])
		command.Dir = a.WorkingDirectory
		output, err := command.CombinedOutput()
		return string(output), err
	case "Write":
		return "Written.", os.WriteFile(input["file_path"], []byte(input["content"]), 0o600)
	}
	return "Approved.", nil
}
