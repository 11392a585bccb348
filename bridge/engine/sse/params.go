package sse

import (
	"errors"
	"fmt"
	"path/filepath"

	"github.com/google/uuid"

	"github.com/parley-operator/parley/bridge/engine"
	"github.com/parley-operator/parley/bridge/engine/instructions"
	"github.com/parley-operator/parley/bridge/engine/safefile"
)

// maxFileBytes bounds a prompt's files together.
const maxFileBytes = 50 << 20

// params are the body of a turn's request, under the names of Claude-to-IM's StreamChatParams.
type params struct {
	Prompt           string    `json:"prompt"`
	Session          string    `json:"sessionId"`
	ServerSession    string    `json:"sdkSessionId,omitempty"`
	Model            string    `json:"model,omitempty"`
	SystemPrompt     string    `json:"systemPrompt,omitempty"`
	WorkingDirectory string    `json:"workingDirectory"`
	PermissionMode   string    `json:"permissionMode"`
	Provider         *provider `json:"provider,omitempty"`
	History          []message `json:"conversationHistory"`
	Files            []file    `json:"files,omitempty"`
}

type provider struct {
	ID      string `json:"id"`
	Type    string `json:"type"`
	BaseURL string `json:"baseUrl"`
}

type file struct {
	ID        string `json:"id"`
	Name      string `json:"name"`
	MediaType string `json:"type"`
	Size      int    `json:"size"`
	Data      []byte `json:"data"`
	Path      string `json:"filePath"`
}

func newParams(config engine.Config, session *session, prompt engine.Prompt) (params, error) {
	p := params{
		Prompt: prompt.Text, Session: session.id, ServerSession: session.ServerSession, Model: config.Model,
		SystemPrompt:     instructions.Read(config.Dir, config.SystemPrompt, instructions.Agents, instructions.Claude),
		WorkingDirectory: config.Dir, History: append([]message{}, session.History...),
		// Never "acceptEdits": the runner applies the mode to each request.
		PermissionMode: "default",
	}
	if config.Planning {
		p.PermissionMode = "plan"
	}
	if endpoint := config.Provider; endpoint != nil {
		p.Provider = &provider{ID: endpoint.GetName(), Type: endpoint.GetType(), BaseURL: endpoint.GetUrl()}
	}
	var err error
	p.Files, err = readFiles(prompt.Files)
	return p, err
}

func readFiles(sent []engine.File) ([]file, error) {
	var files []file
	budget := maxFileBytes
	for _, f := range sent {
		name := filepath.Base(f.Path)
		data, err := safefile.Read(f.Path, budget)
		if errors.Is(err, safefile.ErrTooLarge) {
			return nil, fmt.Errorf("the files are larger than %d MiB together", maxFileBytes>>20)
		} else if err != nil {
			return nil, fmt.Errorf("reading the file %s: %w", name, err)
		}
		budget -= len(data)
		files = append(files, file{ID: uuid.NewString(), Name: name, MediaType: f.MediaType, Size: len(data), Data: data, Path: f.Path})
	}
	return files, nil
}
