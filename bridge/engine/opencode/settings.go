package opencode

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/url"
	"strings"

	"github.com/parley-operator/parley/bridge/engine"
	"github.com/parley-operator/parley/bridge/engine/process"
	"github.com/parley-operator/parley/bridge/wire"
)

const settingsVariable = "OPENCODE_CONFIG_CONTENT"

// placeholders keeps OpenCode from expanding "{env:NAME}" and "{file:PATH}" in a JSON text.
var placeholders = strings.NewReplacer("{env:", `\u007benv:`, "{file:", `\u007bfile:`)

// settings are OpenCode's configuration.
type settings struct {
	Providers        map[string]providerSettings `json:"provider"`
	EnabledProviders []string                    `json:"enabled_providers"`
	Model            string                      `json:"model"`
	MCP              map[string]mcpSettings      `json:"mcp"`
	// Plugins are pairs of a URL and its options.
	Plugins    [][2]any          `json:"plugin"`
	Permission map[string]string `json:"permission"`
	Shell      string            `json:"shell"`
	// Formatters and language servers run a repository's programs, and snapshots its Git filters. All stay off.
	Formatter bool `json:"formatter"`
	LSP       bool `json:"lsp"`
	Snapshot  bool `json:"snapshot"`
}

type providerSettings struct {
	Package string `json:"npm"`
	Options struct {
		BaseURL string `json:"baseURL"`
		APIKey  string `json:"apiKey"`
	} `json:"options"`
	// Models amend OpenCode's catalogue, which has the limits and prices of those that it knows.
	Models map[string]modelSettings `json:"models"`
}

type modelSettings struct {
	Reasoning  bool                `json:"reasoning,omitempty"`
	Modalities map[string][]string `json:"modalities"`
}

type mcpSettings struct {
	Type        string            `json:"type"`
	Command     []string          `json:"command,omitempty"`
	Dir         string            `json:"cwd,omitempty"`
	Environment map[string]string `json:"environment,omitempty"`
	URL         string            `json:"url,omitempty"`
	OAuth       *bool             `json:"oauth,omitempty"`
}

type pluginOptions struct {
	Workspace string `json:"workspace"`
	// Restore gives commands their own values of the variables that are set for OpenCode. Nil unsets one.
	Restore map[string]*string `json:"restore"`
}

// vendor is how OpenCode reaches one API.
type vendor struct{ id, library, defaultModel string }

func vendorFor(provider *wire.ProviderEndpoint) (vendor, error) {
	switch {
	case provider.GetSubscription():
		return vendor{}, errors.New("the opencode engine cannot use a subscription: choose a provider with an API key")
	case provider.GetType() == "anthropic":
		return vendor{"anthropic", "@ai-sdk/anthropic", "claude-sonnet-5"}, nil
	case provider.GetType() != "openai":
		return vendor{}, errors.New("the opencode engine needs a provider of type anthropic or openai")
	case provider.GetChatCompletions():
		// Under the id "openai", OpenCode insists on the Responses API.
		return vendor{"compatible", "@ai-sdk/openai-compatible", "gpt-6-sol"}, nil
	}
	return vendor{"openai", "@ai-sdk/openai", "gpt-6-sol"}, nil
}

func (v vendor) model(config engine.Config) modelRef {
	return modelRef{Provider: v.id, ID: cmp.Or(config.Model, v.defaultModel)}
}

// environment returns all of a process's variables but its password.
func environment(config engine.Config, vendor vendor, home home) ([]string, error) {
	env := process.Direct(config.Env, config.Provider.GetUrl())
	original := process.Variables(config.Env)
	original["HOME"] = config.Home

	options := pluginOptions{Workspace: config.Dir, Restore: map[string]*string{settingsVariable: nil}}
	for name, value := range home.variables() {
		env = append(env, name+"="+value)
		options.Restore[name] = nil
		if value, set := original[name]; set {
			options.Restore[name] = &value
		}
	}
	configured := newSettings(config, vendor)
	configured.Plugins = [][2]any{{(&url.URL{Scheme: "file", Path: home.plugin()}).String(), options}}
	text, err := json.Marshal(configured)
	return append(env, settingsVariable+"="+placeholders.Replace(string(text))), err
}

func newSettings(config engine.Config, vendor vendor) settings {
	model := vendor.model(config)
	provider := providerSettings{Package: vendor.library, Models: map[string]modelSettings{model.ID: {
		Reasoning: config.Reasoning != "", Modalities: map[string][]string{"input": {"text", "image"}, "output": {"text"}},
	}}}
	provider.Options.BaseURL, provider.Options.APIKey = config.Provider.GetUrl()+"/v1", process.MadeUpKey

	configured := settings{
		Providers: map[string]providerSettings{vendor.id: provider}, EnabledProviders: []string{vendor.id},
		Model: model.Provider + "/" + model.ID, MCP: map[string]mcpSettings{}, Shell: "bash",
		// The plug-in does the asking. OpenCode's own rules let some commands by, such as "> file".
		Permission: map[string]string{
			"doom_loop": "allow", "external_directory": "allow", "read": "allow", "skill": "deny",
		},
	}
	if !config.Planning {
		configured.Permission[planTool] = "deny"
	}
	for _, server := range config.MCPServers {
		mcp := mcpSettings{Type: "local", Command: server.GetCommand(), Dir: process.NeutralDir, Environment: process.Variables(server.GetEnv())}
		if server.GetUrl() != "" {
			mcp = mcpSettings{Type: "remote", URL: server.GetUrl(), OAuth: new(false)}
		}
		configured.MCP[server.GetName()] = mcp
	}
	return configured
}
