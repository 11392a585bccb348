package settings

import (
	"cmp"
	"math"

	"k8s.io/utils/ptr"

	"github.com/parley-operator/parley/api/v1alpha1"
	"github.com/parley-operator/parley/bridge/command"
	"github.com/parley-operator/parley/bridge/wire"
)

var wireModes = map[v1alpha1.Mode]wire.Mode{
	v1alpha1.ModeAsk:        wire.Mode_MODE_ASK,
	v1alpha1.ModeCode:       wire.Mode_MODE_CODE,
	v1alpha1.ModePlan:       wire.Mode_MODE_PLAN,
	v1alpha1.ModeUnattended: wire.Mode_MODE_UNATTENDED,
}

// Wire returns the settings that a pod runs its engine with.
func (s Settings) Wire() *wire.Settings {
	agent := s.bridge.Spec.Agent
	settings := &wire.Settings{
		Engine: s.Value(command.Agent), Provider: s.Value(command.Provider), Model: s.Value(command.Model),
		Mode: wireModes[v1alpha1.Mode(s.Value(command.Mode))], Reasoning: s.Value(command.Reasoning),
		SystemPrompt: cmp.Or(s.binding.SystemPrompt, agent.SystemPrompt),
	}
	for _, server := range agent.MCPServers {
		settings.McpServers = append(settings.McpServers, &wire.McpServer{
			Name: string(server.Name), Command: server.Command, Env: environment(server.Env), Url: string(server.URL),
		})
	}
	if engine := declaredEngine(s.bridge, settings.GetEngine()); engine != nil {
		settings.Declared = &wire.Declared{Protocol: engine.Protocol, Command: engine.Command, Env: environment(engine.Env), Url: string(engine.URL)}
	}
	return settings
}

func environment(variables []v1alpha1.Variable) []string {
	var env []string
	for _, variable := range variables {
		env = append(env, variable.Name+"="+variable.Value)
	}
	return env
}

// Price replaces the engine's estimate of a run's cost, if the Bridge gives its model a price.
func Price(bridge *v1alpha1.Bridge, run *v1alpha1.Run, usage *v1alpha1.Usage) {
	model := bridge.Provider(run.Provider).Model(run.Model)
	if model == nil || model.Price == nil {
		return
	}
	// Dollars for a million tokens are millionths of a dollar for one.
	price := model.Price
	usage.CostMicroUSD = int64(math.Round(float64(price.Input)*float64(usage.InputTokens) +
		float64(price.Output)*float64(usage.OutputTokens) +
		float64(ptr.Deref(price.CacheRead, price.Input))*float64(usage.CacheReadTokens) +
		float64(ptr.Deref(price.CacheWrite, price.Input))*float64(usage.CacheWriteTokens)))
}
