package intake

import (
	"context"
	"fmt"
	"time"

	"github.com/parley-operator/parley/api/v1alpha1"
	"github.com/parley-operator/parley/bridge/access"
	"github.com/parley-operator/parley/bridge/chat"
	"github.com/parley-operator/parley/controllers/kube"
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
	if in.mayTell(msg) {
		in.Notify(in.bot.Key, msg.Address, msg.ID, why)
	}
}

// refuseUnlessStored is refuse for a message that may be a redelivery of one that was accepted then.
func (in *inbox) refuseUnlessStored(ctx context.Context, msg chat.Message, turn *v1alpha1.Turn, why string) error {
	if !in.mayTell(msg) {
		return nil
	}
	stored, err := kube.Find[v1alpha1.Turn](ctx, in.Live, turn.Namespace, turn.Name)
	if stored == nil && err == nil {
		in.Notify(in.bot.Key, msg.Address, msg.ID, why)
	}
	return err
}

func (in *inbox) mayTell(msg chat.Message) bool {
	return in.users.Allow(chat.Budget{Key: "refusal " + msg.Sender.ID, Every: 3 * time.Second, Burst: 10})
}
