package settings

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/parley-operator/parley/api/v1alpha1"
	"github.com/parley-operator/parley/bridge/command"
	"github.com/parley-operator/parley/bridge/wire"
)

// builtIn holds the provider types that each built-in engine can use.
var builtIn = map[string][]v1alpha1.ProviderType{
	"claude":   {v1alpha1.ProviderAnthropic},
	"codex":    {v1alpha1.ProviderOpenAI},
	"opencode": {v1alpha1.ProviderAnthropic, v1alpha1.ProviderOpenAI},
	"pi":       {v1alpha1.ProviderAnthropic, v1alpha1.ProviderOpenAI},
}

// modelName keeps a name typed in chat from passing for a flag, or for more than one word.
var modelName = regexp.MustCompile(`^\w[\w.:/@\[\]-]*$`)

func declaredEngine(bridge *v1alpha1.Bridge, name string) *v1alpha1.DeclaredEngine {
	if i := slices.IndexFunc(bridge.Spec.Engines, func(e v1alpha1.DeclaredEngine) bool { return string(e.Name) == name }); i >= 0 {
		return &bridge.Spec.Engines[i]
	}
	return nil
}

func providerTypes(bridge *v1alpha1.Bridge, engine string) (types []v1alpha1.ProviderType, known bool) {
	declared := declaredEngine(bridge, engine)
	if declared != nil && declared.ProviderType != "" {
		return []v1alpha1.ProviderType{declared.ProviderType}, true
	}
	return builtIn[engine], declared != nil || builtIn[engine] != nil
}

// IsEngine reports whether a Bridge has an engine of that name.
func IsEngine(bridge *v1alpha1.Bridge, name string) bool {
	_, known := providerTypes(bridge, name)
	return known
}

// Options returns what chat may choose for a setting. For the model, none means any.
func (s Settings) Options(setting string) []string {
	var options []string
	switch setting {
	case command.Agent:
		options = slices.Sorted(maps.Keys(builtIn))
		for _, engine := range s.bridge.Spec.Engines {
			options = append(options, string(engine.Name))
		}
		return slices.DeleteFunc(options, func(engine string) bool {
			types, _ := providerTypes(s.bridge, engine)
			return len(types) > 0 && len(s.providersFor(engine)) == 0
		})
	case command.Provider:
		return s.providersFor(s.Value(command.Agent))
	case command.Model:
		for i := 0; s.provider() != nil && i < len(s.provider().Models); i++ {
			options = append(options, string(s.provider().Models[i].Name))
		}
	case command.Mode:
		for _, mode := range s.modes() {
			options = append(options, string(mode))
		}
	case command.Reasoning:
		return []string{"low", "medium", "high", "max"}
	}
	return options
}

func (s Settings) providersFor(engine string) []string {
	types, _ := providerTypes(s.bridge, engine)
	var names []string
	for _, provider := range s.bridge.Spec.Providers {
		if slices.Contains(types, provider.Type) && !refusesSubscription(engine, provider) {
			names = append(names, string(provider.Name))
		}
	}
	return names
}

// refusesSubscription reports whether an engine's requests are not those that a subscription's token is for.
func refusesSubscription(engine string, provider v1alpha1.Provider) bool {
	return provider.Auth == wire.AuthSubscription && (engine == "opencode" || engine == "pi" && provider.Type == v1alpha1.ProviderOpenAI)
}

func (s Settings) modes() []v1alpha1.Mode {
	for _, modes := range [][]v1alpha1.Mode{s.binding.Modes, s.bridge.Spec.Agent.Modes} {
		if len(modes) > 0 {
			return modes
		}
	}
	return []v1alpha1.Mode{v1alpha1.ModeAsk, v1alpha1.ModeCode, v1alpha1.ModePlan}
}

// Choose returns the value that typed text stands for, and whether chat may choose it.
func (s Settings) Choose(setting, typed string) (string, bool) {
	options := s.Options(setting)
	if i := slices.IndexFunc(options, func(option string) bool { return strings.EqualFold(option, typed) }); i >= 0 {
		return options[i], true
	}
	return typed, setting == command.Model && len(options) == 0 && modelName.MatchString(typed)
}

func (s Settings) allows(setting, value string) bool {
	_, ok := s.Choose(setting, value)
	return ok
}
