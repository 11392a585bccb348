package telegram

import (
	"time"

	"github.com/parley-operator/parley/bridge/chat"
)

// Budgets implements chat.Adapter. Telegram counts calls in windows, and a bucket admits its burst on
// top of its rate, so each rate leaves room for the burst and for calls that arrive bunched.
func (a *adapter) Budgets(call chat.Call, to chat.Address) []chat.Budget {
	// 30 messages a second for the whole bot.
	overall := chat.Budget{Key: "bot", Every: 50 * time.Millisecond, Burst: 10}
	switch {
	case call == chat.CallTyping || call == chat.CallOpenStream || call == chat.CallStream:
		// 40 drafts and chat actions in 30 s.
		return []chat.Budget{{Key: "actions/" + to.Chat, Every: 900 * time.Millisecond, Burst: 6}}
	case call == chat.CallDelete:
		return []chat.Budget{overall}
	case to.Direct:
		// One message or edit a second, with short bursts.
		return []chat.Budget{{Key: "messages/" + to.Chat, Every: time.Second, Burst: 6}, overall}
	default:
		// 20 messages and edits a minute, in all of a group's topics together.
		return []chat.Budget{{Key: "messages/" + to.Chat, Every: 4200 * time.Millisecond, Burst: 6}, overall}
	}
}
