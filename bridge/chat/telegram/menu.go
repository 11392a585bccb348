package telegram

import (
	"context"

	"github.com/cenkalti/backoff/v5"
	"github.com/go-telegram/bot"
	"github.com/go-telegram/bot/models"

	"github.com/parley-operator/parley/bridge/chat"
)

// publishMenu offers the commands in Telegram's menu. They work without it, so a failure is only logged.
func (a *adapter) publishMenu(ctx context.Context) {
	if len(a.menu) == 0 {
		return
	}
	var params bot.SetMyCommandsParams
	for _, command := range a.menu {
		params.Commands = append(params.Commands, models.BotCommand{Command: command.Name, Description: command.Description})
	}
	_, err := backoff.Retry(ctx, func() (bool, error) {
		_, err := a.sdk.SetMyCommands(ctx, &params)
		if err == nil {
			return true, nil
		}
		switch failed := a.client.classify(err); failed.Failure {
		case chat.RateLimited:
			return false, &backoff.RetryAfterError{Duration: failed.RetryAfter}
		case chat.Unavailable, chat.Uncertain:
			return false, failed
		default:
			return false, backoff.Permanent(failed)
		}
	})
	if err != nil && ctx.Err() == nil {
		a.log.Error(err, "Could not set the command menu")
	}
}
