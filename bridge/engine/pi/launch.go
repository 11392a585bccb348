package pi

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/parley-operator/parley/bridge/engine"
	"github.com/parley-operator/parley/bridge/engine/process"
)

//go:embed extension.mjs
var extension []byte

const (
	// Pi obeys settings, and runs programs, from its working directory's .pi and from its home. No flag stops all
	// of that, and commands can write wherever Pi can. So it starts in the read-only root, with a home that cannot exist.
	startDir = "/"
	noHome   = "/dev/null/pi"

	// modelName is what the extension calls its one model. An id given to --model would be taken as a pattern.
	modelName = "parley"
)

var thinkingLevels = map[string]string{"": "medium", "low": "low", "medium": "medium", "high": "high", "max": "xhigh"}

// settings are what the extension is told.
type settings struct {
	Dir       string `json:"dir"`
	Home      string `json:"home"`
	Provider  string `json:"provider"`
	API       string `json:"api"`
	URL       string `json:"url"`
	Key       string `json:"key"`
	Model     string `json:"model"`
	ModelName string `json:"modelName"`
	Reasoning bool   `json:"reasoning"`
	Planning  bool   `json:"planning"`
}

func newSettings(config engine.Config) (settings, error) {
	provider := config.Provider
	s := settings{
		Dir: config.Dir, Home: config.Home, Provider: provider.GetType(), URL: provider.GetUrl(), Key: process.MadeUpKey,
		Model: config.Model, ModelName: modelName, Reasoning: config.Reasoning != "", Planning: config.Planning,
	}
	switch {
	case s.Provider == "anthropic":
		s.API = "anthropic-messages"
		if provider.GetSubscription() {
			s.Key = "sk-ant-oat-" + s.Key // Pi tells a subscription's token by its form.
		}
	case s.Provider != "openai":
		return s, errors.New("the pi engine needs a provider of type anthropic or openai")
	case provider.GetSubscription():
		return s, errors.New("the pi engine cannot use a ChatGPT subscription: choose a provider with an API key")
	case provider.GetChatCompletions():
		s.API, s.URL = "openai-completions", s.URL+"/v1"
	default:
		s.API, s.URL = "openai-responses", s.URL+"/v1"
	}
	return s, nil
}

func launch(config engine.Config, session *session) (*cli, error) {
	settings, err := newSettings(config)
	if err != nil {
		return nil, err
	}
	if err := session.open(); err != nil {
		return nil, fmt.Errorf("preparing the session: %w", err)
	}
	extension, err := writeExtension()
	if err != nil {
		return nil, fmt.Errorf("writing Pi's extension: %w", err)
	}
	started, err := process.Start(process.Spec{
		Name: name, Dir: startDir, Env: environment(config, settings),
		Args: []string{
			"--mode", "rpc", "--session", session.path(),
			"--provider", settings.Provider, "--model", modelName, "--thinking", thinkingLevels[config.Reasoning],
			"--extension", extension, "--no-extensions", "--no-builtin-tools",
			// Without skills and templates, no prompt that begins with "/" means anything to Pi.
			"--no-skills", "--no-prompt-templates", "--no-themes", "--no-context-files",
		},
	})
	if err != nil {
		return nil, errors.Join(err, os.Remove(extension))
	}
	launched := &cli{Process: started, extension: extension}
	launched.send(command{Type: getState})
	return launched, nil
}

// writeExtension makes a new file each time, which no earlier command can have changed.
func writeExtension() (string, error) {
	file, err := os.CreateTemp("", "parley-pi-*.mjs")
	if err != nil {
		return "", err
	}
	_, err = file.Write(extension)
	if err := errors.Join(err, file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(file.Name()))
	}
	return file.Name(), nil
}

func environment(config engine.Config, settings settings) []string {
	encoded, _ := json.Marshal(settings) // It holds only strings and booleans.
	return append(process.Direct(config.Env, settings.URL),
		"HOME="+noHome,
		"PI_CODING_AGENT_DIR="+noHome,
		"PARLEY_PI="+string(encoded),
		"PI_OFFLINE=1",
		"PI_TELEMETRY=0",
		// Pi's loader of extensions would take compiled code from the temporary directory.
		"JITI_FS_CACHE=false",
	)
}
