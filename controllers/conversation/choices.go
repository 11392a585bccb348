package conversation

import (
	"fmt"
	"slices"
	"strings"

	"github.com/parley-operator/parley/api/v1alpha1"
	"github.com/parley-operator/parley/bridge/command"
	"github.com/parley-operator/parley/controllers/settings"
)

// reset is the argument that removes an override.
const reset = "default"

var settingLabels = map[string]string{
	command.Agent: "Engine", command.Provider: "Provider", command.Model: "Model", command.Mode: "Mode", command.Reasoning: "Reasoning",
}

// settings returns what is in effect here. The Bridge must exist.
func (p *pass) settings() settings.Settings {
	overrides := settings.Overrides{Chat: p.conversation.Status.Overrides}
	if p.conversation.Spec.Thread != "" {
		overrides = settings.Overrides{Chat: p.inherited, Thread: overrides.Chat}
	}
	return settings.Resolve(p.bridge, p.binding, overrides)
}

// declared returns what the specs alone say of a setting.
func (p *pass) declared(setting string) string {
	return settings.Resolve(p.bridge, p.binding, settings.Overrides{}).Value(setting)
}

func describeSetting(resolved settings.Settings, setting string) string {
	if resolved.Value(setting) == "" {
		return settingLabels[setting] + ": left to the engine"
	}
	return fmt.Sprintf("%s: %s, from %s", settingLabels[setting], resolved.Value(setting), resolved.Source(setting))
}

func offer(resolved settings.Settings, setting string) string {
	options := resolved.Options(setting)
	if setting == command.Model && len(options) == 0 {
		options = []string{"a model's name"}
	}
	return fmt.Sprintf("Send /%s with one of: %s.", setting, strings.Join(append(options, reset), ", "))
}

// choose applies a setting's command, and returns the reply.
func (p *pass) choose(setting, typed string) (answer string, ok bool) {
	before := p.settings()
	value, ok := before.Choose(setting, typed)
	switch {
	case strings.EqualFold(typed, reset):
		p.removeOverride(setting)
	case setting == command.Mode && strings.EqualFold(typed, string(v1alpha1.ModeUnattended)):
		return "Running unattended can only be chosen in the Bridge or the ChannelBinding.", false
	case !ok:
		return fmt.Sprintf("“%s” cannot be chosen here. %s", typed, offer(before, setting)), false
	default:
		p.removeOverride(setting)
		p.conversation.Status.Overrides = append(p.conversation.Status.Overrides,
			v1alpha1.Override{Setting: setting, Value: value, Replaced: p.declared(setting)})
	}

	if after := p.settings(); setting != command.Model &&
		(after.Value(command.Agent) != before.Value(command.Agent) || after.Value(command.Provider) != before.Value(command.Provider)) {
		p.removeOverride(command.Model)
	}
	after := p.settings()
	changed := slices.DeleteFunc(slices.Clone(command.Settings), func(s string) bool { return s != setting && after.Value(s) == before.Value(s) })
	for i, name := range changed {
		changed[i] = describeSetting(after, name)
	}
	return strings.Join(changed, "\n"), true
}

func (p *pass) removeOverride(setting string) {
	status := &p.conversation.Status
	status.Overrides = slices.DeleteFunc(status.Overrides, func(o v1alpha1.Override) bool { return o.Setting == setting })
}

// dropLapsed removes the overrides whose setting Git has changed, so that changing it back revives none.
func (p *pass) dropLapsed() {
	if status := &p.conversation.Status; p.bridge != nil && p.binding != nil {
		status.Overrides = slices.DeleteFunc(status.Overrides, func(o v1alpha1.Override) bool { return o.Replaced != p.declared(o.Setting) })
	}
}

// leavePlanMode switches to ask, as an approved plan calls for, and reports whether the specs allow that.
func (p *pass) leavePlanMode() bool {
	if p.bridge == nil {
		return false
	}
	if p.settings().Value(command.Mode) != string(v1alpha1.ModePlan) {
		return true
	}
	_, ok := p.choose(command.Mode, string(v1alpha1.ModeAsk))
	return ok
}
