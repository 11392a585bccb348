package acp

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/parley-operator/parley/bridge/engine"
	"github.com/parley-operator/parley/bridge/engine/process"
	"github.com/parley-operator/parley/bridge/wire"
)

func start(config engine.Config) (*process.Process, error) {
	command := config.Declared.GetCommand()
	if len(command) == 0 {
		return nil, errors.New("an acp engine needs a command")
	}
	if err := os.MkdirAll(config.Home, 0o700); err != nil {
		return nil, fmt.Errorf("preparing the home directory: %w", err)
	}
	return process.Start(process.Spec{Name: command[0], Args: command[1:], Dir: process.NeutralDir, Env: environment(config)})
}

func environment(config engine.Config) []string {
	broker := config.Provider.GetUrl()
	env := append(process.Direct(config.Env, broker), "HOME="+config.Home)
	switch config.Provider.GetType() {
	case "anthropic":
		env = append(env, "ANTHROPIC_BASE_URL="+broker, "ANTHROPIC_API_KEY="+process.MadeUpKey)
	case "openai":
		env = append(env, "OPENAI_BASE_URL="+broker+"/v1", "OPENAI_API_KEY="+process.MadeUpKey)
	}
	if config.Model != "" {
		env = append(env, "AGENT_MODEL="+config.Model)
	}
	return slices.Concat(env, config.Declared.GetEnv())
}

func mcpServers(declared []*wire.McpServer, can sdk.McpCapabilities) ([]sdk.McpServer, error) {
	servers := []sdk.McpServer{}
	for _, server := range declared {
		switch command := server.GetCommand(); {
		case len(command) > 0:
			command = process.InNeutralDir(command)
			stdio := &sdk.McpServerStdio{Name: server.GetName(), Command: command[0], Args: command[1:]}
			for _, variable := range server.GetEnv() {
				name, value, _ := strings.Cut(variable, "=")
				stdio.Env = append(stdio.Env, sdk.EnvVariable{Name: name, Value: value})
			}
			servers = append(servers, sdk.McpServer{Stdio: stdio})
		case can.Http:
			servers = append(servers, sdk.McpServer{Http: &sdk.McpServerHttpInline{Name: server.GetName(), Url: server.GetUrl()}})
		default:
			return nil, fmt.Errorf("the agent takes no MCP server over HTTP, such as %q", server.GetName())
		}
	}
	return servers, nil
}
