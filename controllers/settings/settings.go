// Package settings resolves what is in effect in a chat, and names where each value comes from.
package settings

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/parley-operator/parley/api/v1alpha1"
	"github.com/parley-operator/parley/bridge/command"
)

// Source is where a value comes from.
type Source string

// The sources, weakest first.
const (
	FromDefault Source = "the default"
	FromBridge  Source = "the Bridge"
	FromBinding Source = "this chat's binding"
	FromChat    Source = "a command in this chat"
	FromThread  Source = "a command in this thread"
)

// Overrides are the settings made by commands in a chat itself, and in the thread at hand.
type Overrides struct {
	Chat, Thread []v1alpha1.Override
}

// Settings are what is in effect in one conversation. A setting is named by its command.
type Settings struct {
	// Fault says why no turn can run with them. It is empty if one can.
	Fault string

	bridge  *v1alpha1.Bridge
	binding v1alpha1.ChannelBindingSpec
	values  map[string]value
}

type value struct {
	text   string
	source Source
}

// layer is what one source sets.
type layer struct {
	source Source
	values map[string]string
}

// Resolve returns the settings under a binding, which may be nil.
func Resolve(bridge *v1alpha1.Bridge, binding *v1alpha1.ChannelBinding, overrides Overrides) Settings {
	s := Settings{bridge: bridge}
	if binding != nil {
		s.binding = binding.Spec
	}
	layers := []layer{
		{FromDefault, map[string]string{command.Mode: string(v1alpha1.ModeAsk)}},
		specLayer(FromBridge, bridge.Spec.Agent.Engine, bridge.Spec.Agent.Choices),
		specLayer(FromBinding, s.binding.Engine, s.binding.Choices),
	}
	declared := s.over(layers)
	for _, chat := range []struct {
		source    Source
		overrides []v1alpha1.Override
	}{{FromChat, overrides.Chat}, {FromThread, overrides.Thread}} {
		chosen := layer{chat.source, map[string]string{}}
		layers = append(layers, chosen)
		// In this order, each is checked against the engine and provider chosen before it.
		for _, setting := range command.Settings {
			i := slices.IndexFunc(chat.overrides, func(o v1alpha1.Override) bool { return o.Setting == setting })
			if i >= 0 && chat.overrides[i].Replaced == declared.Value(setting) && s.over(layers).allows(setting, chat.overrides[i].Value) {
				chosen.values[setting] = chat.overrides[i].Value
			}
		}
	}
	return s.over(layers)
}

func specLayer(source Source, engine v1alpha1.Name, choices v1alpha1.Choices) layer {
	return layer{source, map[string]string{
		command.Agent: string(engine), command.Provider: string(choices.Provider), command.Model: strings.TrimSpace(string(choices.Model)),
		command.Mode: string(choices.Mode), command.Reasoning: choices.Reasoning,
	}}
}

// over returns the settings that the layers give.
func (s Settings) over(layers []layer) Settings {
	s.values = map[string]value{}
	for _, setting := range []string{command.Agent, command.Mode, command.Reasoning} {
		s.values[setting] = strongest(layers, setting, func(int) bool { return true })
	}
	suitable := s.Options(command.Provider)
	s.values[command.Provider] = strongest(layers, command.Provider, func(i int) bool {
		return slices.Contains(suitable, layers[i].values[command.Provider])
	})
	if s.Value(command.Provider) == "" && len(suitable) > 0 {
		s.values[command.Provider] = value{suitable[0], FromDefault}
	}

	// A model was chosen for the engine and provider of its own layer.
	s.values[command.Model] = strongest(layers, command.Model, func(i int) bool {
		if i == len(layers)-1 {
			return true
		}
		then := s.over(layers[:i+1])
		return then.Value(command.Provider) == s.Value(command.Provider) &&
			(then.Value(command.Agent) == s.Value(command.Agent) || s.provider().Model(v1alpha1.Model(then.Value(command.Model))) != nil)
	})
	if listed := s.Options(command.Model); s.Value(command.Model) == "" && len(listed) > 0 {
		s.values[command.Model] = value{listed[0], FromDefault}
	}
	s.Fault = s.fault(suitable)
	return s
}

func strongest(layers []layer, setting string, applies func(layer int) bool) value {
	for i, l := range slices.Backward(layers) {
		if text := l.values[setting]; text != "" && applies(i) {
			return value{text, l.source}
		}
	}
	return value{source: FromDefault}
}

func (s Settings) fault(suitable []string) string {
	engine := s.Value(command.Agent)
	types, known := providerTypes(s.bridge, engine)
	fromSpec := s.Source(command.Agent) == FromBridge || s.Source(command.Agent) == FromBinding
	switch {
	case !known:
		return fmt.Sprintf("Bridge %s has no engine named %s", s.bridge.Name, engine)
	case s.binding.Provider != "" && s.bridge.Provider(s.binding.Provider) == nil:
		return fmt.Sprintf("Bridge %s has no provider named %s", s.bridge.Name, s.binding.Provider)
	case len(types) > 0 && len(suitable) == 0:
		return fmt.Sprintf("the %s engine needs a provider of type %s, and Bridge %s has none that it can use", engine, types[0], s.bridge.Name)
	case s.binding.Provider != "" && !slices.Contains(suitable, string(s.binding.Provider)) && fromSpec:
		return fmt.Sprintf("the %s engine cannot use the provider %s", engine, s.binding.Provider)
	default:
		return ""
	}
}

// Value returns a setting. It is empty where the engine chooses.
func (s Settings) Value(setting string) string { return s.values[setting].text }

// Source returns where a setting comes from.
func (s Settings) Source(setting string) Source { return s.values[setting].source }

// Trigger returns which messages in a group start a turn.
func Trigger(binding *v1alpha1.ChannelBinding) v1alpha1.Trigger {
	if binding == nil {
		return v1alpha1.TriggerMentions
	}
	return cmp.Or(binding.Spec.Trigger, v1alpha1.TriggerMentions)
}

func (s Settings) provider() *v1alpha1.Provider {
	return s.bridge.Provider(v1alpha1.Name(s.Value(command.Provider)))
}
