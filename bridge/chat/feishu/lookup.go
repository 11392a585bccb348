package feishu

import (
	"context"
	"net/url"
	"time"

	larkcore "github.com/larksuite/oapi-sdk-go/v3/core"
	larkim "github.com/larksuite/oapi-sdk-go/v3/service/im/v1"

	"github.com/parley-operator/parley/bridge/chat"
)

const (
	lookupLife = 10 * time.Minute
	// nameWait is how long a person's first message may wait for their name.
	nameWait = time.Second
)

type dated[T any] struct {
	value T
	at    time.Time
}

func (d dated[T]) fresh() bool { return time.Since(d.at) < lookupLife }

// room is what events do not say about a chat.
type room struct {
	name  string
	venue chat.Venue
	// topics is true for a group in which every message is in a topic.
	topics bool
	// outside is true if the bot is not in the chat, as where a card of its own was forwarded.
	outside bool
}

// roomOf fails only while asking again may help. A group that Feishu has never described counts as shared:
// its events cannot tell otherwise, since the app's own organization writes in external groups too.
func (a *adapter) roomOf(ctx context.Context, id string, direct bool) (room, error) {
	known, cached := a.rooms.Get(id)
	if direct || known.fresh() {
		return known.value, nil
	}
	resp, err := a.im.Chat.Get(ctx, larkim.NewGetChatReqBuilder().ChatId(id).Build())
	if err == nil && resp.Data == nil {
		err = errNoData
	}
	outside := refusedWith(err, codeNotInChat)
	switch err = a.client.classify(err); {
	case err == nil:
		known.value = room{
			name: value(resp.Data.Name), venue: chat.Venue{Shared: larkcore.BoolValue(resp.Data.External)},
			topics: value(resp.Data.ChatMode) == "topic" || value(resp.Data.GroupMessageType) == "thread",
		}
		a.rooms.Add(id, dated[room]{known.value, time.Now()})
	case cached:
	case lasting(err):
		a.log.Info("A group that cannot be looked up counts as external", "chat", id, "cause", err.Error())
		known.value.venue.Shared = true
	default:
		return room{}, err
	}
	known.value.outside = outside
	return known.value, nil
}

// nameOf returns a person's name, or nothing if the app may not read it. An old one is used while it is
// looked up again.
func (a *adapter) nameOf(ctx context.Context, id string) string {
	known, cached := a.names.Get(id)
	if id == "" || known.fresh() {
		return known.value
	}
	a.names.Add(id, dated[string]{known.value, time.Now()})
	found := make(chan string, 1)
	go func() {
		var result struct {
			Data struct{ User struct{ Name string } }
		}
		if a.client.get(ctx, "/open-apis/contact/v3/users/"+url.PathEscape(id), &result) == nil {
			a.names.Add(id, dated[string]{result.Data.User.Name, time.Now()})
		}
		found <- result.Data.User.Name
	}()
	if cached {
		return known.value
	}
	select {
	case name := <-found:
		return name
	case <-time.After(nameWait):
		return ""
	}
}

// wrote reports whether a message is the bot's. One that cannot be read is not.
func (a *adapter) wrote(ctx context.Context, id string) (bool, error) {
	if ours, known := a.ours.Get(id); known {
		return ours, nil
	}
	msg, err := a.fetch(ctx, id)
	if err != nil && !lasting(err) {
		return false, err
	}
	ours := a.isSelf(msg.sender.ID)
	a.ours.Add(id, ours)
	return ours, nil
}

// fetch returns one message. One that was recalled is Gone.
func (a *adapter) fetch(ctx context.Context, id string) (message, error) {
	resp, err := a.im.Message.Get(ctx, larkim.NewGetMessageReqBuilder().MessageId(id).CardMsgContentType(cardsAsSent).WithSenderName(true).Build())
	if err == nil && (resp.Data == nil || len(resp.Data.Items) == 0) {
		err = errNoData
	}
	if err != nil {
		return message{}, a.client.classify(err)
	}
	msg := fromHistory(resp.Data.Items[0])
	if msg.deleted {
		return msg, &chat.Error{Failure: chat.Gone, Message: "the message was recalled"}
	}
	return msg, nil
}
