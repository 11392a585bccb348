// Package settings resolves what is in effect in a chat, and names where each value comes from.
package settings

import (
	"cmp"

	"github.com/parley-operator/parley/api/v1alpha1"
	"github.com/parley-operator/parley/bridge/access"
	"github.com/parley-operator/parley/bridge/wire"
)

// Source is where a value comes from.
type Source string

// The sources, weakest first.
const (
	FromEngine  Source = "the engine's default"
	FromBridge  Source = "the Bridge"
	FromBinding Source = "this chat's binding"
)

// Value is a setting with its source.
type Value[T ~string] struct {
	Value  T
	Source Source
}

// Settings are what is in effect in one chat.
type Settings struct {
	Engine       Value[v1alpha1.Engine]
	Model        Value[v1alpha1.Model]
	SystemPrompt Value[string]
	Provider     v1alpha1.Name
	Trigger      v1alpha1.Trigger
}

// Resolve returns the settings under a binding. With a nil binding they are the Bridge's own.
func Resolve(bridge *v1alpha1.Bridge, binding *v1alpha1.ChannelBinding) Settings {
	var bound v1alpha1.ChannelBindingSpec
	if binding != nil {
		bound = binding.Spec
	}
	agent := bridge.Spec.Agent
	return Settings{
		Engine:       strongest(bound.Engine, agent.Engine),
		Model:        strongest(bound.Model, agent.Model),
		SystemPrompt: strongest(bound.SystemPrompt, agent.SystemPrompt),
		Provider:     firstProvider(bridge, v1alpha1.ProviderAnthropic),
		Trigger:      cmp.Or(bound.Trigger, v1alpha1.TriggerMentions),
	}
}

func strongest[T ~string](binding, bridge T) Value[T] {
	switch {
	case binding != "":
		return Value[T]{binding, FromBinding}
	case bridge != "":
		return Value[T]{bridge, FromBridge}
	default:
		return Value[T]{Source: FromEngine}
	}
}

func firstProvider(bridge *v1alpha1.Bridge, providerType v1alpha1.ProviderType) v1alpha1.Name {
	for _, provider := range bridge.Spec.Providers {
		if provider.Type == providerType {
			return provider.Name
		}
	}
	return ""
}

// Wire returns the settings that a pod starts its engine with.
func (s Settings) Wire() *wire.Settings {
	return &wire.Settings{
		Engine:       string(s.Engine.Value),
		Provider:     string(s.Provider),
		Model:        string(s.Model.Value),
		SystemPrompt: s.SystemPrompt.Value,
	}
}

// Suspender names the object whose suspend pauses a chat. It is empty if none does.
func Suspender(bridge *v1alpha1.Bridge, platform *v1alpha1.Platform, binding *v1alpha1.ChannelBinding) string {
	switch {
	case bridge.Spec.Suspend:
		return "Bridge " + bridge.Name
	case platform.Suspend:
		return "platform " + string(platform.Name)
	case binding != nil && binding.Spec.Suspend:
		return "ChannelBinding " + binding.Name
	default:
		return ""
	}
}

// Access returns who is heard under a binding, which may be nil.
func Access(platform *v1alpha1.Platform, binding *v1alpha1.ChannelBinding) access.Rules {
	rules := access.Rules{
		Users:      ids(platform.AllowedUsers),
		Chats:      ids(platform.AllowedChats),
		BindDirect: platform.AutoBind != v1alpha1.AutoBindNone,
		BindGroups: platform.AutoBind == v1alpha1.AutoBindAll,
	}
	if binding != nil {
		rules.Binding = &access.Binding{Chat: binding.Spec.Chat.String(), Automatic: binding.Automatic(), Users: ids(binding.Spec.AllowedUsers)}
	}
	return rules
}

func ids(list []v1alpha1.ID) []string {
	trimmed := make([]string, len(list))
	for i, id := range list {
		trimmed[i] = id.String()
	}
	return trimmed
}
