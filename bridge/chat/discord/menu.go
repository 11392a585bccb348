package discord

import (
	"context"
	"slices"

	"github.com/cenkalti/backoff/v5"
	"github.com/disgoorg/disgo/discord"
	"github.com/disgoorg/disgo/rest"
	"github.com/disgoorg/snowflake/v2"

	"github.com/parley-operator/parley/bridge/chat"
)

type slashCommand struct {
	Name        string        `json:"name"`
	Description string        `json:"description"`
	Options     []slashOption `json:"options"`
}

type slashOption struct {
	Type        discord.ApplicationCommandOptionType `json:"type"`
	Name        string                               `json:"name"`
	Description string                               `json:"description"`
}

// argument is optional. Without it, nothing could be typed after a slash command.
var argument = slashOption{Type: discord.ApplicationCommandOptionTypeString, Name: "value", Description: "What follows the command, if anything"}

func (c slashCommand) equal(other slashCommand) bool {
	return c.Name == other.Name && c.Description == other.Description && slices.Equal(c.Options, other.Options)
}

// publishCommands keeps trying for a while. Typed commands work regardless, so a failure is only logged.
func (a *adapter) publishCommands(ctx context.Context, application snowflake.ID) {
	_, err := backoff.Retry(ctx, func() (struct{}, error) {
		err := a.registerCommands(ctx, application)
		if lasting(err) {
			err = backoff.Permanent(err)
		} else if err != nil && chat.Classify(err).RetryAfter > 0 {
			err = &backoff.RetryAfterError{Duration: chat.Classify(err).RetryAfter}
		}
		return struct{}{}, err
	})
	if err != nil && ctx.Err() == nil {
		a.log.Error(err, "Could not register the slash commands")
	}
}

// registerCommands writes only if the commands differ, as Discord limits how often that is done.
func (a *adapter) registerCommands(ctx context.Context, application snowflake.ID) error {
	var present []slashCommand
	if err := a.call(ctx, rest.GetGlobalCommands.Compile(nil, application), nil, &present); err != nil {
		return err
	}
	wanted := make([]slashCommand, len(a.commands))
	same := len(present) == len(wanted)
	for i, command := range a.commands {
		wanted[i] = slashCommand{Name: command.Name, Description: command.Description, Options: []slashOption{argument}}
		same = same && slices.ContainsFunc(present, wanted[i].equal)
	}
	if same {
		return nil
	}
	return a.call(ctx, rest.SetGlobalCommands.Compile(nil, application), wanted, nil)
}
