package acp

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/parley-operator/parley/bridge/engine"
	"github.com/parley-operator/parley/bridge/engine/effort"
)

// planningModes are the ids that agents give to their mode for planning.
var planningModes = []string{"plan", "architect"}

// choices are what an agent lets a client set for a session.
type choices struct {
	options []sdk.SessionConfigOption
	// modes are the older way to offer a mode.
	modes *sdk.SessionModeState
}

// selector is one thing to choose. The zero value offers nothing.
type selector struct {
	// option is empty for the older modes.
	option  sdk.SessionConfigId
	current string
	values  []string
}

func (c choices) find(category sdk.SessionConfigOptionCategory) selector {
	for _, option := range c.options {
		if option := option.Select; option != nil && option.Category != nil && *option.Category == category {
			return selector{option.Id, string(option.CurrentValue), values(option.Options)}
		}
	}
	var found selector
	if category == sdk.SessionConfigOptionCategoryMode && c.modes != nil {
		found.current = string(c.modes.CurrentModeId)
		for _, mode := range c.modes.AvailableModes {
			found.values = append(found.values, string(mode.Id))
		}
	}
	return found
}

func values(options sdk.SessionConfigSelectOptions) []string {
	var all []sdk.SessionConfigSelectOption
	if options.Ungrouped != nil {
		all = *options.Ungrouped
	}
	if options.Grouped != nil {
		for _, group := range *options.Grouped {
			all = append(all, group.Options...)
		}
	}
	var values []string
	for _, option := range all {
		values = append(values, string(option.Value))
	}
	return values
}

// first returns the first value that matches, or "".
func (s selector) first(matches func(string) bool) string {
	if i := slices.IndexFunc(s.values, matches); i >= 0 {
		return s.values[i]
	}
	return ""
}

func plans(mode string) bool { return slices.Contains(planningModes, strings.ToLower(mode)) }

func (a *agent) choose(ctx context.Context, from selector, value string) error {
	if from.option == "" {
		_, err := call[sdk.SetSessionModeResponse](ctx, a.link, sdk.AgentMethodSessionSetMode,
			sdk.SetSessionModeRequest{SessionId: a.session, ModeId: sdk.SessionModeId(value)})
		return err
	}
	chosen, err := call[sdk.SetSessionConfigOptionResponse](ctx, a.link, sdk.AgentMethodSessionSetConfigOption,
		sdk.SetSessionConfigOptionRequest{ValueId: &sdk.SetSessionConfigOptionValueId{
			SessionId: a.session, ConfigId: from.option, Value: sdk.SessionConfigValueId(value),
		}})
	if err == nil {
		a.choices.options = chosen.ConfigOptions
	}
	return err
}

// chooseModel comes to the reasoning second, since what is on offer depends on the model.
func (a *agent) chooseModel(config engine.Config) error {
	if models := a.choices.find(sdk.SessionConfigOptionCategoryModel); config.Model != "" && models.option != "" {
		// Some agents put the provider first, and some take a name that they do not list.
		model := config.Model
		if !slices.Contains(models.values, model) {
			model = cmp.Or(models.first(func(value string) bool { return strings.HasSuffix(value, "/"+model) }), model)
		}
		if err := a.choose(a.life, models, model); err != nil {
			return fmt.Errorf("choosing the model %q: %w", config.Model, err)
		}
	}
	levels := a.choices.find(sdk.SessionConfigOptionCategoryThoughtLevel)
	if level := effort.Nearest(config.Reasoning, levels.values); level != "" {
		if err := a.choose(a.life, levels, level); err != nil {
			return fmt.Errorf("choosing the reasoning effort %q: %w", level, err)
		}
	}
	return nil
}

// chooseMode enters the agent's mode for planning, or goes back to the one before that, and reports whether there is one
// to enter. It chooses no other mode, since it could be one that does not ask.
func (a *agent) chooseMode(ctx context.Context, planning bool, memo *memo) (bool, error) {
	modes := a.choices.find(sdk.SessionConfigOptionCategoryMode)
	if plan := modes.first(plans); planning && plan != "" {
		if memo.Mode == "" && !plans(modes.current) {
			memo.Mode = modes.current
		}
		// Each time, as an approved plan leaves the mode.
		return true, a.choose(ctx, modes, plan)
	}
	if memo.Mode == "" || !plans(modes.current) {
		return false, nil
	}
	err := a.choose(ctx, modes, memo.Mode)
	if err == nil {
		memo.Mode = ""
	}
	return false, err
}
