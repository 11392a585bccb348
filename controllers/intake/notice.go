package intake

import (
	"fmt"
	"time"

	"github.com/parley-operator/parley/bridge/access"
	"github.com/parley-operator/parley/bridge/chat"
)

// turnAway tells someone who is not heard what would have to be listed. A stranger in a group learns nothing.
func (in *inbox) turnAway(o *origin, msg chat.Message) {
	if o.verdict == access.UnlistedUser {
		if msg.Address.Direct && msg.Sender.ID != "" && in.strangers.Allow(
			chat.Budget{Key: "user " + msg.Sender.ID, Every: time.Minute, Burst: 1},
			chat.Budget{Key: "all", Every: 3 * time.Second, Burst: 20},
		) {
			in.Notify(in.bot.Key, msg.Address, msg.ID, fmt.Sprintf(
				"You are not allowed to use this bot. Your id is %s; whoever runs the bot can add it to allowedUsers.", msg.Sender.ID))
		}
		return
	}
	switch o.verdict {
	case access.UnlistedChat:
		in.refuse(msg, fmt.Sprintf("This bot is not open to this chat. Its id is %s; whoever runs the bot can add it to allowedChats.", msg.Address.Chat))
	case access.Unbound:
		in.refuse(msg, fmt.Sprintf("This chat has no ChannelBinding. Its id is %s; whoever runs the bot can declare one.", msg.Address.Chat))
	case access.Shared:
		in.refuse(msg, fmt.Sprintf("This chat is shared with another organization, so it needs a declared ChannelBinding. Its id is %s.", msg.Address.Chat))
	default:
		in.refuse(msg, fmt.Sprintf("You are not in this chat's allowedUsers. Your id is %s.", msg.Sender.ID))
	}
}

// refuse tells a listed user why a message was not taken, unless they are flooding the bot.
func (in *inbox) refuse(msg chat.Message, why string) {
	if in.users.Allow(chat.Budget{Key: "refusal " + msg.Sender.ID, Every: 3 * time.Second, Burst: 10}) {
		in.Notify(in.bot.Key, msg.Address, msg.ID, why)
	}
}
